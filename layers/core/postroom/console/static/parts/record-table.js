// @ts-check
// Records as a table, a page at a time, which can be sorted and chosen from.

import { getAll } from "../lib/api.js";
import { h, liveList } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { labelOf, nameOf } from "../lib/words.js";
import { badge, link } from "./basics.js";
import { codingLabel } from "./coding.js";
import { pagedList } from "./pages.js";
import { MOST_BY_ID, flagLabels, recordHref, statusOfRecord, titleOf } from "./records.js";

/** @import { Column } from "./record-columns.js" */
/** @import { Arrival } from "./arrivals.js" */

/**
 * `filters` may be changed, and `restart` then called. `action` gives a button in place of a status.
 * @param {{ signal: AbortSignal, filters: InvoiceFilters, columns: Column[], empty: () => Node, onSort: () => void,
 *   onChoose: (chosen: Invoice[]) => void, action?: (record: Invoice) => unknown }} options
 */
export async function recordTable({ signal, filters, columns, empty, onSort, onChoose, action }) {
  /** @type {Map<string, Invoice>} */
  const chosen = new Map();
  /** @type {[Invoice[], Arrival[]]} */
  let [shown, arrivals] = [[], []];
  const all = tick("Choose all on this page", (on) => choose(shown, on));
  const headers = columns.map(({ title, look, sort }) =>
    h(
      `th.${look}`,
      { scope: "col" },
      sort ? h("button", { onclick: () => sortBy(sort) }, title, icon("down")) : title,
    ),
  );
  const head = h("tr", h("th.choice", all), headers, h("th.status", { scope: "col" }, "Status"));
  const [coming, body] = [h("tbody"), h("tbody")];
  const drawArrivals = liveList(coming, arrivalRow, (each) => each.key);
  const table = h("table.records", h("thead", head), coming, body);

  /** @param {string} name */
  function sortBy(name) {
    filters.sort = (filters.sort ?? "-date") === name ? `-${name}` : name;
    onSort();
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
    onChoose([...chosen.values()]);
  }

  /** @param {Invoice[]} records */
  const keepChosenAs = (records) =>
    choose(
      records.filter(({ id }) => chosen.has(id)),
      true,
    );

  /** Also those on other pages. One that has left the list is no longer chosen. */
  async function renewChosen() {
    const waiting = [...chosen.values()];
    while (waiting.length) {
      const some = waiting.splice(0, MOST_BY_ID);
      // In any order but the dates', only these are read.
      const query = { ...filters, sort: "updated_at", ids: some.map(({ id }) => id).join() };
      /** @type {Invoice[]} */
      const found = await getAll("/records", query);
      choose(
        some.filter(({ ref }) => !found.some((each) => each.ref === ref)),
        false,
      );
      keepChosenAs(found);
    }
  }

  /** @param {Invoice} record */
  function draw(record) {
    const box = tick(`Choose ${titleOf(record)}`, (on) => choose([record], on));
    Object.assign(box, { value: record.id, checked: chosen.has(record.id) });
    const [first, ...others] = columns;
    // One that is held opens ready to be corrected.
    const isHeld = record.status === "needs_review" && record.actions.length > 0;
    const href = isHeld ? `#/review/${record.id}` : recordHref(record);
    const lane = record.lane !== "main" && h("span.muted", ` · ${labelOf(record.lane)}`);
    const state = [action?.(record) || statusOfRecord(record), flagLabels(record), codingLabel(record)];
    return h(
      "tr",
      h("td.choice", box),
      h("td.name", link(first.show(record) || nameOf(record.key), href), lane),
      others.map(({ title, look, show }) => h(`td.${look}`, { "data-title": title }, show(record) || null)),
      h("td.status", h("div.row", state)),
    );
  }

  /** @param {Arrival} arrival */
  function arrivalRow({ name, href, state }) {
    return h(
      "tr",
      h("td.choice"),
      h("td.name", { colspan: columns.length }, href ? link(name, href) : name),
      h("td.status", badge(...state)),
    );
  }

  /** @param {Arrival[]} [those] */
  function showArrivals(those = arrivals) {
    arrivals = those;
    drawArrivals(arrivals.filter(({ key }) => !shown.some((record) => record.key === key)));
    table.hidden = !shown.length && !arrivals.length;
  }

  /** @param {Api<"Page_Record_">} page */
  function showPage({ items }) {
    const sort = filters.sort ?? "-date";
    const order = sort.startsWith("-") ? "descending" : "ascending";
    columns.forEach(
      (each, at) => (headers[at].ariaSort = sort.replace(/^-/, "") === each.sort ? order : null),
    );
    shown = items;
    showArrivals();
    keepChosenAs(items);
  }

  const options = { signal, path: "/records", query: filters, draw, empty, onPage: showPage };
  const list = await pagedList({ ...options, list: body, around: table });
  return {
    ...list,
    showArrivals,
    renew: () => Promise.all([list.look(), renewChosen()]),
    chooseNone: () => choose([...chosen.values()], false),
  };
}

/** @param {string} label @param {(on: boolean) => void} onTick @returns {HTMLInputElement} */
function tick(label, onTick) {
  const box = h("input", { type: "checkbox", "aria-label": label, onchange: () => onTick(box.checked) });
  return box;
}
