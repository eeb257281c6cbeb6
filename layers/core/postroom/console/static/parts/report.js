// @ts-check
// What the Books screens are made of: figures that follow a few controls, tables of sums, and long lists.

import { fill, h } from "../lib/dom.js";
import { forPeople } from "../lib/messages.js";
import { button, loading, notice } from "./basics.js";
import { field, input } from "./forms.js";

const TYPING_MS = 400;
const ROWS_AT_A_TIME = 50;

/** @typedef {[name: string, label: string, control: HTMLInputElement]} Control */

/**
 * `draw` is given the controls' values, which the address keeps. Working them out reads every record, so
 * nothing polls: it is done again when a control or something else has changed.
 * @param {Visit} visit
 * @param {Control[]} controls
 * @param {(values: Record<string, string>) => Promise<unknown>} draw
 * @param {...unknown} beside the controls
 */
export function report({ query, signal }, controls, draw, ...beside) {
  const view = h("div.stack.report");
  let [looks, timer] = [0, 0];
  const read = () => Object.fromEntries(controls.map(([name, , control]) => [name, control.value.trim()]));

  async function look() {
    if (signal.aborted) return;
    const mine = ++looks;
    const values = read();
    view.ariaBusy = "true";
    const content = await (faultOf(controls, values) ?? draw(values).catch(failed));
    if (mine === looks) fill(view, content).ariaBusy = null;
  }

  /** @param {Error} error */
  const failed = (error) =>
    notice("bad", "This could not be worked out", forPeople(error.message), button("Try again", look));

  // At once, so that no figure ever stands under a day that it is not of.
  function oninput() {
    const address = new URLSearchParams({ ...Object.fromEntries(query), ...read() });
    history.replaceState(history.state, "", `${location.hash.split("?")[0]}?${address}`);
    looks++;
    fill(view, loading());
    clearTimeout(timer);
    timer = setTimeout(look, TYPING_MS);
  }

  const fields = controls.map(([name, label, control]) => {
    if (query.has(name)) control.value = query.get(name) ?? "";
    return field(label, control);
  });
  addEventListener("changed", look, { signal });
  fill(view, loading());
  look();
  return [h("div.card.padded.row.choices", { oninput }, fields, beside), view];
}

/** @param {Control[]} controls @param {Record<string, string>} values */
function faultOf(controls, { from, to }) {
  const [, label] = controls.find(([, , control]) => !control.validity.valid) ?? [];
  if (label) return h("p.form-fault", `“${label}” needs another look.`);
  return from && to && from > to ? h("p.form-fault", "The period ends before it begins.") : null;
}

/** @param {string} value */
export const dayControl = (value, required = false) =>
  input({ type: "date", value, required, min: "1970-01-01", max: "9998-12-31" });

/** The first and last day of some months, the first of which is `back` months ago. @param {number} back */
export function months(back, length = 1) {
  const [year, first] = [new Date().getFullYear(), new Date().getMonth() - back];
  return [new Date(year, first, 1), new Date(year, first + length, 0)].map((each) =>
    each.toLocaleDateString("sv"),
  );
}

/**
 * Draws the first items into `parent`, and gives the control that draws more.
 * @template T
 * @param {HTMLElement} parent @param {T[]} items @param {(item: T) => Node} draw
 */
function inPortions(parent, items, draw, first = ROWS_AT_A_TIME) {
  const shown = h("span.muted", { role: "status" });
  const node = h(
    "div.pager",
    shown,
    button("Show more", () => more(ROWS_AT_A_TIME * 4)),
  );

  /** @param {number} many */
  function more(many) {
    const start = parent.childElementCount;
    parent.append(...items.slice(start, start + many).map(draw));
    fill(shown, `${parent.childElementCount.toLocaleString("en")} of ${items.length.toLocaleString("en")}`);
    node.hidden = parent.childElementCount === items.length;
  }

  more(first);
  return node;
}

/** @template T @param {T[]} items @param {(item: T) => Node} draw @param {number} [first] */
export function longList(items, draw, first) {
  const list = h("ul.list");
  return [list, inPortions(list, items, draw, first)];
}

/** Each row is a name and its figures. @param {string} label @param {string[]} columns @param {unknown[][]} rows */
export function sumsTable(label, columns, rows, first = ROWS_AT_A_TIME) {
  const row = (/** @type {unknown[]} */ [name, ...figures]) =>
    h(
      "tr",
      h("th", { scope: "row" }, name),
      figures.map((figure) => h("td", figure)),
    );
  const body = h("tbody");
  const head = h(
    "thead",
    h(
      "tr",
      columns.map((name) => h("th", { scope: "col" }, name)),
    ),
  );
  return [
    h("div.sideways", { tabindex: 0, role: "group", "aria-label": label }, h("table.amounts", head, body)),
    inPortions(body, rows, row, first),
  ];
}
