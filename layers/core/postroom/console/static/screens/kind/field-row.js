// @ts-check
// The controls of one field of a kind, or of one column of its table.

import { fill, h } from "../../lib/dom.js";
import { button, iconButton } from "../../parts/basics.js";
import { field, input, select } from "../../parts/forms.js";
import { TYPES } from "./summary.js";

/**
 * A field as it is saved or, with no `name`, as it is suggested. `value` is what the sample prints.
 * @typedef {Partial<Omit<Api<"KindField">, "columns">> & { value?: string, columns?: Start[] }} Start
 * @typedef {Omit<Api<"KindColumn">, "fixed"> & { columns?: Draft[] }} Draft
 */

const WRITTEN_BY_HAND = "It was written by hand in a way that cannot be edited here, and stays as it is.";

/** Rows that can be added and removed. @param {Start[]} saved @param {"field" | "column"} noun */
export function fieldRows(saved, noun) {
  /** @type {ReturnType<typeof fieldRow>[]} */
  const rows = [];
  const node = h(`div.kind-${noun}s`);
  const announce = () => node.dispatchEvent(new Event("input", { bubbles: true }));
  const addBlank = button(`Add a ${noun}`, () => add({}).focus(), { symbol: "plus", look: "small" });

  /** @param {Start} start */
  function add(start) {
    const row = fieldRow(start, noun, () => {
      const at = rows.indexOf(row);
      rows.splice(at, 1);
      row.node.remove();
      (rows[at]?.node.querySelector("button") ?? addBlank).focus();
      announce();
    });
    rows.push(row);
    node.append(row.node);
    announce();
    return row;
  }

  /** A new field's key comes from its name, and stays once it is saved. @returns {Draft[]} */
  function read() {
    const drafts = rows.map((row) => row.read());
    for (const draft of drafts.filter(({ name }) => !name)) {
      // The key of a removed field is used again only for the same type, which its records' values have.
      const others = [
        ...drafts,
        ...saved.filter((each) => each.type !== draft.type || each.fixed !== "nothing"),
      ];
      draft.name = freeKey(draft.title, others);
    }
    return drafts;
  }

  saved.forEach(add);
  return { node, rows, add, addBlank, read };
}

/** @param {string} title @param {Start[]} others */
function freeKey(title, others) {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["field"];
  const stem = words
    .join("_")
    .replace(/^\p{N}/u, "field_$&")
    .slice(0, 60);
  for (let number = 1; ; number++) {
    const key = number > 1 ? `${stem}_${number}` : stem;
    if (!others.some(({ name }) => name === key)) return key;
  }
}

/**
 * @param {Start} start @param {"field" | "column"} noun @param {() => void} remove
 * @returns {{ node: HTMLElement, read: () => Draft, value?: string, focus: () => void }}
 */
function fieldRow(start, noun, remove) {
  const { name = "", type = "text", labels = null, fixed = "nothing" } = start;
  const title = input({ value: start.title ?? "", required: true, maxlength: 200 });
  const offered = Object.entries(TYPES).filter(
    ([each]) => each === type || (each !== "other" && (each !== "list" || (noun === "field" && !name))),
  );
  const types = select(offered, type, { disabled: fixed !== "nothing" });
  // An empty list says that the value stands alone, as a letterhead's name does.
  const [listed, blank] = [labels?.join("; ") ?? "", labels?.length === 0 ? labels : null];
  const printed = input({ value: listed, placeholder: blank ? "It has none" : "The same as its name" });
  const required = input({ type: "checkbox", checked: start.required });
  const columns =
    noun === "field" && (!name || Boolean(start.columns?.length)) && fieldRows(start.columns ?? [], "column");
  const table = columns && h("div.kind-table", columns.node, columns.addBlank);
  const [bin, labelled] = [iconButton("Remove", "trash", remove), field("Label", printed)];
  const controls = [
    h("div.kind-controls", field("Name", title), field("Type", types), bin),
    h("div.kind-label", labelled, field("Required", required)),
    start.value && h("p.hint.kind-value", `On the sample: ${start.value}`),
    table,
  ];
  const node = h("div.kind-field", { role: "group" });
  fill(node, fixed === "all" ? [h("div.name", start.title), h("p.hint", WRITTEN_BY_HAND)] : controls);

  function show() {
    node.ariaLabel = title.value.trim() || `New ${noun}`;
    bin.ariaLabel = bin.title = `Remove ${node.ariaLabel}`;
    labelled.hidden = types.value === "list";
    if (!table) return;
    table.hidden = types.value !== "list";
    // What is hidden must not stop the form.
    for (const each of table.querySelectorAll("input[maxlength]")) each.required = !table.hidden;
  }

  /** @returns {Draft} */
  const read = () => ({
    name,
    title: title.value.trim(),
    type: types.value,
    labels: printed.value === listed ? labels : (labelsIn(printed.value) ?? blank),
    required: required.checked,
    ...(columns && types.value === "list" && { columns: columns.read() }),
  });

  node.addEventListener("input", show);
  show();
  return { node, read, value: start.value, focus: () => title.focus() };
}

/** What stands between semicolons, trimmed; null if nothing does. @param {string} typed */
const labelsIn = (typed) => typed.match(/[^;\s](?:[^;]*[^;\s])?/g);
