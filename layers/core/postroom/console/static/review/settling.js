// @ts-check
// From Save to a settled record: what must be put right first, and what the person is asked.

import { h } from "../lib/dom.js";
import { aboutField, forPeople } from "../lib/messages.js";
import { ask } from "../lib/routes.js";
import { changedNames, settle } from "../lib/typing.js";
import { wordingOf } from "../lib/values.js";
import { button } from "../parts/basics.js";
import { dialog } from "../parts/forms.js";
import { GRAVE, isAboutAField } from "./doubts.js";
import { sumText } from "./sums.js";

/** @typedef {import("./draft.js").Draft} Draft @typedef {import("./doubts.js").Doubt} Doubt */

/**
 * "unsaved": the person is to go on typing. "changed": there is something new for them to see.
 * @param {Draft} draft @param {boolean} isEditable @param {Doubt[]} doubts @param {(faults: Fault[]) => void} refuse
 * @returns {Promise<"settled" | "unsaved" | "changed">}
 */
export async function settleRecord(draft, isEditable, doubts, refuse) {
  const seen = draft.record;
  const at = { id: seen.id };
  if (isEditable && seen.json_schema) {
    const { fields, faults } = settle(draft.work, seen.json_schema);
    const verdict = faults.length ? null : await ask("POST /records/{id}/check", { at, body: { fields } });
    if (!verdict || verdict.problems.length) {
      refuse(
        verdict?.problems.map(({ path, message }) => ({ path, message: aboutField(message) })) ?? faults,
      );
      return "unsaved";
    }
    const unseen = doubts
      .filter((doubt) => !doubt.settled)
      .map((doubt) => wordingOf(seen).label([doubt.name]));
    const asRefused = seen.draft && !doubts.length && !changedNames(draft.base, fields).length;
    const worries = [
      ...verdict.sums.filter((sum) => !sum.holds).map((sum) => `${sumText(sum, draft)}.`),
      ...(unseen.length ? [`You have not checked: ${unseen.join(", ")}.`] : []),
      ...(asRefused ? ["Postroom was not sure of these values, and you have changed none."] : []),
    ];
    if (worries.length && !(await agrees("Save these values?", worries, "They are right"))) return "unsaved";
    if (!(await draft.save(fields))) return "changed";
    if (!draft.record.actions.includes("accept")) return "settled";
  } else {
    draft.rebase(await ask("GET /records/{id}", { at }));
  }
  const { flags, revision } = draft.record;
  const holding = flags.filter((flag) => flag.holds);
  const wasSeen = (/** @type {InvoiceFlag} */ flag) =>
    seen.flags.some((each) => each.code === flag.code && each.message === flag.message);
  // A sum that a correction leaves open has just been asked about.
  if (holding.some((flag) => !wasSeen(flag) && flag.code !== "sums")) return "changed";
  const open = holding.filter((flag) => wasSeen(flag) && !isAboutAField(seen, flag));
  const verb = (open.length === 1 && GRAVE.get(open[0].code)) || "Accept it";
  const reasons = open.map((flag) => forPeople(flag.message));
  const question = `Accept this ${seen.payable ? "invoice" : "document"} all the same?`;
  if (open.length && !(await agrees(question, reasons, verb))) return "changed";
  await ask("POST /records/{id}/accept", { at, body: { revision } });
  return "settled";
}

/** The focus is on going back, so that one Enter too many agrees to nothing. @param {string} title @param {string[]} lines @param {string} verb @returns {Promise<boolean>} */
const agrees = (title, lines, verb) =>
  new Promise((resolve) => {
    dialog(title, (/** @type {() => void} */ close) => {
      const agree = () => {
        resolve(true);
        close();
      };
      return [
        h(
          "div.stack",
          lines.map((line) => h("p", line)),
        ),
        h("footer.row", button("Go back", close), button(verb, agree, { look: "primary" })),
      ];
    }).addEventListener("close", () => resolve(false));
  });
