// @ts-check
// Which fields ask for a person's attention, why, and what else each might be.

import { own, pathTo } from "../lib/json.js";
import { aboutField } from "../lib/messages.js";
import { resolve } from "../lib/schema.js";
import { same } from "../lib/typing.js";

/** @typedef {{ name: string, reasons: string[], choices: Place[], settled: boolean }} Doubt */

// Overruling one of these takes a question of its own, however the fields were edited.
export const GRAVE = new Map([
  ["duplicate", "It is not a copy"],
  ["bank_account_changed", "I have asked the vendor"],
  ["settled_before", "It is still to be paid"],
  ["not_addressed_to_us", "It is ours to pay"],
]);

/** @param {InvoiceDetail} record @param {InvoiceFlag} flag */
export const isAboutAField = ({ json_schema }, { field, holds, code }) =>
  holds && !GRAVE.has(code) && own(resolve(json_schema, json_schema).properties, field) !== undefined;

/** In the schema's order. @param {import("./draft.js").Draft} draft @returns {Doubt[]} */
export function doubtsOf({ record, work, clashes }) {
  const schema = resolve(record.json_schema, record.json_schema);
  return Object.keys(schema.properties ?? {}).flatMap((name) => {
    const flags = record.flags.filter((flag) => flag.field === name && isAboutAField(record, flag));
    const reasons = flags.map((flag) => aboutField(flag.message, name));
    const value = own(record.fields, name);
    if (!reasons.length && value == null && record.draft && schema.required.includes(name))
      reasons.push("This was not read.");
    if (clashes.includes(name)) reasons.push("You both changed this. Choose which is right.");
    /** @type {Place} */
    const place = record.evidence.find(({ path }) => path === pathTo("$", name)) ?? {};
    const mine = clashes.includes(name) ? [{ value: own(work, name) }] : [];
    const choices = [{ ...place, value }, ...mine, ...(place.runners_up ?? [])].filter(
      (choice, at, all) =>
        choice.value != null && all.findIndex((each) => same(each.value, choice.value)) === at,
    );
    const settled = !clashes.includes(name) && !same(value, own(work, name));
    return reasons.length ? [{ name, reasons, choices, settled }] : [];
  });
}
