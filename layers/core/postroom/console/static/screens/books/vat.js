// @ts-check

import { h } from "../../lib/dom.js";
import { roughly, spell } from "../../lib/json.js";
import { day, money } from "../../lib/locale.js";
import { forPeople } from "../../lib/messages.js";
import { ask } from "../../lib/routes.js";
import { count } from "../../lib/words.js";
import { button, card, dotted, empty, item, link, notice } from "../../parts/basics.js";
import { briefLink, invoicesHref } from "../../parts/records.js";
import { dayControl, longList, months, report, sumsTable } from "../../parts/report.js";

const FEW = 10;

/** @param {Visit} visit */
export default function vat(visit) {
  const [from, to] = months(1).map((value) => dayControl(value));
  const choose = (/** @type {string[]} */ days) => {
    [from.value, to.value] = days;
    to.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const month = new Date().getMonth();
  const periods = Object.entries({
    "This month": months(0),
    "Last month": months(1),
    "Last quarter": months((month % 3) + 3, 3),
    "Last year": months(month + 12, 12),
  }).map(([text, days]) => button(text, () => choose(days), { look: "chip" }));
  return report(
    visit,
    [
      ["from", "From", from],
      ["to", "To", to],
    ],
    shown,
    h("div.row", periods),
  );
}

/** @param {Record<string, string>} period */
async function shown(period) {
  const found = await ask("GET /records/totals", { query: { ...period, by: "tax_rate" } });
  const rates = /** @type {Api<"RateTotal">[]} */ (found.items);
  const missing = (found.unsplit?.length ?? 0) + (found.drafts?.length ?? 0);
  const columns = ["Rate", "Net", "VAT", "Invoices", "VAT still to review"];
  return [
    missing > 0 &&
      notice("warn", "The sums are not whole", `They lack ${count(missing, "invoice")}, named below.`),
    card(
      "VAT by rate",
      link("The period's invoices", invoicesHref(period)),
      h("p.about", "As the invoices print it, by their date, less credit notes. It is no tax return."),
      rates.length
        ? sumsTable("VAT by rate", columns, rates.map(rateRow))
        : empty("zoom", "None here", "No invoice of this period states its VAT by rate."),
    ),
    named(
      "Not split by rate",
      "These are in no sum. Correct their tax lines, or add by hand those that are scheduled or paid.",
      found.unsplit,
    ),
    named("Not read for sure", "These are in no sum until they are reviewed.", found.drafts),
    named("To check", "These count as printed, though their VAT may be another.", found.to_check),
  ];
}

/** @param {Api<"RateTotal">} rate */
const rateRow = ({ tax_rate, currency, base, tax, count: invoices, held }) => [
  `${spell(tax_rate)}% · ${currency}`,
  money(base, currency),
  money(tax, currency),
  invoices.toLocaleString("en"),
  roughly(held) ? money(held, currency) : "–",
];

/** @param {string} title @param {string} about @param {Api<"NamedRecord">[] | null} [records] */
const named = (title, about, records) =>
  records?.length ? card(title, null, h("p.about", about), longList(records, namedRow, FEW)) : null;

/** @param {Api<"NamedRecord">} each */
const namedRow = (each) =>
  item(
    briefLink({ ...each, id: each.record_id }),
    [
      dotted(day(each.date), each.tax != null && `VAT ${money(each.tax, each.currency)}`),
      h("p.reason", forPeople(each.reason)),
    ],
    h("strong.number", money(each.total, each.currency)),
  );
