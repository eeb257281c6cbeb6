// @ts-check

import { may } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { roughly } from "../../lib/json.js";
import { day, money, today } from "../../lib/locale.js";
import { ask } from "../../lib/routes.js";
import { count, nameOf } from "../../lib/words.js";
import { badge, card, dotted, empty, item, link } from "../../parts/basics.js";
import { input, select } from "../../parts/forms.js";
import { STATUSES, briefLink } from "../../parts/records.js";
import { dayControl, longList, report, sumsTable } from "../../parts/report.js";

/** @typedef {Api<"OpenItem">} Item */

const FEW = 10;
/** @type {[keyof Api<"Aging">, string][]} */
const AGES = [
  ["owed", "Owed"],
  ["not_due", "Not due"],
  ["days_1_30", "1–30 days late"],
  ["days_31_60", "31–60"],
  ["days_61_90", "61–90"],
  ["over_90", "Over 90"],
  ["credits", "Unused credits"],
];
/** @type {[string, (item: Item) => boolean][]} */
const VIEWS = [
  ["All", () => true],
  ["Overdue", (each) => !isCredit(each) && each.days_overdue > 0],
  ["Due within seven days", (each) => each.due_soon],
  ["Discount about to lapse", (each) => each.lapsing],
  ["In a payment file", (each) => each.scheduled],
  ["Unused credit notes", (each) => isCredit(each)],
];

/** @param {Item} item */
const isCredit = ({ owed }) => roughly(owed) < 0;

/** @param {Visit} visit */
export default function openItems(visit) {
  const only = visit.query.get("vendor_id");
  const vendor = input({ placeholder: "Any part of a name", maxlength: 200 });
  /** @type {import("../../parts/report.js").Control[]} */
  const controls = [["as_of", "As of", dayControl(today(), true)]];
  if (!only) controls.push(["vendor", "Vendor", vendor]);
  const draw = async (/** @type {Record<string, string>} */ values) =>
    shown(await allOpen({ as_of: values.as_of, vendor: only ?? values.vendor }));
  const all = link("Show all vendors", "#/books/open");
  all.onclick = () => (all.href = `#/books/open?as_of=${controls[0][2].value}`);
  return report(visit, controls, draw, only && all);
}

/** @param {{ as_of: string, vendor: string }} query */
async function allOpen(query) {
  const found = await ask("GET /records/open", { query });
  for (let cursor = found.next; cursor;) {
    const page = await ask("GET /records/open", { query: { ...query, cursor } });
    [found.items, cursor] = [found.items.concat(page.items), page.next];
  }
  return found;
}

/** @param {Api<"OpenItems">} found */
function shown({ as_of, items, vendors, totals, drafts, draft_count }) {
  const vendorLink = (/** @type {Api<"Aging">} */ { vendor, vendor_id }) =>
    vendor_id
      ? link(vendor, `#/books/open?${new URLSearchParams({ as_of, vendor_id })}`)
      : vendor || "No vendor";
  const notCounted =
    draft_count > 0 &&
    card(
      "Not counted",
      may("files:write") && link("Review", "#/review"),
      h("p.about", `${count(draft_count, "document")} could not be read for sure, so more may be owed.`),
      longList(drafts, (each) => item(briefLink(each), dotted(nameOf(each.key), day(each.date))), 3),
    );
  if (!items.length)
    return [
      notCounted,
      h(
        "div.card",
        empty("check", "Nothing is open", `No invoice in this view was unpaid on ${day(as_of)}.`),
      ),
    ];
  return [
    h(
      "div.columns",
      figure("Owed", totals, "owed", `At the end of ${day(as_of)}`),
      figure("Due within seven days", totals, "due_soon"),
      figure("Discounts about to lapse", totals, "lapsing", "Within seven days"),
      figure("In payment files", totals, "scheduled", "Not yet seen as paid"),
    ),
    notCounted,
    agingCard("By age", "Currency", totals, (each) => each.currency),
    agingCard("By vendor", "Vendor", vendors, vendorLink),
    itemsCard(items),
  ];
}

/** @param {string} title @param {Api<"Aging">[]} totals @param {keyof Api<"Aging">} name @param {string} [about] */
function figure(title, totals, name, about) {
  const some = totals.filter((each) => roughly(each[name]));
  const sums = (some.length ? some : totals.slice(0, 1)).map((each) =>
    h("strong.number", money(each[name], each.currency)),
  );
  return h("section.card.figure", { "aria-label": title }, h("h2", title), sums, h("span.muted", about));
}

/** @param {string} title @param {string} first @param {Api<"Aging">[]} sums @param {(each: Api<"Aging">) => unknown} named */
function agingCard(title, first, sums, named) {
  const rows = sums.map((each) => [
    named(each),
    ...AGES.map(([name]) =>
      name === "owed" || roughly(each[name]) ? money(each[name], each.currency) : "–",
    ),
  ]);
  return card(title, null, sumsTable(title, [first, ...AGES.map(([, text]) => text)], rows, FEW));
}

/** @param {Item[]} items */
function itemsCard(items) {
  const views = VIEWS.map(([, fits]) => items.filter(fits));
  const choices = VIEWS.map(([text], at) => [at, `${text} (${views[at].length.toLocaleString("en")})`]);
  const list = h("div");
  const show = () => {
    const some = views[view.value];
    fill(list, some.length ? longList(some, row) : h("p.padded.muted", "None."));
  };
  const view = select(choices, "0", { "aria-label": "Show", onchange: show });
  show();
  return card("Items", view, list);
}

/** @param {Item} each */
function row(each) {
  const { currency, days_overdue, discount_until, status } = each;
  const about = dotted(
    day(each.date),
    isCredit(each) ? "unused credit note" : each.due_date && `due ${day(each.due_date)}`,
    !isCredit(each) && days_overdue > 0 && h("span.late", `${count(days_overdue, "day")} overdue`),
    roughly(each.discount) &&
      `after ${money(each.discount, currency)} discount${discount_until ? `, until ${day(discount_until)}` : ""}`,
    each.direct_debit && "direct debit",
  );
  return item(
    briefLink(each),
    about,
    each.lapsing && badge("Discount lapses", "warn", "clock"),
    each.scheduled && badge(...STATUSES.scheduled),
    status === "paid" && badge("Paid since"),
    (status === "needs_review" || status === "awaiting_approval") && badge(...STATUSES[status]),
    h("strong.number", money(each.owed, currency)),
  );
}
