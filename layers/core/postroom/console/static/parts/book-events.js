// @ts-check
// What happens in the books, worded for an invoice's history.

import { day } from "../lib/locale.js";
import { codingText } from "./coding.js";

/** @type {Record<string, string>} */
const PAID = { statement: "Paid, as a statement shows", admin: "Marked as paid", set_off: "Set off" };

/** A line's id begins with its day. @param {string} id */
const lineOf = (id) => `of ${day(id.slice(0, 10))}`;

/** Each gives a title, and then its details. @type {Record<string, (detail: any) => any[]>} */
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
};

/** Undefined for any other action. @param {string} action @param {object} detail */
export const bookEvent = (action, detail) => EVENTS[action]?.(detail);
