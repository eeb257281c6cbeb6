// @ts-check
// The details that were left out for being doubtful, each with a button that puts it into the draft.

import { h } from "../lib/dom.js";
import { copyOf, putAt, valueAt } from "../lib/typing.js";
import { stepsOf, wordingOf } from "../lib/values.js";
import { button } from "../parts/basics.js";
import { valueView } from "../parts/fields.js";

/** Those for which the fields have a place, and no value. @param {InvoiceDetail} record @param {Fields} fields */
const openSuggestions = ({ suggestions }, fields) =>
  Object.entries(suggestions)
    .map(([path, value]) => ({ steps: stepsOf(path), value }))
    .filter(({ steps }) => valueAt(fields, steps.slice(0, -1)) && isBlank(valueAt(fields, steps)));

/** @param {any} value */
const isBlank = (value) => value == null || value.length === 0;

/** @param {InvoiceDetail} record @param {Steps} steps @param {unknown[]} rows @param {unknown} [action] */
const rowsOffered = (record, steps, rows, action) =>
  h(
    "div.fields.offered",
    h("div.row", h("h3.grow", `${wordingOf(record).name(steps)}: read, but left out`), action),
    valueView(rows, steps, record),
  );

/** To read. @param {InvoiceDetail} record */
export const leftOutRows = (record) =>
  openSuggestions(record, record.fields).map(
    ({ steps, value }) => Array.isArray(value) && rowsOffered(record, steps, value),
  );

/** Each with the name of its field. @param {import("./draft.js").Draft} draft @param {() => void} taken */
export function suggestionsFor({ record, work }, taken) {
  const wording = wordingOf(record);
  return openSuggestions(record, work).map(({ steps, value }) => {
    const take = () => {
      putAt(work, steps, copyOf(value));
      taken();
    };
    const chip = (/** @type {string} */ what) => button(`Use ${what}`, take, { look: "chip" });
    const node = Array.isArray(value)
      ? rowsOffered(record, steps, value, chip("the suggested rows"))
      : h("div.row", `${wording.name(steps)}:`, chip(`“${wording.text(value, steps, work)}”`));
    return { name: steps[0], node };
  });
}

/** With what was left out of the fields that hold the record, so that the sum which fails is seen to. @param {InvoiceDetail} record @param {Fields} fields */
export function withDoubted(record, fields) {
  const whole = copyOf(fields);
  for (const { steps, value } of openSuggestions(record, fields))
    if (record.flags.some(({ holds, field }) => holds && field === steps[0])) putAt(whole, steps, value);
  return whole;
}
