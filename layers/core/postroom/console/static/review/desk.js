// @ts-check
// A record that is being corrected: its draft beside its pages, and the keys that work them.

import { fill, h } from "../lib/dom.js";
import { guarded } from "../lib/feedback.js";
import { forPeople } from "../lib/messages.js";
import { ask, statusOf } from "../lib/routes.js";
import { pathOf, same, settle } from "../lib/typing.js";
import { stepsOf, wordingOf } from "../lib/values.js";
import { changed } from "../lib/watch.js";
import { button, notice } from "../parts/basics.js";
import { fieldsView } from "../parts/fields.js";
import { flagNotices } from "../parts/flags.js";
import { changeList } from "../parts/record-history.js";
import { recordHref } from "../parts/records.js";
import { doubtsOf, isAboutAField } from "./doubts.js";
import { Draft } from "./draft.js";
import { editor } from "./editor.js";
import { fillFrom } from "./picking.js";
import { settleRecord } from "./settling.js";
import { suggestionsFor } from "./suggestions.js";
import { sums } from "./sums.js";

/** @typedef {(outcome: "saved" | "skipped" | "dismissed", record: Invoice) => Promise<void>} Leave */

/** @param {Invoice} record */
export const mayWorkOn = ({ actions }) => actions.includes("correct") || actions.includes("accept");

/** @param {{ id: string }} record */
export function correctingHref(record) {
  const href = recordHref(record);
  return `${href}${href.includes("?") ? "&" : "?"}correct`;
}

/**
 * @param {InvoiceDetail} record
 * @param {{ pages: ReturnType<typeof import("../parts/viewer.js").viewer>, signal: AbortSignal, queued: boolean, leave: Leave }} options
 */
export async function desk(record, { pages, signal, queued, leave }) {
  const [draft, wording, wasWorkable] = [new Draft(record), wordingOf(record), mayWorkOn(record)];
  const can = (/** @type {string} */ action) => draft.record.actions.includes(action);
  const editable = can("correct") && record.json_schema;
  /** @type {import("./controls.js").Leaf | undefined} */
  let active;
  /** @type {ReturnType<typeof editor> | undefined} */
  let fields;
  let doubts = doubtsOf(draft);
  const [resumed, notices, body, fault, totals] = [
    h("div.live"),
    h("div.live"),
    h("div.live"),
    h("p.form-fault", { role: "alert" }),
    sums(draft),
  ];
  const save =
    (editable || can("accept")) &&
    h("button.button.primary", { type: "submit" }, queued ? "Save and next" : "Save");
  const skip = button(queued ? "Skip" : "Cancel", giveUp, { "aria-keyshortcuts": "S" });
  const dismiss = can("dismiss") && button("Dismiss", setAside, { "aria-keyshortcuts": "D" });

  function drawFields() {
    const { record: now } = draft;
    if (!editable) return fill(body, h("div", fieldsView(now.fields, now.evidence, pages.highlight, now)));
    const offers = suggestionsFor(draft, () => {
      draft.keep();
      drawFields();
      begin();
    });
    fields = editor(draft, doubts, offers, pages.highlight);
    fill(body, fields.node);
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
        changeList(theirs, wording, now.fields),
        "Your own changes are kept. Look it over, and save again.",
      ]);
    fill(notices, overtaken, await flagNotices(now, general, signal));
    doubts = doubtsOf(draft);
    drawFields();
  }

  /** So that nothing typed on an earlier visit is saved unseen. */
  function tellOfEarlierTyping() {
    const discard = async () => {
      draft.discard();
      fill(resumed);
      await draw();
      begin();
    };
    const typed = changeList(draft.changes, wording, draft.work);
    fill(
      resumed,
      notice("busy", "You typed this earlier, and did not save it", typed, button("Discard", discard)),
    );
  }

  const markDoubts = () =>
    pages.outline(doubts.filter((doubt) => !doubt.settled).flatMap((doubt) => doubt.choices));
  const begin = () =>
    fields?.advance(null) || (can("accept") ? save : (body.querySelector("input") ?? skip)).focus();

  /** @param {Fault[]} faults */
  function refuse(faults) {
    const unplaced = fields?.showFaults(faults) ?? faults;
    fill(fault, unplaced.map(({ path, message }) => `${wording.name(stepsOf(path))}: ${message}`).join(" "));
  }

  async function submit() {
    fill(fault);
    dropBlankRows();
    const outcome = await settleRecord(draft, Boolean(editable), doubts, refuse);
    if (outcome === "settled") return leave("saved", draft.record);
    if (outcome !== "changed") return;
    changed();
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

  function giveUp() {
    draft.discard();
    return leave("skipped", draft.record);
  }

  async function setAside() {
    const { id, revision } = draft.record;
    await ask("POST /records/{id}/dismiss", { at: { id }, body: { revision } });
    draft.discard();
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
    pages.highlight(choices?.find((choice) => choice.quote) ?? place);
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
    // After Enter the focus is on Save, where a letter that was meant for the next field must lose nothing.
    const isCommand = !typing && !chord && !draft.changes.length;
    /** @type {Record<string, (() => unknown) | false>} */
    const keys = {
      Enter: chord
        ? () => save && form.requestSubmit()
        : target.matches("input, select") && (() => fields?.advance(target) || save.focus()),
      Escape: typing && (() => save.focus()),
      s: isCommand && (() => skip.click()),
      d: isCommand && dismiss && (() => dismiss.click()),
    };
    const act = !event.isComposing && keys[event.key];
    // A key that is held down would run through the queue.
    if (act || (event.repeat && event.key === "Enter")) event.preventDefault();
    if (act && !event.repeat) act();
  }

  const onsubmit = guarded(submit, (/** @type {Error} */ error) => {
    const isOvertaken = statusOf(error) === 409;
    const kept = isOvertaken && draft.changes.length > 0 && " What you typed is kept.";
    fill(fault, isOvertaken && "Not saved. ", forPeople(error.message), kept);
    if (isOvertaken) changed();
  });
  /** @type {HTMLFormElement} */
  const form = h(
    "form.desk",
    { onsubmit, onfocusin, oninput, onkeydown, novalidate: true },
    h("div.stack", resumed, notices, body),
    h(
      "footer",
      fault,
      totals.node,
      h("div.row", h("div.grow", editable && keyHints(queued)), dismiss, skip, save),
    ),
  );
  await draw();
  if (editable && draft.changes.length) tellOfEarlierTyping();
  if (editable) pages.pickWith((picked) => fillFrom(active, picked, record.roles.currency));
  const node = h("section.card", { "aria-label": "Fields" }, form);

  function close() {
    node.remove();
    pages.pickWith();
    pages.outline([]);
    pages.highlight();
  }

  return { node, begin, close, wasWorkable };
}

/** @param {boolean} queued */
function keyHints(queued) {
  const hints = [
    ["↓ ↑", "another reading of a doubtful field"],
    ["Enter", "it is right; on to the next"],
    ["Ctrl Enter", "save"],
    ["Esc S", `${queued ? "skip" : "cancel"}, if you have changed nothing`],
    ["Esc D", "dismiss, if you have changed nothing"],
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
