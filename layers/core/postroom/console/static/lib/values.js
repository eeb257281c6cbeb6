// @ts-check
// A record's fields as people write them: labels from its schema's titles, and values by what the schema says they are.

import { isNumber, own, spell } from "./json.js";
import { day, figure, money, percent, spacedIban } from "./locale.js";
import { resolve } from "./schema.js";
import { valueAt } from "./typing.js";
import { count, labelOf, when } from "./words.js";

const STEP = /\[(\d+)\]|\[("(?:[^"\\]|\\.)*")\]|([^.[]+)/g;
const IN_PERCENT = /per ?cent|%/i;

/** @typedef {{ json_schema?: Schema | null, roles?: Record<string, string> }} Described */

/** Of `$.line_items[0].amount`, with or without its `$.` @param {string} path @returns {Steps} */
export const stepsOf = (path) =>
  [...path.replace(/^\$(?=[.[]|$)/, "").matchAll(STEP)].map(([, row, quoted, name]) =>
    row ? Number(row) : (name ?? JSON.parse(quoted)),
  );

/** One of a list of choices. A code such as `EUR` or `A-1` stays as it is. @param {unknown} value */
export function choiceText(value) {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  const text = spell(value ?? "") || "none";
  return /^\p{Ll}[\p{Ll}\d_ ]*$/u.test(text) ? labelOf(text) : text;
}

/** @param {Described} record */
export function wordingOf({ json_schema, roles = {} }) {
  const top = resolve(json_schema, json_schema);

  /** @param {Steps} steps @returns {Schema} */
  function schemaAt(steps) {
    if (!steps.length) return top;
    const [holder, step] = [schemaAt(steps.slice(0, -1)), steps.at(-1)];
    return resolve(typeof step === "number" ? holder.items : own(holder.properties, step), json_schema);
  }

  /** @param {Steps} steps @returns {string} */
  function label(steps) {
    const step = steps.at(-1);
    return typeof step === "number" ? `row ${step + 1}` : schemaAt(steps).title || labelOf(step ?? "");
  }

  /** Such as "Line items, row 2, Amount". @param {Steps} steps */
  const name = (steps) => steps.map((_, at) => label(steps.slice(0, at + 1))).join(", ");

  /** `fields` are those around it, which hold its currency. @param {unknown} value @param {Steps} steps @param {Fields} fields @returns {string} */
  function text(value, steps, fields) {
    const schema = schemaAt(steps);
    if (value == null) return "";
    if (Array.isArray(value)) return count(value.length, "row");
    if (typeof value === "boolean" || (schema.enum && !isNumber(value))) return choiceText(value);
    if (isNumber(value)) return numberText(value, steps, fields);
    if (typeof value === "object")
      return Object.entries(value)
        .map(([member, each]) => `${label([...steps, member])} ${text(each, [...steps, member], fields)}`)
        .join(", ");
    if (schema.format === "iban") return spacedIban(value);
    if (schema.format === "date-time" && Date.parse(String(value))) return when(value);
    return schema.format === "date" || !schema.type ? day(value) : spell(value);
  }

  /** @param {unknown} value @param {Steps} steps @param {Fields} fields */
  function numberText(value, steps, fields) {
    const schema = schemaAt(steps);
    const isTheAmount = steps.length === 1 && steps[0] === roles.amount;
    const held = schema["x-money"] ?? (isTheAmount && roles.currency);
    const currency = held && (valueAt(fields, steps.with(-1, held)) ?? own(fields, held));
    if (held) return money(value, spell(currency ?? "").toUpperCase());
    if (schema.type !== "number") return spell(value); // a year or an id is not grouped
    const isShare = IN_PERCENT.test(`${steps.at(-1)} ${schema.title} ${schema.description}`);
    return isShare ? percent(value) : figure(value);
  }

  const declared = Object.keys(top.properties ?? {});
  const dates = declared.filter((each) => schemaAt([each]).format === "date");
  /** What matters most, in the order in which it is shown. */
  const leading = [...new Set([roles.party, roles.number, roles.date, ...dates, roles.amount, "amount_due"])];

  /** The leading names, and then the others as the schema has them. @param {string[]} names */
  const inOrder = (names) =>
    [...new Set([...leading, ...declared, ...names])].filter((each) => names.includes(each));

  return { label, name, text, leading, inOrder };
}

/** @typedef {ReturnType<typeof wordingOf>} Wording */
