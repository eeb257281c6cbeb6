// The control for one value of a JSON Schema. `read` gives the value, or undefined if it is left empty.

import { h } from "../lib/dom.js";
import { exact, isNumber, parse, spell } from "../lib/json.js";
import { digitsOf, wholeNumber } from "../lib/numbers.js";
import { typeOfValue } from "../lib/schema.js";
import { labelOf } from "../lib/words.js";
import { field, input, markFault, select } from "./forms.js";

export function valueField(label, schema, value, hint) {
  const [control, convert] = controlFor(schema, value);
  return checkedField(label, control, convert, hint);
}

/** What `convert` throws is shown under the control, and stops the form. */
export function checkedField(label, control, convert, hint) {
  const node = field(label, control, hint);
  function read() {
    try {
      return control.value.trim() ? convert(control.value) : undefined;
    } catch (error) {
      markFault(control, error.message);
      throw Object.assign(new Error(`${label} needs another look`), { control });
    }
  }
  control.addEventListener("input", () => markFault(control));
  return { node, control, read };
}

function controlFor(schema, value) {
  const type = schema.type ?? typeOfValue(value);
  const text = spell(value ?? "");
  if (schema.enum || type === "boolean")
    return choice(schema.enum ?? [true, false], value, "default" in schema);
  if (type === "number" || type === "integer") {
    // What was not typed here is JSON, in which 1.234 is no puzzle.
    const convert = (typed) => (typed === text && isNumber(value) ? value : typedNumber(typed, type));
    return [input({ value: text, class: "number" }), convert];
  }
  if ([type, typeOfValue(value)].some((each) => each === "object" || each === "array")) {
    const written = value == null ? "" : JSON.stringify(value, null, 2);
    return [h("textarea.code", { rows: 3, spellcheck: "false", value: written }), fromJson];
  }
  if (text.includes("\n")) return [h("textarea", { rows: 3, value: text }), (typed) => typed.trim()];
  if (schema.format === "date") {
    // A date control would silently drop a value that is no date.
    const picker = input({ type: "date", value: text });
    if (picker.value === text) return [picker, (typed) => typed];
  }
  return [input({ value: text }), (typed) => typed.trim()];
}

const typedNumber = (typed, type) =>
  type === "integer" && /^\s*\d{1,3}[.,]\d{3}\s*$/.test(typed) ? wholeNumber(typed) : exact(digitsOf(typed));

function choice(allowed, value, hasDefault) {
  const values = [...allowed];
  if (value != null && !values.some((each) => spell(each) === spell(value))) values.push(value);
  const wording = (each) =>
    typeof each === "boolean" ? (each ? "Yes" : "No") : labelOf(spell(each ?? "") || "none");
  const choices = values.map((each, at) => [String(at), wording(each)]);
  const at = values.findIndex((each) => value != null && spell(each) === spell(value));
  const blank = hasDefault && at >= 0 ? [] : [["", ""]];
  return [select([...blank, ...choices], at < 0 ? "" : String(at)), (index) => values[index]];
}

function fromJson(typed) {
  try {
    return parse(typed);
  } catch (error) {
    throw new Error(`This is not JSON: ${error.message}`);
  }
}

/** Reads named controls into an object, without those that are empty. */
export const readAll = (named) =>
  Object.fromEntries(
    named.map(([name, { read }]) => [name, read()]).filter(([, value]) => value !== undefined),
  );
