// @ts-check
// Records as a table, a page at a time, which can be sorted and chosen from.

import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { day, today } from "../lib/locale.js";
import { labelOf } from "../lib/words.js";
import { link } from "./basics.js";
import { codingLabel } from "./coding.js";
import { pagedList } from "./pages.js";
import { amountOf, flagLabels, recordHref, statusOfRecord, textOf, titleOf, vendorOf } from "./records.js";

/** @typedef {Map<string, Invoice>} Chosen */

const COLUMNS = [
  ["vendor", "Vendor"],
  ["invoice_number", "Number"],
  ["date", "Date"],
  ["due_date", "Due"],
  ["total", "Amount"],
];

/**
 * `filters` may be changed, and `restart` then called. With `onChoose`, rows can be ticked.
 * @param {{ signal: AbortSignal, filters: InvoiceFilters, empty: () => Node, onSort?: () => void,
 *   onChoose?: (chosen: Invoice[]) => void, onPage?: (records: Invoice[]) => void }} options
 */
export async function invoiceTable({ signal, filters, empty, onSort, onChoose, onPage }) {
  /** @type {Chosen} */
  const chosen = new Map();
  /** @type {Invoice[]} */
  let shown = [];
  const all = tick("Choose all on this page", (on) => choose(shown, on));
  const headers = COLUMNS.map(([name, text]) =>
    h(`th.${name}`, { scope: "col" }, h("button", { onclick: () => sortBy(name) }, text, icon("down"))),
  );
  const [head, body] = [
    h("tr", onChoose && h("th.choice", all), headers, h("th.status", "Status")),
    h("tbody"),
  ];
  const table = h("table.invoices", h("thead", head), body);

  /** @param {string} name */
  function sortBy(name) {
    const sort = (filters.sort ?? "-date") === name ? `-${name}` : name;
    filters.sort = /** @type {InvoiceFilters["sort"]} */ (sort);
    onSort?.();
    return list.restart();
  }

  /** @param {Invoice[]} records @param {boolean} on */
  function choose(records, on) {
    for (const record of records)
      if (on) chosen.set(record.id, record);
      else chosen.delete(record.id);
    for (const box of body.querySelectorAll("input")) box.checked = chosen.has(box.value);
    const ticked = shown.filter(({ id }) => chosen.has(id)).length;
    Object.assign(all, { checked: ticked > 0, indeterminate: ticked > 0 && ticked < shown.length });
    onChoose?.([...chosen.values()]);
  }

  /** @param {Invoice} record */
  function draw(record) {
    const box = tick(`Choose ${titleOf(record)}`, (on) => choose([record], on));
    Object.assign(box, { value: record.id, checked: chosen.has(record.id) });
    return h("tr", onChoose && h("td.choice", box), cells(record));
  }

  /** @param {Api<"Page_Record_">} page */
  function showPage({ items }) {
    const sort = filters.sort ?? "-date";
    const order = sort.startsWith("-") ? "descending" : "ascending";
    COLUMNS.forEach(([name], at) => (headers[at].ariaSort = sort.replace("-", "") === name ? order : null));
    table.hidden = !(shown = items).length;
    choose(
      items.filter(({ id }) => chosen.has(id)),
      true,
    );
    onPage?.(items);
  }

  const options = { signal, path: "/records", query: filters, draw, empty, onPage: showPage };
  const list = await pagedList({ ...options, list: body, around: table });
  return { ...list, chooseNone: () => choose([...chosen.values()], false) };
}

/** @param {string} label @param {(on: boolean) => void} onTick @returns {HTMLInputElement} */
function tick(label, onTick) {
  const box = h("input", { type: "checkbox", "aria-label": label, onchange: () => onTick(box.checked) });
  return box;
}

/** @param {Invoice} record */
function cells(record) {
  const due = textOf(record, "due_date");
  const open =
    !["scheduled", "paid", "dismissed"].includes(record.status) &&
    (record.fields.payment_status ?? "due") === "due";
  const late = open && due !== "" && due < today();
  const href =
    record.status === "needs_review" && record.actions.length ? `#/review/${record.id}` : recordHref(record);
  const lane = record.lane !== "main" && h("span.muted", ` · ${labelOf(record.lane)}`);
  return [
    h("td.vendor.name", link(vendorOf(record), href), lane),
    h("td.invoice_number", textOf(record, "invoice_number")),
    h("td.date", day(record.fields.date)),
    h(
      late ? "td.due_date.late" : "td.due_date",
      { title: late && "Overdue" },
      day(due),
      late && h("span.unseen", ", overdue"),
    ),
    h(
      record.counts ? "td.total" : "td.total.muted",
      { title: !record.counts && "Not counted in totals" },
      amountOf(record),
    ),
    h("td.status", h("div.row", statusOfRecord(record), flagLabels(record), codingLabel(record))),
  ];
}
