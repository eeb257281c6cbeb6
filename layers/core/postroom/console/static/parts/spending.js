// @ts-check
// What the invoices in view add up to: in all, by month and by vendor. Currencies are never mixed.

import { pause } from "../lib/api.js";
import { h, live } from "../lib/dom.js";
import { money, sumOf } from "../lib/locale.js";
import { forPeople } from "../lib/messages.js";
import { ask } from "../lib/routes.js";
import { count } from "../lib/words.js";
import { button } from "./basics.js";
import { byMonth, byVendor } from "./spending-charts.js";

/** @typedef {Api<"Total">} Total */

// Adding up reads every record, so while they keep changing it rests this many times as long as it took.
const REST = 3;

/** `show` adds up now, and `keepUp` if the records' mark is a new one. @param {InvoiceFilters} filters @param {AbortSignal} signal */
export function spending(filters, signal) {
  const cards = live(draw);
  const node = h("section.spending", { "aria-label": "Totals", "aria-busy": "true" }, cards.node);
  /** @type {import("./spending-charts.js").Choices & { currency?: string }} */
  let choices = {};
  /** @type {{ months: Total[], vendors: Total[], asked: InvoiceFilters }} */
  let sums;
  let [turns, latest, counted, keepingUp] = [0, "", "", false];

  async function show() {
    const [turn, asked] = [++turns, { ...filters }];
    const { sort: _, ...only } = asked;
    const addUp = async (/** @type {"month" | "vendor"} */ by) =>
      /** @type {Total[]} */ ((await ask("GET /records/totals", { query: { ...only, by } })).items);
    node.ariaBusy = "true";
    try {
      const [months, vendors] = await Promise.all([addUp("month"), addUp("vendor")]);
      if (turn !== turns) return;
      sums = { months, vendors, asked };
      node.hidden = !vendors.length;
      choose({});
    } catch (error) {
      if (turn !== turns) return;
      [counted, latest, node.hidden] = ["", "", false];
      cards.show(forPeople(Object(error).message));
    }
    node.ariaBusy = latest === counted ? null : "true";
  }

  /** @param {string} mark */
  async function keepUp(mark) {
    latest = mark;
    if (latest !== counted) node.ariaBusy = "true";
    if (keepingUp) return;
    for (keepingUp = true; latest !== counted && !signal.aborted;) {
      const began = performance.now();
      counted = latest;
      await show();
      await pause((REST * (performance.now() - began)) / 1000);
    }
    keepingUp = false;
  }

  /** @param {typeof choices} made */
  function choose(made) {
    choices = { ...choices, ...made };
    cards.show(null, sums, choices);
  }

  /** @param {string | null} failure */
  function draw(failure) {
    if (failure) return h("p.card.padded.muted", `No totals. ${failure}`);
    const { months, vendors, asked } = sums;
    const currencies = [...Map.groupBy(vendors, (each) => each.currency)];
    currencies.sort(([, some], [, others]) => invoicesIn(others) - invoicesIn(some));
    if (!currencies.length) return null;
    const [currency, ours] = currencies.find(([each]) => each === choices.currency) ?? currencies[0];
    const others = currencies
      .filter(([each]) => each !== currency)
      .map(([each, totals]) => button(sumIn(totals), () => choose({ currency: each }), { look: "chip" }));
    const held = sumOf(ours.map((each) => each.held));
    return [
      h(
        "div.card.figure",
        h("h2", "Total"),
        h("strong.number", sumIn(ours)),
        h(
          "span.muted",
          count(invoicesIn(ours), "invoice"),
          Number(held) !== 0 && h("div", `${money(held, currency)} still to review`),
        ),
        h("div.row", others),
      ),
      byMonth(
        months.filter((each) => each.currency === currency),
        asked,
        choices,
        choose,
      ),
      byVendor(ours, asked, choices, choose),
    ];
  }

  return { node, show, keepUp };
}

/** @param {Total[]} totals */
const invoicesIn = (totals) => totals.reduce((sum, each) => sum + each.count, 0);

/** @param {Total[]} totals of one currency */
const sumIn = (totals) => money(sumOf(totals.map(({ total }) => total)), totals[0].currency);
