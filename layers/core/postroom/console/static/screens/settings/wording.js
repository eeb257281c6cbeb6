// @ts-check
// A form's lines in one language, with those that lack a translation first.

import { may } from "../../lib/api.js";
import { h, live } from "../../lib/dom.js";
import { forPeople } from "../../lib/messages.js";
import { ask } from "../../lib/routes.js";
import { watch } from "../../lib/watch.js";
import { count, languageName } from "../../lib/words.js";
import { badge, card, iconButton, item } from "../../parts/basics.js";
import { field, formDialog, input } from "../../parts/forms.js";
import { languageChoice, templatePicker } from "../../parts/pickers.js";

/** @param {Visit} visit */
export default async function wording({ query, signal }) {
  const template = templatePicker("Form", query.get("template") ?? "purchase-approval");
  const locale = languageChoice(query.get("locale") ?? "nl");
  const lines = live((/** @type {Api<"Wording"> | string} */ found) =>
    typeof found === "string" ? h("p.card.padded.muted", found) : linesCard(found),
  );
  const chosen = () => ({ template: template.read(), locale: locale.value });
  const look = await watch(signal, async () => {
    const asked = chosen();
    const found = asked.template
      ? await ask("GET /wording", { query: asked }).catch((error) => forPeople(error.message))
      : "Choose a form.";
    if (JSON.stringify(asked) === JSON.stringify(chosen())) lines.show(found);
  });
  const oninput = () => {
    history.replaceState(history.state, "", `#/settings/wording?${new URLSearchParams(chosen())}`);
    void look();
  };
  return [h("div.card.padded.columns", { oninput }, template.node, field("Language", locale)), lines.node];
}

/** @param {Api<"Wording">} wording */
function linesCard({ lines, locale, document_id }) {
  const missing = lines.filter((line) => !line.translation);
  /** @param {Api<"WordingLine">} line */
  const edit = ({ source, translation }) => {
    const typed = input({ value: translation, required: true, lang: locale });
    const content = [
      h("p.inset", source),
      field(`In ${languageName(locale)}`, typed, source.includes("<") && "Keep the tags."),
    ];
    formDialog("Translate a line", content, "Save", async () => {
      await ask("POST /memory", { body: { source, locale, document_id, translation: typed.value } });
    });
  };
  const row = (/** @type {Api<"WordingLine">} */ line) =>
    item(
      line.source,
      line.translation && h("span", { lang: locale }, line.translation),
      !line.translation && badge("No translation", "warn", "alert"),
      may("workflows:write") && iconButton(`Translate ${line.source}`, "edit", () => edit(line)),
    );
  return card(
    `In ${languageName(locale)}`,
    h(
      "span.muted",
      missing.length ? `${count(missing.length, "line")} to translate` : "Every line is translated",
    ),
    h("ul.list", [...missing, ...lines.filter((line) => line.translation)].map(row)),
  );
}
