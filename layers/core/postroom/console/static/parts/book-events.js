// @ts-check
// What happens in the books, worded for an invoice's history and for the audit log.

import { day } from "../lib/locale.js";
import { count } from "../lib/words.js";
import { codingText } from "./coding.js";
import { FORMATS } from "./handovers.js";
import { countsText } from "./statement-import.js";

/** @type {Record<string, string>} */
const PAID = { statement: "Paid, as a statement shows", admin: "Marked as paid", set_off: "Set off" };

/** A line's id begins with its day. @param {string} id */
const lineOf = (id) => `of ${day(id.slice(0, 10))}`;

/** Each gives a title, and then its details. @type {Record<string, (detail: any, subject: string) => any[]>} */
const EVENTS = {
  "record.paid": (detail) => [PAID[detail.source], `paid on ${day(detail.day)}`],
  "record.unpaid": (detail) => ["No longer marked as paid", `was paid on ${day(detail.day)}`],
  "record.returned": (detail) => ["Payment came back", `came back on ${day(detail.day)}`],
  "record.paid_in_part": (detail) => ["Paid in part", `by a line ${lineOf(detail.line_id)}`],
  "record.unpaid_in_part": (detail) => ["Part payment undone", `by a line ${lineOf(detail.line_id)}`],
  "record.coded": ({ coding, before }) => [
    coding ? "Coded" : "Coding removed",
    coding && codingText(coding),
    before && `before: ${codingText(before)}`,
  ],
  "statement.imported": (detail) => ["Statement imported", detail.name, countsText(detail)],
  "bank_line.matched": ({ record_ids, in_full, in_part }, id) => [
    `Bank line ${lineOf(id)} matched`,
    `with ${count(record_ids.length, "invoice")}`,
    in_full && "in full, though the amounts differ",
    in_part && "as a part payment",
  ],
  "bank_line.ignored": (_, id) => [`Bank line ${lineOf(id)} ignored`],
  "bank_line.reopened": (_, id) => [`Bank line ${lineOf(id)} reopened`],
  "handover.made": ({ format, records }, id) => [
    `Hand-over ${id} made`,
    `${count(records, "invoice")} for ${FORMATS.get(format)}`,
  ],
  "handover.taken_back": ({ format }, id) => [`Hand-over ${id} taken back`, `for ${FORMATS.get(format)}`],
  "vendor.numbered": ({ before, after }) => [
    "Vendor's number changed",
    `${before || "none"} → ${after || "none"}`,
  ],
};

/** Undefined for any other action. @param {string} action @param {object} detail */
export const bookEvent = (action, detail, subject = "") => EVENTS[action]?.(detail, subject);
