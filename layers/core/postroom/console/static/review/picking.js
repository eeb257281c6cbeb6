// @ts-check
// Filling a field with what a person points at on the page.

import { say } from "../lib/feedback.js";

/** @param {import("./controls.js").Leaf | undefined} leaf @param {Picked} picked @param {string} [currencyField] */
export function fillFrom(leaf, { quote, values }, currencyField) {
  if (!leaf?.control.isConnected) return say("Choose a field first, and then its words on the page");
  const { schema, steps } = leaf;
  const isFigure = schema.type === "number" || schema.type === "integer";
  const kind = isFigure
    ? "number"
    : schema.format === "date"
      ? "date"
      : steps.at(-1) === currencyField && "currency";
  // The number, date or currency there, if the field takes one; or else the words.
  const value = values.find((each) => each.kind === kind);
  leaf.put(value?.readings.length === 1 ? value.readings[0] : (value?.quote ?? quote));
  leaf.control.focus({ preventScroll: true });
}
