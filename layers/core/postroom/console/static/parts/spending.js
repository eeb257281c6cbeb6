// @ts-check
// What the invoices in view add up to: in all, by month and by vendor. Currencies are never mixed.

import { fill, h } from "../lib/dom.js";
import { roughly } from "../lib/json.js";
import { money, month, sumOf } from "../lib/locale.js";
import { forPeople } from "../lib/messages.js";
import { ask } from "../lib/routes.js";
import { count } from "../lib/words.js";
import { button } from "./basics.js";
import { invoicesHref } from "./records.js";

/** @typedef {Api<"Total">} Total */

const [MONTHS, VENDORS] = [12, 4];

/** `show` adds up again. @param {InvoiceFilters} filters */
export function spending(filters) {
  const node = h("section.spending", { "aria-label": "Totals" });
  let [asked, wanted] = [0, ""];

  async function show() {
    const mine = ++asked;
    node.ariaBusy = "true";
    try {
      const [months, vendors] = await Promise.all([
        ask("GET /records/totals", { query: { ...filters, by: "month" } }),
        ask("GET /records/totals", { query: { ...filters, by: "vendor" } }),
      ]);
      if (mine === asked) draw(/** @type {Total[]} */ (months.items), /** @type {Total[]} */ (vendors.items));
    } catch (error) {
      if (mine === asked)
        fill(node, h("p.card.padded.muted", `No totals. ${forPeople(Object(error).message)}`));
    }
    if (mine === asked) node.ariaBusy = null;
  }

  /** @param {Total[]} months @param {Total[]} vendors */
  function draw(months, vendors) {
    const currencies = [...Map.groupBy(vendors, (each) => each.currency)];
    currencies.sort(([, some], [, others]) => counted(others) - counted(some));
    node.hidden = !currencies.length;
    if (node.hidden) return;
    const [currency, ours] = currencies.find(([each]) => each === wanted) ?? currencies[0];
    const others = currencies
      .filter(([each]) => each !== currency)
      .map(([each, totals]) => {
        const turn = () => {
          wanted = each;
          draw(months, vendors);
          node.querySelector("button").focus();
        };
        return button(money(sumOf(totals.map(({ total }) => total)), each), turn, { look: "chip" });
      });
    const held = sumOf(ours.map((each) => each.held));
    fill(
      node,
      h(
        "div.card.figure",
        h("h2", "Total"),
        h("strong.number", money(sumOf(ours.map(({ total }) => total)), currency)),
        h(
          "span.muted",
          count(counted(ours), "invoice"),
          Number(held) !== 0 && h("div", `${money(held, currency)} still to review`),
        ),
        h("div.row", others),
      ),
      h(
        "div.card.figure",
        h("h2", "By month"),
        byMonth(
          months.filter((each) => each.currency === currency),
          filters,
        ),
      ),
      h("div.card.figure", h("h2", "Largest vendors"), byVendor(ours, filters)),
    );
  }

  show();
  return { node, show };
}

/** @param {Total[]} totals */
const counted = (totals) => totals.reduce((sum, each) => sum + each.count, 0);

/** @param {Total | undefined} total @param {Total[]} among */
function bar(total, among) {
  const node = h("span.bar");
  const largest = Math.max(1, ...among.map((each) => roughly(each.total)));
  node.style.setProperty("--share", `${Math.max(0, (100 * roughly(total?.total ?? 0)) / largest)}%`);
  return node;
}

/** The last twelve months up to the latest invoice. @param {Total[]} totals @param {InvoiceFilters} filters */
function byMonth(totals, filters) {
  const dated = new Map(
    totals.filter((each) => /^\d{4}-\d\d$/.test(`${each.month}`)).map((each) => [`${each.month}`, each]),
  );
  if (!dated.size) return h("p.muted", "None has a date.");
  const [year, last] = [...dated.keys()].sort()[dated.size - 1].split("-").map(Number);
  const ends = Array.from({ length: MONTHS }, (_, at) =>
    new Date(Date.UTC(year, last - MONTHS + at + 1, 0)).toJSON().slice(0, 10),
  );
  const inView = ends.flatMap((end) => dated.get(end.slice(0, 7)) ?? []);
  const column = (/** @type {string} */ to) => {
    const [name, total] = [to.slice(0, 7), dated.get(to.slice(0, 7))];
    const title = `${month(name)}: ${money(total?.total ?? 0, totals[0].currency)}`;
    const href = invoicesHref({ ...filters, from: `${name}-01`, to });
    const label = h("span", { "aria-hidden": "true" }, month(name, { month: "narrow" }));
    return h("li", h("a", { href, title, "aria-label": title }, bar(total, inView), label));
  };
  return h("ol.months", ends.map(column));
}

/** @param {Total[]} totals @param {InvoiceFilters} filters */
function byVendor(totals, filters) {
  const largest = totals
    .toSorted((one, other) => roughly(other.total) - roughly(one.total))
    .slice(0, VENDORS);
  const row = (/** @type {Total} */ each) => {
    const href = invoicesHref({
      ...filters,
      ...(each.vendor_id ? { vendor_id: each.vendor_id } : { vendor: each.vendor }),
    });
    const figure = h("span.number", money(each.total, each.currency));
    return h("li", h("a", { href }, bar(each, largest), h("span.grow", each.vendor || "No vendor"), figure));
  };
  return h("ol.largest", largest.map(row));
}
