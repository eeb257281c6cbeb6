// @ts-check
// Where a kind's documents arrive, and what is made of them.

import { fill, h } from "../../lib/dom.js";
import { button, link } from "../../parts/basics.js";
import { field, input } from "../../parts/forms.js";
import { folderPicker, languagesPicker, templatePicker } from "../../parts/pickers.js";
import { placeholderOf, plainForm } from "./plain-form.js";

/** @typedef {import("./field-row.js").Draft} Draft */

const WITH_NO_MODEL =
  "No model is set up, so only a template can be translated, with wording that you give under Settings.";

/**
 * @param {Api<"KindDetail"> | null} kind @param {boolean} hasModel
 * @param {HTMLInputElement} name @param {() => Draft[]} fields
 */
export function filingOf(kind, hasModel, name, fields) {
  const isOff = kind?.trigger_id && kind.folder === null;
  const folder = folderPicker(
    "Folder",
    kind?.watched ?? "",
    isOff
      ? h(
          "span",
          "Nothing is read while ",
          link("its automation", `#/automations/${kind.trigger_id}`),
          " is off.",
        )
      : "Each file that lands in it from now on is read as this kind.",
  );
  const plain = button("Make one from the fields", makeForm, { look: "inline" });
  const template = templatePicker("Template", kind?.template, h("span", "A form to fill for each. ", plain));
  const languages = languagesPicker(
    "Languages",
    kind?.languages,
    hasModel ? "The form is translated into each or, with no template, the document." : WITH_NO_MODEL,
  );
  const usesModel = input({ type: "checkbox", checked: kind?.uses_model ?? true });
  const placeholders = h("p.hint");
  const reference = h("details", h("summary", "What a template can print"), placeholders);

  async function makeForm() {
    if (!name.value.trim() || !fields().length) throw new Error("Name the kind and add its fields first");
    await template.add(new File([plainForm(name.value, fields())], `${slugOf(name.value)}.md`));
  }

  function listPlaceholders() {
    const all = fields().map(placeholderOf);
    fill(placeholders, all.length ? all.map((text) => [h("code", text), " "]) : "Add some fields first.");
  }

  // The folder follows the name until it is chosen.
  let follows = !kind || (kind.folder === null && kind.watched === null);
  const suggest = () => follows && (folder.control.value = slugOf(name.value).replace(/.+/, "inbox/$&/"));
  folder.control.addEventListener("input", () => (follows = false));
  folder.control.required = !kind || Boolean(kind.watched);
  name.addEventListener("input", suggest);
  suggest();

  const read = () => ({
    folder: folder.read() || null,
    template: template.read(),
    languages: languages.read(),
    uses_model: hasModel ? usesModel.checked : null,
  });
  const model = hasModel && field("Let the model read them", usesModel);
  const node = [folder.node, template.node, reference, languages.node, model];
  return { node, folder: folder.control, read, listPlaceholders };
}

/** @param {string} name */
const slugOf = (name) => (name.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).join("-");
