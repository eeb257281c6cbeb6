// @ts-check
// What a person is asked before a document is dismissed, replaced or deleted.

import { may } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { say } from "../lib/feedback.js";
import { ask } from "../lib/routes.js";
import { leaveFor } from "../lib/watch.js";
import { folderOf, nameOf } from "../lib/words.js";
import { folderHref } from "../parts/basics.js";
import { automationsUsing } from "../parts/files.js";
import { field, formDialog, input } from "../parts/forms.js";
import { upload } from "../parts/upload-tray.js";

/** @param {Invoice} record */
export function askToDismiss({ id, revision, payable }) {
  const reason = input({ maxlength: 200 });
  const effects = payable
    ? [
        "It will be in no total and cannot be paid. You can reopen it.",
        "If it was paid in another way, have it marked as paid instead: then its VAT still counts.",
      ]
    : ["It is set aside, and asks for nobody's attention. You can reopen it."];
  const content = [effects.map((text) => h("p", text)), field("Why (optional)", reason)];
  formDialog(`Dismiss this ${payable ? "invoice" : "document"}?`, content, "Dismiss", async () => {
    await ask("POST /records/{id}/dismiss", { at: { id }, body: { revision, reason: reason.value } });
  });
}

/** @param {Api<"Document">} file */
export function chooseNewVersion(file) {
  const chooser = input({ type: "file", onchange: () => askToReplace(file, [{ file: chooser.files[0] }]) });
  chooser.click();
}

/** @param {Api<"Document">} file @param {{ file: File }[]} chosen */
export function askToReplace(file, [first, ...others]) {
  if (!first || others.length) return say("Drop one file to make a new version of this document", "bad");
  const text = h("p", `${first.file.name} becomes the current version. The earlier ones are kept.`);
  formDialog(`Replace ${nameOf(file.key)}?`, text, "Replace", () => upload(first.file, file.key));
}

/** @param {Api<"Document">} file @param {boolean} hasOutputs */
export async function askToDelete(file, hasOutputs) {
  const outputs = input({ type: "checkbox", checked: true });
  const users = may("workflows:read") ? await automationsUsing(file) : null;
  const content = [
    h("p", "It goes to the trash, from which it can be restored for 30 days."),
    users,
    hasOutputs && field("Also delete what was made from it", outputs),
  ];
  const submit = async () => {
    const query = { outputs: /** @type {never} */ (String(outputs.checked)) }; // a query leaves out false
    await ask("POST /documents/{id}/trash", { at: { id: file.id }, query });
    await leaveFor(folderHref(folderOf(file.key)));
    return "The document is in the trash";
  };
  formDialog(`Delete ${nameOf(file.key)}?`, content, "Delete", submit, { look: "danger" });
}
