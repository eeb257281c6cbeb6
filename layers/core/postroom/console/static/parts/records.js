// @ts-check
// What is shown of a record on more than one screen.

import { h } from "../lib/dom.js";
import { roughly, spell } from "../lib/json.js";
import { money, sumOf } from "../lib/locale.js";
import { forPeople } from "../lib/messages.js";
import { labelOf, nameOf } from "../lib/words.js";
import { badge, link } from "./basics.js";

// Their ids must fit in an address.
export const MOST_BY_ID = 200;

/** @type {Record<Invoice["status"], [text: string, tone: string, symbol: string]>} */
export const STATUSES = {
  needs_review: ["To review", "warn", "alert"],
  awaiting_approval: ["To approve", "busy", "clock"],
  ready: ["Ready", "good", "check"],
  scheduled: ["Scheduled", "quiet", "bank"],
  paid: ["Paid", "quiet", "check"],
  dismissed: ["Dismissed", "quiet", "minus"],
};
export const FLAGS = new Map([
  ["duplicate", "Possible copy"],
  ["bank_account_changed", "New account"],
  ["not_addressed_to_us", "Not addressed to us"],
  ["differs_from_page", "Differs from the page"],
  ["sums", "Does not add up"],
  ["refused", "Not sure"],
  ["unreadable", "Unreadable"],
  ["not_an_invoice", "Not an invoice"],
  ["boundary_in_doubt", "Several documents?"],
  ["attachment_unread", "Attachment not read"],
  ["readers_disagree", "Two readings"],
  ["left_out", "Detail left out"],
  ["settled", "Inferred"],
  ["ambiguous", "Day or month?"],
  ["earlier_balance", "Includes an earlier balance"],
  ["owes_less", "Less is owed"],
  ["payee", "Pay someone else?"],
  ["misprinted_reference", "Reference misprinted"],
  ["unknown_syntax", "Unknown kind of XML"],
  ["perhaps_paid", "Perhaps paid already"],
  ["outdated", "Newer version"],
  ["settled_before", "Perhaps paid already"],
  ["changed_after_payment", "Changed after payment"],
  ["returned", "Payment came back"],
  ["paid_twice", "Paid twice?"],
]);

/** @param {Invoice} record */
export const statusOfRecord = (record) => badge(...STATUSES[record.status]);

/** @param {InvoiceFlag} flag */
export const flagName = ({ code }) => FLAGS.get(code) ?? labelOf(code);

/** Each kind of flag that nobody has overruled, once. @param {Invoice} record */
export function flagLabels(record) {
  const open = new Map(record.flags.filter((flag) => !flag.accepted).map((flag) => [flag.code, flag]));
  return [...open.values()].map((flag) =>
    h(flag.holds ? "span.flag.holds" : "span.flag", { title: forPeople(flag.message) }, flagName(flag)),
  );
}

/** @param {Invoice} record @param {string} name @returns {string} */
export const textOf = (record, name) => spell(record.fields[name] ?? "");

/** @param {Invoice} record @returns {string} */
export const partyOf = (record) => record.party || nameOf(record.key);

/** @param {Invoice} record */
export const titleOf = (record) => [partyOf(record), record.number].filter(Boolean).join(" · ");

/** @param {Invoice} record */
export const amountOf = (record) => money(record.amount, record.currency);

/** What is owed today, if that is not the total. @param {Invoice} record */
export function owedOf(record) {
  const [owed, credited] = [record.owed, record.credited].map((each) => money(each, record.currency));
  if (!owed || record.paid || owed === amountOf(record)) return "";
  if (roughly(record.amount) < 0) return `${owed} left to set off`;
  const less = [
    roughly(record.credited) && `${credited} of credit notes`,
    roughly(record.paid_in_part) && `${money(record.paid_in_part, record.currency)} paid`,
  ].filter(Boolean);
  return `${owed} owed${less.length ? `, after ${less.join(" and ")}` : ""}`;
}

/** One sum for each currency, of those that the totals count. @param {Invoice[]} records */
export function totalsOf(records) {
  const counted = records.filter((record) => record.counts && record.lane === "main");
  const sums = [...Map.groupBy(counted, (record) => record.currency)]
    .map(([currency, some]) => money(sumOf(some.map((record) => record.amount)), currency))
    .join(" + ");
  const others = records.length - counted.length;
  return sums ? `${sums}${others ? ` (${others} not counted)` : ""}` : "not counted in totals";
}

/** A record's id is its document's, a dash and its lane. @param {{ id: string }} record */
export function recordHref({ id }) {
  const [document, lane] = id.split(/-(.*)/s);
  return `#/documents/${document}${lane && lane !== "main" ? `?${new URLSearchParams({ lane })}` : ""}`;
}

/** @param {Invoice} record */
export const recordLink = (record, text = titleOf(record)) => link(text, recordHref(record));

/** @typedef {{ id: string, key: string, vendor: string, number: string }} Brief */

/** @param {Brief} brief */
export const briefTitle = ({ key, vendor, number }) =>
  [vendor || nameOf(key), number].filter(Boolean).join(" · ");

/** @param {Brief} brief */
export const briefLink = (brief) => link(briefTitle(brief), recordHref(brief));

/** The path says whether a list is of what is payable. @param {string} path */
const listHref = (path) => (/** @type {Record<string, unknown>} */ filters) => {
  const given = Object.entries(filters).flatMap(([name, value]) =>
    value && name !== "payable" ? [[name, String(value)]] : [],
  );
  return `${path}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
};

export const invoicesHref = listHref("#/invoices");

export const recordsHref = listHref("#/records");
