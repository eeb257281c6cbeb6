// The dialog that makes or changes an automation, which the API calls a trigger.

import { getAll, patch, post } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { forPeople, sentence } from "../lib/messages.js";
import { button, notice } from "./basics.js";
import { valueField } from "./controls.js";
import { dialog, field, formDialog, input, select } from "./forms.js";
import { EXAMPLE, workflowForm } from "./options-form.js";
import { folderPicker } from "./pickers.js";

const KINDS = new Map([
  ["", "Any file"],
  ["application/pdf", "PDFs"],
  ["application/pdf,image/*", "PDFs and pictures"],
  ["image/*", "Pictures"],
  ["message/rfc822", "E-mails"],
]);
const NEW = { ...EXAMPLE, name: "Invoices", prefix: "inbox/invoices/", content_types: [] };

export const kindsOf = ({ content_types }) => KINDS.get(content_types.join()) ?? content_types.join(", ");

export async function editTrigger(trigger = NEW) {
  const [options, triggers] = await Promise.all([workflowForm(trigger), getAll("/triggers")]);
  const name = input({ value: trigger.name, required: true });
  const folder = folderToWatch(
    trigger.prefix,
    triggers.filter(({ id }) => id !== trigger.id),
  );
  const types = trigger.content_types.join();
  const kinds = select([...new Map([...KINDS, [types, kindsOf(trigger)]])], types);
  const ceiling = "A document that is sure to cost more is not processed.";
  const tokens = valueField("Most tokens for a document", { type: "integer" }, trigger.max_tokens, ceiling);
  const dollars = valueField("Most dollars for a document", { type: "number" }, trigger.max_dollars);
  const derived = input({ type: "checkbox", checked: trigger.fire_on_derived });
  const content = [
    h("div.columns", field("Name", name), folder.node, field("Types of file", kinds)),
    options.node,
    h(
      "details",
      h("summary", "Limits"),
      h(
        "div.stack",
        h("div.columns", tokens.node, dollars.node),
        field("Also run on what other automations make", derived),
      ),
    ),
  ];

  async function save() {
    const settings = {
      name: name.value,
      prefix: folder.read(),
      content_types: kinds.value.split(",").filter(Boolean),
      fire_on_derived: derived.checked,
      max_tokens: tokens.read() ?? null,
      max_dollars: dollars.read() ?? null,
      ...options.read(),
    };
    const saved = await (trigger.id
      ? patch(`/triggers/${trigger.id}`, settings)
      : post("/triggers", settings));
    if (!saved.certain_failure && !saved.warning)
      return trigger.id ? "The automation is saved" : "The automation is on";
    // Once this dialog has closed.
    setTimeout(() => warnOfFailures(saved));
  }

  formDialog(
    trigger.id ? "Edit automation" : "New automation",
    content,
    trigger.id ? "Save" : "Create",
    save,
    { wide: true },
  );
}

function folderToWatch(prefix, others) {
  const hint = h("span");
  const picker = folderPicker("Folder to watch", prefix, hint);
  const overlaps = (other) =>
    other.enabled && (picker.read().startsWith(other.prefix) || other.prefix.startsWith(picker.read()));
  const show = () => {
    const other = others.find(overlaps);
    const twice =
      other && h("strong", `${other.name || "Another automation"} watches these files too. Both will run.`);
    fill(hint, twice ?? "Choose a folder, or type a new one. Empty for everything.");
  };
  picker.control.addEventListener("input", show);
  show();
  return picker;
}

/** It stays until it is read: the runs would fail long after a passing message has gone. */
function warnOfFailures({ certain_failure, warning }) {
  const notices = [
    certain_failure && notice("bad", "Its runs will fail", forPeople(certain_failure)),
    warning && notice("warn", "Some of its runs will fail", sentence(warning)),
  ];
  dialog("The automation is saved, but…", (close) => [
    h("div.stack", notices),
    h("footer.row", button("Done", close, { look: "primary" })),
  ]);
}
