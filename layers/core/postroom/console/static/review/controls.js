// @ts-check
// The controls for fields, made from their schema. Each writes to the draft as it is typed in.

import { fill, h } from "../lib/dom.js";
import { isNumber, isObject, own, spell } from "../lib/json.js";
import { day } from "../lib/locale.js";
import { resolve, typeOfValue } from "../lib/schema.js";
import { pathOf, putAt, same, valueAt, valueOfText } from "../lib/typing.js";
import { choiceText } from "../lib/values.js";
import { count } from "../lib/words.js";
import { button, iconButton } from "../parts/basics.js";
import { field, input, markFault, select } from "../parts/forms.js";

/** @typedef {{ control: HTMLInputElement, schema: Schema, steps: Steps, put: (value: unknown) => void }} Leaf */

// A schema may refer to itself. Below this, only what has a value is drawn out.
const DEEPEST_EMPTY = 3;
const FITS_IN_HALF = 20;
const MOST_ROWS_UNFOLDED = 25;

/** @param {Schema} root @param {Fields} work @param {import("../lib/values.js").Wording} wording */
export function controls(root, work, wording) {
  /** By path. @type {Map<string, Leaf>} */
  const leaves = new Map();

  /** @param {Schema} given @param {Steps} steps @returns {HTMLElement} */
  function part(given, steps) {
    const value = valueAt(work, steps);
    const schema = resolve(given, root, value);
    const type = schema.type ?? typeOfValue(value);
    const label = typeof steps.at(-1) === "string" ? wording.label(steps) : (schema.title ?? "Value");
    const fits = value == null ? steps.length <= DEEPEST_EMPTY : typeOfValue(value) === type;
    if (type === "array" && fits) return rows(schema, steps, label);
    if (type !== "object" || !fits || !(schema.properties || value))
      return leaf({ ...schema, type }, steps, label);
    const names = Object.keys({ ...schema.properties, ...(isObject(value) && value) });
    const members = names.map((name) => part(own(schema.properties, name), [...steps, name]));
    return typeof steps.at(-1) === "number"
      ? h("div.cells", members)
      : h("fieldset", h("legend", label), h("div.columns", members));
  }

  /** @param {Schema} schema @param {Steps} steps @param {string} label */
  function rows(schema, steps, label) {
    const [list, summary] = [h("div.rows"), h("summary")];
    /** @returns {unknown[]} */
    const values = () => valueAt(work, steps) ?? [];
    /** @param {unknown[]} others */
    function replace(others) {
      putAt(work, steps, others);
      draw();
      list.dispatchEvent(new Event("input", { bubbles: true }));
    }
    function add() {
      replace([...values(), null]);
      list.lastChild.querySelector("input, select, textarea")?.focus();
    }
    const more = button("Add a row", add, { symbol: "plus", look: "small" });
    function draw() {
      const row = (/** @type {unknown} */ _, /** @type {number} */ at) => {
        const drop = () => {
          replace(values().toSpliced(at, 1));
          more.focus();
        };
        return h(
          "div.line",
          part(schema.items, [...steps, at]),
          iconButton(`Remove row ${at + 1} of ${label}`, "trash", drop),
        );
      };
      fill(summary, label, h("span.muted", ` · ${count(values().length, "row")}`));
      fill(list, values().map(row));
    }
    draw();
    return h(
      "details.listed",
      { open: values().length > 0 && values().length <= MOST_ROWS_UNFOLDED },
      summary,
      list,
      more,
    );
  }

  /** @param {Schema} schema @param {Steps} steps @param {string} label */
  function leaf(schema, steps, label) {
    const first = valueAt(work, steps);
    /** @type {unknown[] | undefined} */
    const allowed = schema.enum ?? (schema.type === "boolean" ? [true, false] : undefined);
    const options =
      allowed && (first == null || allowed.some((each) => same(each, first)) ? allowed : [...allowed, first]);
    const control = options
      ? select([["", ""], ...options.map((each) => [spell(each), choiceText(each)])], "")
      : textControl(schema, first);
    const reading = h("span");
    const node = field(label, control, schema.format === "date" && reading);
    if (steps.length > 1) control.ariaLabel = wording.name(steps);
    node.classList.toggle("long", schema.format === "iban" || spell(first ?? "").length > FITS_IN_HALF);
    node.classList.toggle("figures", schema.type === "number" || schema.type === "integer");

    /** @param {unknown} value */
    function store(value) {
      putAt(work, steps, value ?? null);
      markFault(control);
      fill(reading, day(value, true) !== value && day(value, true));
    }
    /** Gives what is wrong with it, if anything. */
    function read() {
      try {
        store(
          options
            ? options.find((each) => spell(each) === control.value)
            : valueOfText(control.value, schema),
        );
      } catch (error) {
        store(control.value);
        return Object(error).message;
      }
    }
    /** @param {unknown} value */
    function put(value) {
      control.value = typed(value, schema);
      if (isNumber(value)) store(value);
      else markFault(control, read());
      node.dispatchEvent(new Event("input", { bubbles: true }));
    }

    control.value = typed(first, schema);
    fill(reading, day(first, true));
    control.addEventListener("input", read);
    // What is JSON already is no puzzle, though 1.234 would be if it were typed.
    control.addEventListener("change", () => isNumber(valueAt(work, steps)) || markFault(control, read()));
    leaves.set(pathOf(steps), { control, schema, steps, put });
    return node;
  }

  return { part, leaves };
}

/** Without the zeros that an e-invoice pads its numbers with. 1.2340 keeps its own. @param {unknown} value @param {Schema} schema */
function typed(value, schema) {
  const text = spell(value ?? "");
  if (!isNumber(value)) return text;
  const short = text.replace(/(\.\d\d)0+$/, "$1");
  return short === text || schema["x-money"] ? short : short.replace(/\.?0+$/, "");
}

/** @param {Schema} schema @param {unknown} value */
function textControl(schema, value) {
  const title = schema.description;
  if (schema.type === "number" || schema.type === "integer")
    return input({ title, class: "number", inputmode: "decimal" });
  const long = ["object", "array"].includes(schema.type) || spell(value ?? "").includes("\n");
  return long ? h("textarea", { title, rows: 2 }) : input({ title, spellcheck: "false" });
}
