// @ts-check
// One currency's totals as bars, by month and by vendor. Each bar leads to its invoices.

import { h } from "../lib/dom.js";
import { roughly, spell } from "../lib/json.js";
import { money, month } from "../lib/locale.js";
import { count } from "../lib/words.js";
import { button, iconButton } from "./basics.js";
import { invoicesHref } from "./records.js";

/**
 * @typedef {Api<"Total">} Total
 * @typedef {{ lastMonth?: string, everyVendor?: boolean }} Choices
 * @typedef {(totals: Total[], filters: InvoiceFilters, choices: Choices, choose: (made: Choices) => void) => Node} Chart
 */

const [MONTHS, VENDORS] = [12, 5];
const UNITS = ["", "thousands of ", "millions of ", "billions of "];

/** Twelve months, at first those up to the latest invoice. @type {Chart} */
export const byMonth = (totals, filters, { lastMonth = "" }, choose) => {
  const dated = new Map(totals.map((each) => [`${each.month}`, each]));
  const known = [...dated.keys()].filter((name) => /^[1-9]\d{3}-\d\d$/.test(name)).sort();
  if (!known.length) return h("div.card.figure", h("h2", "By month"), h("p.muted", "None has a date."));
  const last = known.includes(lastMonth) ? lastMonth : known[known.length - 1];
  const names = Array.from({ length: MONTHS }, (_, at) => endOf(last, at + 1 - MONTHS).slice(0, 7));
  const inView = names.flatMap((name) => dated.get(name) ?? []);
  const { currency } = totals[0];
  // So that no figure needs more than four digits.
  const largest = Math.max(10, ...inView.map((each) => Math.abs(roughly(each.total))));
  const scale = Math.min(Math.floor((Math.log10(largest + 0.5) - 1) / 3), UNITS.length - 1);
  const places = scale && largest < 100 * 1000 ** scale ? 1 : 0;
  const short = new Intl.NumberFormat(undefined, { maximumFractionDigits: places, useGrouping: false });

  /** @param {string} name @param {number} at */
  function column(name, at) {
    const total = dated.get(name);
    const title = `${month(name)}: ${money(total?.total ?? 0, currency)}`;
    const href = invoicesHref({ ...filters, from: `${name}-01`, to: endOf(name) });
    const value = total && short.format(/** @type {`${number}`} */ (`${spell(total.total)}e-${3 * scale}`));
    const drawn = h(
      "span.column",
      { "aria-hidden": "true" },
      h("span.room", h("span", value), bar(total, inView)),
      h("span", month(name, { month: "short" })),
      h("b", (at === 0 || name.endsWith("-01")) && name.slice(0, 4)),
    );
    return h("li", h("a", { href, title }, h("span.unseen", title), drawn));
  }

  /** @param {string} label @param {string} symbol @param {string} [to] */
  const turn = (label, symbol, to) =>
    Object.assign(
      iconButton(label, symbol, () => to && choose({ lastMonth: to })),
      { ariaDisabled: `${!to}` },
    );
  const earlier = known.findLast((name) => name < names[0]);
  const later = known.filter((name) => name > last);
  const next = later.findLast((name) => name <= endOf(last, MONTHS)) ?? later.at(0);
  const turns = (earlier || next) && [
    turn("Earlier months", "back", earlier),
    turn("Later months", "forward", next),
  ];
  return h(
    "div.card.figure",
    h(
      "div.row",
      h("h2.grow", "By month", (currency || scale > 0) && `, in ${UNITS[scale]}${currency || "units"}`),
      turns,
    ),
    h("ol.months", names.map(column)),
  );
};

/** The largest, or all. A period shows all at first. @type {Chart} */
export const byVendor = (totals, filters, { everyVendor = Boolean(filters.from || filters.to) }, choose) => {
  const sorted = totals.toSorted((one, other) => roughly(other.total) - roughly(one.total));
  const row = (/** @type {Total} */ each) => {
    const href = invoicesHref({
      ...filters,
      ...(each.vendor_id ? { vendor_id: each.vendor_id } : { vendor: each.vendor }),
    });
    const [name, figure] = [each.vendor || "No vendor", h("span.number", money(each.total, each.currency))];
    const title = `${name}: ${count(each.count, "invoice")}`;
    return h("li", h("a", { href, title }, bar(each, sorted.slice(0, 1)), h("span.grow", name), figure));
  };
  const toggle = button(
    everyVendor ? "Only the largest" : `All ${count(sorted.length, "vendor")}`,
    () => choose({ everyVendor: !everyVendor }),
    { look: "inline" },
  );
  const isLong = sorted.length > VENDORS;
  return h(
    isLong && everyVendor ? "div.card.figure.every" : "div.card.figure",
    h("div.row", h("h2.grow", "By vendor"), isLong && toggle),
    h("ol.largest", (everyVendor ? sorted : sorted.slice(0, VENDORS)).map(row)),
  );
};

/** The last day of a month, or of one so many later. @param {string} name such as 2026-03 */
function endOf(name, later = 0) {
  const [year, number] = name.split("-").map(Number);
  return new Date(Date.UTC(year, number + later, 0)).toJSON().slice(0, 10);
}

/** @param {Total | undefined} total @param {Total[]} among */
function bar(total, among) {
  const node = h("span.bar");
  const largest = Math.max(1, ...among.map((each) => roughly(each.total)));
  node.style.setProperty("--share", `${Math.max(0, roughly(total?.total ?? 0) / largest)}`);
  return node;
}
