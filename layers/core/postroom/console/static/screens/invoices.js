// @ts-check

import { getAll, may } from "../lib/api.js";
import { folderOf, labelOf } from "../lib/words.js";
import { button, empty, heading, link, linkButton } from "../parts/basics.js";
import { approveButton, askToExport } from "../parts/record-actions.js";
import { INVOICE_COLUMNS } from "../parts/record-columns.js";
import { filtersIn, invoiceFilters, isNarrowed } from "../parts/record-filters.js";
import { isCalled, recordList, viewsOf } from "../parts/record-list.js";
import { invoicesHref } from "../parts/records.js";
import { spending } from "../parts/spending.js";
import { dropZone, uploadButtons } from "../parts/uploads.js";

/** @param {Visit} visit */
export default async function invoices({ query, signal }) {
  const filters = { ...filtersIn(query), payable: true };
  const [kinds, totals] = [getAll("/kinds"), spending(filters, signal)];
  /** @type {import("../parts/record-list.js").View[]} */
  const mine = may("team:manage") ? [["For my approval", { approver: true }]] : [];
  const list = await recordList({
    signal,
    filters,
    kinds,
    totals,
    href: invoicesHref,
    views: [
      ...viewsOf("needs_review", "awaiting_approval"),
      ...mine,
      ...viewsOf("ready", "scheduled", "paid", "dismissed"),
    ],
    columns: INVOICE_COLUMNS,
    offered: invoiceFilters(filters),
    action: filters.approver ? approveButton : undefined,
    empty: () => nothing(filters),
  });
  const inbox = inboxAmong(await kinds, filters.kind ?? "invoice");
  const exportAll = button("Export", () => askToExport(filters, "the invoices in this list"), {
    symbol: "download",
  });
  return [
    heading("Invoices", {
      about: filters.kind && [
        `Only of the kind “${labelOf(filters.kind)}”. `,
        link("Show all", invoicesHref({})),
      ],
      actions: [exportAll, may("files:write") && uploadButtons(inbox)[1]],
    }),
    totals.node,
    list,
    may("files:write") && dropZone(inbox, signal),
  ];
}

/** Where an upload is read as something to pay. @param {Api<"Kind">[]} kinds @param {string} preferred */
function inboxAmong(kinds, preferred) {
  const read = kinds.filter(({ payable, folder }) => payable && folder !== null);
  return folderOf((read.find((kind) => isCalled(kind, preferred)) ?? read[0])?.folder ?? "");
}

/** @param {InvoiceFilters} filters */
function nothing(filters) {
  if (isNarrowed(filters) || filters.status) return empty("zoom", "None here", "No invoice fits this view.");
  if (filters.approver)
    return empty(
      "check",
      "Nothing waits for you",
      "What you uploaded or corrected is for another admin to approve.",
    );
  if (!may("files:write")) return empty("file", "No invoices yet", "Those that you may see appear here.");
  return empty(
    "upload",
    "No invoices yet",
    "Drag invoices onto this page. PDFs, scans, e-mails and Office files all work.",
    may("team:manage") && linkButton("Set up another kind of document", "#/kinds/new", { symbol: "plus" }),
  );
}
