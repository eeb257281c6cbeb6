// @ts-check

import { may } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { ask } from "../lib/routes.js";
import { folderOf } from "../lib/words.js";
import { button, empty, heading, tabs } from "../parts/basics.js";
import { askToExport, selectionActions } from "../parts/invoice-actions.js";
import { filterControls, filtersIn, isNarrowed } from "../parts/invoice-filters.js";
import { invoiceTable } from "../parts/invoice-table.js";
import { STATUSES, invoicesHref } from "../parts/records.js";
import { spending } from "../parts/spending.js";
import { dropZone, uploadButtons } from "../parts/uploads.js";

/** @param {Visit} visit */
export default async function invoices({ query, signal }) {
  const filters = filtersIn(query);
  const totals = spending(filters);
  const [views, selection] = [
    h("div.live"),
    h("div.selection.row", { role: "group", "aria-label": "Chosen" }),
  ];
  let counted = "";

  function showAddress() {
    const view = (/** @type {string | null | undefined} */ status) =>
      invoicesHref({ ...filters, attention: null, status });
    const choices = Object.entries(STATUSES).map(([status, [text]]) => [text, view(status)]);
    fill(views, tabs("Status", [["All", view(null)], ...choices], view(filters.status)));
    history.replaceState(history.state, "", invoicesHref(filters));
  }

  /** Adding up reads every record, so it waits until those in view have changed. @param {Invoice[]} records */
  function onPage(records) {
    const latest = records.reduce((at, { updated_at }) => (`${updated_at}` > at ? `${updated_at}` : at), "0");
    if (counted && latest > counted) totals.show();
    if (latest > counted) counted = latest;
  }

  /** @param {Invoice[]} chosen */
  function onChoose(chosen) {
    selection.hidden = !chosen.length;
    const shown = JSON.stringify(chosen.map((record) => [record.id, record.updated_at, record.coding]));
    if (shown !== selection.dataset.shown)
      fill(
        selection,
        selectionActions(chosen, () => table.chooseNone()),
      );
    selection.dataset.shown = shown;
  }

  function onFilter() {
    if (signal.aborted) return;
    showAddress();
    table.chooseNone();
    table.restart();
    totals.show();
  }

  const [table, inbox] = await Promise.all([
    invoiceTable({ signal, filters, empty: () => nothing(filters), onSort: showAddress, onChoose, onPage }),
    watchedFolder(),
  ]);
  if (signal.aborted) return null;
  showAddress();
  addEventListener("changed", totals.show, { signal });
  const exportAll = button("Export", () => askToExport(filters, "the invoices in this list"), {
    symbol: "download",
  });
  return [
    heading("Invoices", { actions: [exportAll, may("files:write") && uploadButtons(inbox)[1]] }),
    totals.node,
    views,
    h("div.card.wide", filterControls(filters, onFilter), table.node, selection),
    may("files:write") && dropZone(inbox, signal),
  ];
}

/** Where an upload is read without further ado. */
async function watchedFolder() {
  if (!may("files:write") || !may("workflows:read")) return "";
  const { items } = await ask("GET /triggers");
  return folderOf(items.find((trigger) => trigger.enabled)?.prefix ?? "");
}

/** @param {InvoiceFilters} filters */
function nothing(filters) {
  if (isNarrowed(filters) || filters.status) return empty("zoom", "None here", "No invoice fits this view.");
  if (!may("files:write")) return empty("file", "No invoices yet", "Those that you may see appear here.");
  return empty(
    "upload",
    "No invoices yet",
    "Drag invoices onto this page. PDFs, scans, e-mails and Office files all work.",
  );
}
