// @ts-check
// The columns of a table of records: those of invoices, of one other kind, or of several.

import { h } from "../lib/dom.js";
import { isNumber, own, spell } from "../lib/json.js";
import { day, figure, money, today } from "../lib/locale.js";
import { labelOf } from "../lib/words.js";
import { amountOf, partyOf, textOf } from "./records.js";

/**
 * The first column names the record and leads to it. `look` is the class of its cells.
 * @typedef {{ title: string, look: string, sort?: string, show: (record: Invoice) => unknown }} Column
 * @typedef {Api<"KindField">} KindField
 */

const MOST_COLUMNS = 6;
const LOOKS = new Map([
  ["number", "total"],
  ["amount", "total"],
  ["date", "date"],
]);

/** @type {Record<string, Column>} */
const BY_ROLE = {
  party: { title: "Party", look: "party", sort: "party", show: partyOf },
  number: { title: "Number", look: "reference", sort: "number", show: (record) => record.number },
  date: { title: "Date", look: "date", sort: "date", show: (record) => day(record.date) },
  amount: { title: "Amount", look: "total", sort: "amount", show: amountOf },
};
/** A record with no date of its own is listed by its arrival. @type {Column} */
const RECEIVED = {
  title: "Received",
  look: "date",
  sort: "date",
  show: (record) => day(record.created_at.slice(0, 10)),
};

/** @type {Column[]} */
export const INVOICE_COLUMNS = [
  { ...BY_ROLE.party, title: "Vendor" },
  BY_ROLE.number,
  BY_ROLE.date,
  { title: "Due", look: "date.labelled", sort: "due_date", show: dueDate },
  { ...BY_ROLE.amount, show: countedAmount },
];

/** @type {Column[]} */
export const MIXED_COLUMNS = [
  BY_ROLE.party,
  { title: "Kind", look: "reference", show: (record) => labelOf(record.kind) },
  BY_ROLE.number,
  BY_ROLE.date,
  BY_ROLE.amount,
];

/** Its party, number, date and amount, and then the first of its other fields. @param {Api<"Kind">} kind */
export function listedFields({ roles, fields }) {
  const named = Object.keys(BY_ROLE).flatMap((role) => fields.filter(({ name }) => name === roles[role]));
  const others = fields.filter(
    ({ name, type }) => !Object.values(roles).includes(name) && type !== "list" && type !== "other",
  );
  return [...named, ...others].slice(0, roles.date ? MOST_COLUMNS : MOST_COLUMNS - 1);
}

/** @param {Api<"Kind">} kind @returns {Column[]} */
export function columnsOf(kind) {
  const columns = listedFields(kind).map((field) => {
    const role = Object.keys(BY_ROLE).find((each) => kind.roles[each] === field.name);
    return role ? { ...BY_ROLE[role], title: field.title } : columnOf(field);
  });
  return kind.roles.date ? columns : [...columns, RECEIVED];
}

/** @param {KindField} field @returns {Column} */
const columnOf = ({ name, title, type }) => ({
  title,
  look: `${LOOKS.get(type) ?? "prose"}.labelled`,
  sort: `field.${name}`,
  show(record) {
    const value = own(record.fields, name) ?? "";
    if (typeof value === "boolean") return value ? "Yes" : "No";
    if (type === "amount") return money(value, record.currency);
    if (isNumber(value)) return figure(value);
    if (type === "date") return day(value);
    return value !== "" && h("span", { title: spell(value) }, spell(value));
  },
});

/** @param {Invoice} record */
function dueDate(record) {
  const due = textOf(record, "due_date");
  const open =
    !["scheduled", "paid", "dismissed"].includes(record.status) &&
    (record.fields.payment_status ?? "due") === "due";
  const late = open && due !== "" && due < today();
  return late ? h("span.late", { title: "Overdue" }, day(due), h("span.unseen", ", overdue")) : day(due);
}

/** @param {Invoice} record */
function countedAmount(record) {
  return record.counts
    ? amountOf(record)
    : h("span.muted", { title: "Not counted in totals" }, amountOf(record));
}
