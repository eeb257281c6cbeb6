// @ts-check
// Making or editing a kind of document: its sample on one side, and on the other all that is saved.

import { idempotencyKey, may } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { say } from "../lib/feedback.js";
import { forPeople } from "../lib/messages.js";
import { ask } from "../lib/routes.js";
import { changed, leaveFor } from "../lib/watch.js";
import { button, empty, heading, linkButton } from "../parts/basics.js";
import { confirmDialog, field, form, input, markFault, submitButton } from "../parts/forms.js";
import { fieldsOf } from "./kind/fields.js";
import { filingOf } from "./kind/filing.js";
import { withFirstFault } from "./kind/plain-form.js";
import { samplePane } from "./kind/sample.js";
import { TRAIL, kindName, recordsOfKind, summary } from "./kind/summary.js";
import { trialView } from "./kind/trial.js";

const ABOUT_FIELDS =
  "Point at a value on the sample, or anywhere in a table. A label is what documents print beside the value; put a semicolon between several. A document that lacks a required field waits for a person.";
const ABOUT_PARTS = "Lists show these. A second document with the same party and number is held as a copy.";

/** @param {Visit} visit */
export default async function kindScreen({ id = "new", signal }) {
  const [kind, { has_model }] = await Promise.all([
    id === "new" ? null : ask("GET /kinds/{id}", { at: { id } }),
    ask("GET /kinds", { query: { limit: 1 } }),
  ]);
  if (kind && !(kind.editable && may("workflows:write"))) return summary(kind);
  const top = heading(kind ? kindName(kind) : "New kind of document", { trail: TRAIL });
  if (!may("workflows:write"))
    return [top, h("div.card", empty("lock", "This takes an admin", "Ask one to set up the kind."))];
  return [top, await builder(kind, has_model, signal)];
}

/** @param {Api<"KindDetail"> | null} kind @param {boolean} hasModel @param {AbortSignal} signal */
async function builder(kind, hasModel, signal) {
  const name = input({ value: kind?.name ?? "", required: true, maxlength: 200 });
  const [fields, added] = [fieldsOf(kind), h("p.hint", { role: "status" })];
  const filing = filingOf(kind, hasModel, name, () => fields.read().fields);
  const sample = await samplePane(kind, take, signal);
  const trial = trialView((place) => sample.shown.view?.highlight(place), signal);
  const keepsSample = input({ type: "checkbox" });
  const reopen = button("Open it as it is now", () => (leave(), location.reload()), { hidden: true });
  const [key, read] = [idempotencyKey(), () => ({ name: name.value, ...fields.read(), ...filing.read() })];
  const untouched = JSON.stringify(read());
  const leave = askBeforeLeaving(() => JSON.stringify(read()) !== untouched, signal);

  /** @param {Api<"SuggestedField">} suggested */
  function take(suggested) {
    const { row, isNew } = fields.add(suggested);
    fill(added, isNew ? `Added ${row.node.ariaLabel}.` : `${row.node.ariaLabel} is a field already.`);
    if (!sample.finder.contains(document.activeElement) || !suggested.label)
      row.node.scrollIntoView({ block: "nearest" });
  }

  async function complete() {
    await sample.settled();
    const draft = read();
    if (!draft.fields.length) throw new Error("add a field first, by pointing at a value on the sample");
    return draft;
  }

  async function tryIt() {
    if (!sample.shown.sample) throw new Error("choose a sample first");
    if (node.reportValidity())
      await trial.run(sample.shown.sample.id, { ...(await complete()), kind_id: kind?.id });
  }

  /** @param {Error & { code?: string }} error @returns {never} */
  function placed(error) {
    reopen.hidden = error.code !== "changed_meanwhile";
    const control = Object({ name_taken: name, folder_taken: filing.folder })[String(error.code)];
    if (control) markFault(control, forPeople(error.message));
    throw Object.assign(error, { message: withFirstFault(error.message), control });
  }

  async function save() {
    /** @type {{}} */
    const body = { ...(await complete()), idempotency_key: key };
    const saved = await (
      kind
        ? ask("PUT /kinds/{id}", { at: { id: kind.id }, body: { ...body, edition: kind.edition } })
        : ask("POST /kinds", { body })
    ).catch(placed);
    if (keepsSample.checked && sample.shown.sample) await readAs(saved, sample.shown.sample.id, key);
    if (saved.warning)
      say(`The kind is saved, but some of its runs will fail. ${forPeople(saved.warning)}`, "bad");
    else say("The kind is saved");
    leave();
    changed();
    await leaveFor(recordsOfKind(saved));
  }

  const content = [
    field("Name of the kind", name, !kind && "Such as Delivery note."),
    section(
      "Fields",
      sample.another,
      ABOUT_FIELDS,
      fields.node,
      sample.finder,
      h("div.row", fields.addBlank, added),
    ),
    section("What tells them apart", null, ABOUT_PARTS, fields.parts),
    section("Folder and outputs", null, "", filing.node),
    !kind && field("On saving, read the sample as the first of its kind", keepsSample),
    trial.node,
  ];
  const buttons = [reopen, linkButton("Cancel", "#/kinds"), button("Try it", tryIt, { symbol: "play" })];
  /** @type {HTMLFormElement} */
  const node = form(content, save, buttons, submitButton("Save"));
  // Enter in a field must not save a kind that is half made.
  node.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target instanceof HTMLInputElement) event.preventDefault();
  });
  name.addEventListener("input", () => markFault(name));
  node.addEventListener("input", filing.listPlaceholders);
  filing.listPlaceholders();
  const onchange = trial.outdate;
  return h(
    "div.split.kind-builder",
    { oninput: onchange, onsample: onchange },
    sample.node,
    h("div.card", node),
  );
}

/** @param {string} title @param {Node | null} action @param {string} about @param {unknown[]} content */
const section = (title, action, about, ...content) =>
  h(
    "section.stack",
    { "aria-label": title },
    h("div", h("div.row", h("h2.grow", title), action), about && h("p.hint", about)),
    content,
  );

/** @param {Api<"SavedKind">} kind @param {string} document_id @param {string} idempotency_key */
async function readAs({ trigger_id }, document_id, idempotency_key) {
  const trigger = await ask("GET /triggers/{id}", { at: { id: String(trigger_id) } });
  const { workflow, input, max_tokens, max_dollars } = trigger;
  await ask("POST /runs", {
    body: { document_id, workflow, input, max_tokens, max_dollars, idempotency_key },
  });
}

/** Gives the function after which it no longer asks. @param {() => boolean} isEdited @param {AbortSignal} signal */
function askBeforeLeaving(isEdited, signal) {
  let asks = true;
  const leave = () => void (asks = false);

  /** @param {MouseEvent} event */
  function onLink(event) {
    const href = Object(event.target).closest?.('a[href^="#/"]')?.href;
    if (!href || event.ctrlKey || event.metaKey || !asks || !isEdited()) return;
    event.preventDefault();
    confirmDialog("Leave without saving?", "Your changes to this kind will be lost.", "Leave", () => {
      location.href = href;
    });
  }

  addEventListener("click", onLink, { signal });
  addEventListener("beforeunload", (event) => asks && isEdited() && event.preventDefault(), { signal });
  return leave;
}
