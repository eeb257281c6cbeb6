// @ts-check
// What can be done with many invoices at once.

import { NO_REDIRECT, save } from "../lib/bytes.js";
import { h } from "../lib/dom.js";
import { say } from "../lib/feedback.js";
import { forPeople } from "../lib/messages.js";
import { ask, send } from "../lib/routes.js";
import { changed } from "../lib/watch.js";
import { count } from "../lib/words.js";
import { button } from "./basics.js";
import { codingButtons } from "./coding.js";
import { field, formDialog, select } from "./forms.js";
import { askToPay } from "./paying.js";
import { titleOf, totalsOf } from "./records.js";

// Their ids must fit in an address.
const MOST_EXPORTED_BY_ID = 200;
const FORMATS = [
  ["xlsx", "Excel workbook"],
  ["csv", "CSV, a row for each invoice"],
  ["lines", "CSV, a row for each line of an invoice"],
  ["jsonl", "JSON Lines"],
];

/** @param {InvoiceFilters} filters @param {string} what */
export function askToExport(filters, what) {
  const choice = select(FORMATS, "xlsx");
  formDialog(`Export ${what}`, field("Format", choice), "Export", async () => {
    const [format, rows] = choice.value === "lines" ? ["csv", "line_items"] : [choice.value, undefined];
    const query = { ...filters, format, rows, redirect: NO_REDIRECT };
    await save(await send("GET /records/export", { query }), `invoices.${format}`);
  });
}

/** The content of the bar over a selection. @param {Invoice[]} chosen @param {() => void} done */
export function selectionActions(chosen, done) {
  const exportThem = () => {
    if (chosen.length > MOST_EXPORTED_BY_ID)
      throw new Error(`Choose ${MOST_EXPORTED_BY_ID} at most, or export all that a filter finds`);
    askToExport({ ids: chosen.map(({ id }) => id).join() }, count(chosen.length, "invoice"));
  };
  /** @param {"approve" | "dismiss"} action @param {string} verb @param {string} past */
  const decision = (action, verb, past) => {
    const able = chosen.filter((record) => record.actions.includes(action));
    const submit = async () => {
      await decideAll(able, action, past);
      done();
    };
    const text = h("p", `They come to ${totalsOf(able)}.`);
    const confirm = () => formDialog(`${verb} ${count(able.length, "invoice")}?`, text, verb, submit);
    return able.length > 0 && button(`${verb} ${able.length}`, confirm, { look: "small" });
  };
  const payable = chosen.filter((record) => record.actions.includes("pay"));
  return [
    h("strong.grow", `${chosen.length} chosen · ${totalsOf(chosen)}`),
    decision("approve", "Approve", "approved"),
    payable.length > 0 && button(`Pay ${payable.length}`, () => askToPay(chosen, done), { look: "small" }),
    codingButtons(chosen, done),
    decision("dismiss", "Dismiss", "dismissed"),
    button("Export these", exportThem, { look: "small" }),
    button("Choose none", done, { look: "small" }),
  ];
}

/** Each at the revision that was shown. @param {Invoice[]} records @param {"approve" | "dismiss"} action @param {string} past */
export async function decideAll(records, action, past) {
  const refused = [];
  for (const record of records) {
    try {
      await ask(`POST /records/{id}/${action}`, {
        at: { id: record.id },
        body: { revision: record.revision },
      });
    } catch (error) {
      refused.push(`${titleOf(record)}: ${forPeople(Object(error).message)}`);
    }
  }
  changed();
  if (refused.length < records.length) say(`${count(records.length - refused.length, "invoice")} ${past}`);
  if (refused.length) say(`${refused.length} could not be ${past}. ${refused[0]}`, "bad");
}
