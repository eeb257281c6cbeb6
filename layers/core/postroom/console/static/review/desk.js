// @ts-check
// One record under review: its page, its draft, and the keys that work them.

import { fill, h } from "../lib/dom.js";
import { guarded } from "../lib/feedback.js";
import { forPeople } from "../lib/messages.js";
import { ask } from "../lib/routes.js";
import { pathOf, same, settle } from "../lib/typing.js";
import { fieldName } from "../lib/words.js";
import { button, notice } from "../parts/basics.js";
import { fieldsView } from "../parts/fields.js";
import { flagNotices } from "../parts/flags.js";
import { changeList } from "../parts/record-history.js";
import { doubtsOf, isAboutAField } from "./doubts.js";
import { Draft } from "./draft.js";
import { editor } from "./editor.js";
import { pageOf } from "./page.js";
import { settleRecord } from "./settling.js";
import { suggestionsFor } from "./suggestions.js";
import { sums } from "./sums.js";

/** @typedef {"saved" | "skipped" | "dismissed"} Outcome */

/**
 * @param {InvoiceDetail} record
 * @param {{ signal: AbortSignal, queued: boolean, leave: (outcome: Outcome, record: Invoice) => unknown }} options
 */
export async function desk(record, { signal, queued, leave }) {
  const draft = new Draft(record);
  const can = (/** @type {string} */ action) => draft.record.actions.includes(action);
  const editable = can("correct") && record.json_schema;
  /** @type {import("./controls.js").Leaf | undefined} */
  let active;
  /** @type {ReturnType<typeof editor> | undefined} */
  let fields;
  let doubts = doubtsOf(draft);
  const page = pageOf(record, () => (active?.control.isConnected ? active : undefined), signal);
  const [notices, body, fault, totals] = [
    h("div.live"),
    h("div.live"),
    h("p.form-fault", { role: "alert" }),
    sums(draft),
  ];
  const save =
    (editable || can("accept")) &&
    h("button.button.primary", { type: "submit" }, queued ? "Save and next" : "Save");
  const skip = button(queued ? "Skip" : "Cancel", () => leave("skipped", draft.record), {
    "aria-keyshortcuts": "S",
  });
  const dismiss = can("dismiss") && button("Dismiss", setAside, { "aria-keyshortcuts": "D" });

  function drawFields() {
    if (!editable) return fill(body, fieldsView(draft.record.fields, draft.record.evidence, page.show));
    fields = editor(editable, draft.work, doubts, page.show);
    const redraw = () => {
      draft.keep();
      drawFields();
    };
    fill(body, h("div.stack", suggestionsFor(draft, redraw), fields.node));
    markDoubts();
    totals.update();
  }

  async function draw() {
    const { record: now, theirs } = draft;
    const general = now.flags.filter((flag) => !flag.accepted && !(editable && isAboutAField(now, flag)));
    const who = now.corrected_by ? (now.corrected_by_name ?? "A former member") : "A new reading";
    const overtaken =
      theirs.length > 0 &&
      notice("busy", `${who} changed this while you had it open`, [
        changeList(theirs),
        "Your own changes are kept. Look it over, and save again.",
      ]);
    fill(notices, overtaken, await flagNotices(now, general, signal));
    doubts = doubtsOf(draft);
    drawFields();
  }

  const markDoubts = () =>
    page.mark(doubts.filter((doubt) => !doubt.settled).flatMap((doubt) => doubt.choices));
  const begin = () =>
    fields?.advance(null) || (can("accept") ? save : (body.querySelector("input") ?? skip)).focus();

  /** @param {Fault[]} faults */
  function refuse(faults) {
    const unplaced = fields?.showFaults(faults) ?? faults;
    fill(fault, unplaced.map(({ path, message }) => `${fieldName(path)}: ${message}`).join(" "));
  }

  async function submit() {
    fill(fault);
    dropBlankRows();
    const outcome = await settleRecord(draft, doubts, refuse);
    if (outcome === "settled") return leave("saved", draft.record);
    if (outcome !== "changed") return;
    await draw();
    begin();
    form.scrollIntoView();
  }

  /** So that the API's row numbers are those on screen. */
  function dropBlankRows() {
    const { fields: tidy } = settle(draft.work, editable || {});
    const shortened = Object.keys(draft.work).filter(
      (name) => Array.isArray(draft.work[name]) && draft.work[name].length !== (tidy[name]?.length ?? 0),
    );
    for (const name of shortened) draft.work[name] = tidy[name];
    if (shortened.length) drawFields();
  }

  async function setAside() {
    const { id, revision } = draft.record;
    await ask("POST /records/{id}/dismiss", { at: { id }, body: { revision } });
    draft.forget();
    await leave("dismissed", draft.record);
  }

  /** @param {FocusEvent} event */
  function onfocusin({ target }) {
    const leaf = fields?.leafOf(target);
    if (!leaf || leaf === active) return;
    const path = pathOf((active = leaf).steps);
    /** @type {Place | undefined} */
    const place = draft.record.evidence.find((each) => each.path === path);
    const choices = doubts.find((doubt) => same([doubt.name], leaf.steps))?.choices;
    page.show(choices?.find((choice) => choice.quote) ?? place);
  }

  function oninput() {
    draft.keep();
    totals.update();
    markDoubts();
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    const target = /** @type {HTMLElement} */ (event.target);
    const [typing, chord] = [target.matches("input, select, textarea"), event.ctrlKey || event.metaKey];
    /** @type {Record<string, (() => unknown) | false>} */
    const keys = {
      Enter: chord
        ? () => save && form.requestSubmit()
        : target.matches("input, select") && (() => fields?.advance(target) || save.focus()),
      Escape: typing && (() => save.focus()),
      s: !typing && !chord && (() => skip.click()),
      d: !typing && !chord && dismiss && (() => dismiss.click()),
    };
    const act = !event.isComposing && keys[event.key];
    // A key that is held down would run through the queue.
    if (act || (event.repeat && event.key === "Enter")) event.preventDefault();
    if (act && !event.repeat) act();
  }

  const onsubmit = guarded(submit, (/** @type {Error} */ error) => fill(fault, forPeople(error.message)));
  /** @type {HTMLFormElement} */
  const form = h(
    "form.desk",
    { onsubmit, onfocusin, oninput, onkeydown, novalidate: true },
    h("div.stack", notices, body),
    h(
      "footer",
      fault,
      totals.node,
      h("div.row", h("div.grow", editable && keyHints(queued)), dismiss, skip, save),
    ),
  );
  await draw();
  return { node: h("div.split", page.node, h("section.card", { "aria-label": "Fields" }, form)), begin };
}

/** @param {boolean} queued */
function keyHints(queued) {
  const hints = [
    ["↓ ↑", "another reading of a doubtful field"],
    ["Enter", "it is right; on to the next"],
    ["Ctrl Enter", "save"],
    ["Esc S", queued ? "skip" : "cancel"],
    ["Esc D", "dismiss"],
    ["Click", "a word on the page fills the field; drag, or hold Shift, for several"],
  ];
  return h(
    "details.keys",
    h("summary", "Keys"),
    h(
      "dl.facts",
      hints.map(([key, text]) => [h("dt", h("kbd", key)), h("dd", text)]),
    ),
  );
}
