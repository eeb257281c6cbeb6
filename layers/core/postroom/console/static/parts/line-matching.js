// @ts-check
// Choosing the invoices that a bank's line is for: among its candidates, or among all.

import { fill, h } from "../lib/dom.js";
import { roughly } from "../lib/json.js";
import { day, money } from "../lib/locale.js";
import { forPeople } from "../lib/messages.js";
import { ask } from "../lib/routes.js";
import { count } from "../lib/words.js";
import { badge, button } from "./basics.js";
import { field, formDialog, input, select } from "./forms.js";
import { STATUSES, briefTitle, textOf } from "./records.js";

/** @typedef {Pick<Api<"LineRecord">, "id" | "key" | "vendor" | "number" | "date" | "status" | "currency"> & { amount: unknown }} Choice */

const TYPING_MS = 350;
const MOST_FOUND = 20;

/** @param {Api<"Line">} line @param {Node} summary of what the bank says */
export function askToMatch(line, summary) {
  const [kept, found, difference] = [h("ul.list.boxed"), h("ul.list.boxed"), h("div.live")];
  const outcome = h("span", { role: "status" });
  const words = input({ type: "search", maxlength: 200, placeholder: "A vendor, a number or an amount" });
  /** @param {HTMLElement} list @returns {HTMLInputElement[]} */
  const boxes = (list) => [...list.querySelectorAll("input")];
  const chosen = () => [...boxes(kept), ...boxes(found)].filter((box) => box.checked);
  let [searches, timer] = [0, 0];

  async function search() {
    const [mine, typed] = [++searches, words.value.trim()];
    const answer = await (typed ? invoicesFor(typed) : Promise.resolve([])).catch((error) =>
      String(error.message),
    );
    if (mine !== searches) return;
    // What is ticked outlasts the search that found it.
    kept.append(...found.querySelectorAll("li:has(:checked)"));
    const listed = new Set(boxes(kept).map((box) => box.value));
    const others = typeof answer === "string" ? [] : answer.filter(({ id }) => !listed.has(id));
    fill(found, others.map(choiceRow));
    fill(
      outcome,
      typeof answer === "string"
        ? forPeople(answer)
        : typed && `${count(others.length, "other invoice")} found.`,
    );
  }

  words.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(search, TYPING_MS);
  });
  // Enter here must not match what happens to be ticked.
  words.addEventListener(
    "keydown",
    (/** @type {KeyboardEvent} */ event) => event.key === "Enter" && event.preventDefault(),
  );
  // An answer about the difference was of other invoices.
  for (const list of [kept, found]) list.addEventListener("change", () => fill(difference));
  const tickAll = () => {
    for (const box of boxes(kept)) box.checked = true;
    fill(difference);
  };

  async function match() {
    const record_ids = chosen().map((box) => box.value);
    if (!record_ids.length) throw new Error("tick at least one invoice");
    const meant = difference.querySelector("select")?.value;
    const body = { record_ids, in_full: meant === "in_full", in_part: meant === "in_part" };
    try {
      await ask("POST /statements/lines/{id}/match", { at: { id: line.id }, body });
    } catch (error) {
      if (Object(error).code === "amount_differs") fill(difference, differenceField(line, record_ids.length));
      throw error;
    }
    return `Matched with ${count(record_ids.length, "invoice")}`;
  }

  fill(kept, line.candidates.map(choiceRow));
  const question =
    roughly(line.amount) < 0
      ? "Which invoices does it pay? Credit notes are set off by themselves."
      : "Which invoices' payment has come back, or which credit notes are refunded?";
  const content = [
    h("ul.list.boxed", summary),
    h(
      "div.row",
      h("strong.grow", question),
      line.candidates.length > 2 && button("Tick all", tickAll, { look: "small" }),
    ),
    kept,
    field("Find another invoice", words, outcome),
    found,
    difference,
  ];
  formDialog("Match this line", content, "Match", match, { wide: true });
}

/** @param {Api<"Line">} line @param {number} invoices */
function differenceField(line, invoices) {
  const isDebit = roughly(line.amount) < 0;
  const choices = [
    ["", "Choose…"],
    ["in_full", isDebit ? "Nothing more is owed" : "It counts as the whole amount"],
    ["in_part", isDebit ? "It pays a part, and the rest is still owed" : "A part payment has come back"],
  ];
  return field("The amounts differ", select(choices.slice(0, invoices > 1 ? 2 : 3), "", { required: true }));
}

/** @param {Choice} choice */
function choiceRow(choice) {
  const label = [briefTitle(choice), h("span.muted", ` · ${day(choice.date)}`)];
  return h(
    "li.item",
    h("div.grow", field(label, input({ type: "checkbox", value: choice.id }))),
    h(
      "div.row.end",
      badge(...STATUSES[choice.status]),
      h("strong.number", money(choice.amount, choice.currency)),
    ),
  );
}

/** By any part of the vendor's name too, which the search by words does not find. @param {string} typed @returns {Promise<Choice[]>} */
async function invoicesFor(typed) {
  const [hits, named] = await Promise.all([
    ask("GET /search", { query: { q: typed, limit: MOST_FOUND } }),
    ask("GET /records", { query: { vendor: typed, limit: MOST_FOUND } }),
  ]);
  const records = [
    ...named.items,
    ...hits.items.flatMap((hit) => (hit.matched !== "meaning" && hit.record) || []),
  ];
  return [...new Map(records.map((record) => [record.id, record])).values()]
    .filter((record) => record.payable && record.lane === "main" && record.status !== "dismissed")
    .map((record) => ({
      ...record,
      vendor: textOf(record, "vendor"),
      number: textOf(record, "invoice_number"),
      date: textOf(record, "date"),
      currency: textOf(record, "currency"),
    }));
}
