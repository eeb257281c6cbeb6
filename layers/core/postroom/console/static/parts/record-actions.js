// @ts-check
// What can be done with many records at once.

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
import { MOST_BY_ID, titleOf, totalsOf } from "./records.js";

/** @param {Invoice[]} records */
const countOf = (records, number = records.length) =>
  count(number, records.every(({ payable }) => payable) ? "invoice" : "document");

/** With its `kind`, each of a record's lists can have a file. @param {InvoiceFilters} filters @param {string} what @param {Api<"Kind">} [kind] */
export function askToExport(filters, what, kind) {
  const { sort: _, ...only } = filters;
  const ofInvoices = filters.payable === true;
  const lists = ofInvoices
    ? [["rows:line_items", "CSV, a row for each line of an invoice"]]
    : (kind?.fields ?? [])
        .filter(({ type, columns }) => type === "list" && columns.length)
        .map(({ name, title }) => [`rows:${name}`, `CSV, a row for each of its “${title}”`]);
  const formats = [
    ["xlsx", "Excel workbook"],
    ["csv", `CSV, a row for each ${ofInvoices ? "invoice" : "document"}`],
    ...lists,
    ["jsonl", "JSON Lines"],
  ];
  const choice = select(formats, "xlsx");
  formDialog(`Export ${what}`, field("Format", choice), "Export", async () => {
    const rows = choice.value.match(/^rows:(.*)/s)?.[1];
    const format = rows ? "csv" : choice.value;
    const query = { ...only, format, rows, redirect: NO_REDIRECT };
    const name = filters.kind ?? (ofInvoices ? "invoices" : "records");
    await save(await send("GET /records/export", { query }), `${name}.${format}`);
  });
}

/**
 * The content of the bar over a selection.
 * @param {Invoice[]} chosen @param {(only: InvoiceFilters, what: string) => void} toExport @param {() => void} done
 */
export function selectionActions(chosen, toExport, done) {
  const exportThem = () => {
    if (chosen.length > MOST_BY_ID)
      throw new Error(`Choose ${MOST_BY_ID} at most, or export all that a filter finds`);
    toExport({ ids: chosen.map(({ id }) => id).join() }, countOf(chosen));
  };
  const hasMoney = chosen.some(({ payable }) => payable);
  /** @param {"approve" | "dismiss"} action @param {string} verb @param {string} past */
  const decision = (action, verb, past) => {
    const able = chosen.filter((record) => record.actions.includes(action));
    const submit = async () => {
      await decideAll(able, action, past);
      done();
    };
    const text = [
      able.some(({ counts }) => counts) && h("p", `They come to ${totalsOf(able)}.`),
      action === "dismiss" && h("p", "They move to Dismissed, from where each can be reopened."),
    ];
    const confirm = () => formDialog(`${verb} ${countOf(able)}?`, text, verb, submit);
    return able.length > 0 && button(`${verb} ${able.length}`, confirm, { look: "small" });
  };
  const payable = chosen.filter((record) => record.actions.includes("pay"));
  return [
    h("strong.grow", `${chosen.length} chosen`, hasMoney && ` · ${totalsOf(chosen)}`),
    decision("approve", "Approve", "approved"),
    payable.length > 0 && button(`Pay ${payable.length}`, () => askToPay(chosen, done), { look: "small" }),
    hasMoney && codingButtons(chosen, done),
    decision("dismiss", "Dismiss", "dismissed"),
    button("Export these", exportThem, { look: "small" }),
    button("Choose none", done, { look: "small" }),
  ];
}

/** For a row of a list. @param {Invoice} record */
export const approveButton = (record) =>
  record.actions.includes("approve") &&
  button("Approve", () => decideAll([record], "approve", "approved"), {
    look: "small",
    "aria-label": `Approve ${titleOf(record)}`,
  });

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
  if (refused.length < records.length) say(`${countOf(records, records.length - refused.length)} ${past}`);
  if (refused.length) say(`${refused.length} could not be ${past}. ${refused[0]}`, "bad");
}
