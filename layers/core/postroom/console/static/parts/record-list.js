// @ts-check
// A list of records with its views, filters and selection, kept current. Invoices and other kinds share it.

import { fill, h } from "../lib/dom.js";
import { ask } from "../lib/routes.js";
import { watch } from "../lib/watch.js";
import { arrivalsIn } from "./arrivals.js";
import { tabs } from "./basics.js";
import { askToExport, selectionActions } from "./record-actions.js";
import { filterControls } from "./record-filters.js";
import { recordTable } from "./record-table.js";
import { STATUSES } from "./records.js";
import { uploadsUnderWay } from "./upload-tray.js";

/** @typedef {[text: string, filters: InvoiceFilters]} View */

/** @param {...Invoice["status"]} statuses @returns {View[]} */
export const viewsOf = (...statuses) => statuses.map((status) => [STATUSES[status][0], { status }]);

/**
 * `totals` is told of each new filter, and of the mark that says whether the records have changed.
 * @param {{ signal: AbortSignal, filters: InvoiceFilters, href: (filters: InvoiceFilters) => string, views: View[],
 *   columns: import("./record-columns.js").Column[], offered: import("./record-filters.js").Filter[],
 *   kinds: Api<"Kind">[] | Promise<Api<"Kind">[]>, kind?: Api<"Kind">, empty: () => Node, action?: (record: Invoice) => unknown,
 *   totals?: { show: () => void, keepUp: (mark: string) => void } }} options
 */
export async function recordList(options) {
  const { signal, filters, href, views, columns, offered, kinds, empty, action, totals } = options;
  const choices = h("div.live");
  const selection = h("div.selection.row", { role: "group", "aria-label": "Chosen" });
  const { kind, payable, status, approver } = filters;
  let seen = "";

  function showAddress() {
    const view = (/** @type {InvoiceFilters} */ own) =>
      href({ ...filters, attention: false, status: null, approver: false, ...own });
    const links = views.map(([text, own]) => [text, view(own)]);
    fill(choices, tabs("Status", [["All", view({})], ...links], view(approver ? { approver } : { status })));
    history.replaceState(history.state, "", href(filters));
  }

  /** @param {Invoice[]} chosen */
  function onChoose(chosen) {
    selection.hidden = !chosen.length;
    const shown = JSON.stringify(chosen.map((each) => [each.id, each.updated_at, each.counts, each.coding]));
    if (shown !== selection.dataset.shown)
      fill(
        selection,
        selectionActions(chosen, exportSome, () => table.chooseNone()),
      );
    selection.dataset.shown = shown;
  }

  /** @param {InvoiceFilters} only @param {string} what */
  function exportSome(only, what) {
    askToExport({ kind, payable, ...only }, what, options.kind);
  }

  function onFilter() {
    if (signal.aborted) return;
    showAddress();
    table.chooseNone();
    table.restart();
    totals?.show();
  }

  /** @param {Api<"Kind">} each */
  const isListed = (each) =>
    !approver && `${each.payable}` === `${payable}` && (!kind || isCalled(each, kind));

  async function hearNews() {
    // Before asking, so that an upload which arrives meanwhile is in one list or the other.
    const sent = uploadsUnderWay();
    const [news, table, known] = await Promise.all([ask("GET /records/news"), loading, kinds]);
    totals?.keepUp(news.mark);
    if (seen && news.mark !== seen) {
      await table.renew();
      dispatchEvent(new Event("settled"));
    }
    seen = news.mark;
    const arrivals = arrivalsIn(news, sent, known, isListed);
    table.showArrivals(arrivals);
    return arrivals.length > 0;
  }

  const loading = recordTable({ signal, filters, columns, empty, action, onSort: showAddress, onChoose });
  const [table] = await Promise.all([loading, watch(signal, hearNews)]);
  if (!signal.aborted) showAddress();
  const controls = filterControls(filters, offered, href({ kind, status, approver }), onFilter);
  return [choices, h("div.card.wide", controls, table.node, selection)];
}

/** As the API compares a kind's name. @param {{ name: string }} kind @param {string} name */
export const isCalled = (kind, name) => kind.name.toLowerCase() === name.toLowerCase();
