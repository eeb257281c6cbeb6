// A form for a document's fields, made from their schema, with each problem marked on its field.

import { h } from "../lib/dom.js";
import { sentence } from "../lib/feedback.js";
import { isObject, own, pathTo } from "../lib/json.js";
import { resolve, typeOfValue } from "../lib/schema.js";
import { fieldName, labelOf, plainly } from "../lib/words.js";
import { button, iconButton } from "./basics.js";
import { readAll, valueField } from "./controls.js";
import { markFault } from "./forms.js";

// A schema may refer to itself. Below this, only what has a value is drawn out.
const DEEPEST_EMPTY = 3;

export const problemText = ({ path, message }) => sentence(plainly(path ? `${path}: ${message}` : message));

/** To stand under the field, which needs no naming there. */
const faultText = ({ message }) =>
  sentence(
    plainly(message)
      .replace(/^is /, "this is ")
      .replace(/^missing/, "this is missing"),
  );

/** `untouched` lists the marked fields that still hold the value that was refused. */
export function fieldsForm(root, data, problems) {
  const marked = [];
  const faultsAt = (path) =>
    problems
      .filter((problem) => problem.path === path)
      .map(faultText)
      .join(" ");

  function part(given, value, path, label, { required = false, depth = 0 }) {
    const schema = resolve(given, root, value);
    const type = schema.type ?? typeOfValue(value);
    const fits = value == null ? depth <= DEEPEST_EMPTY : typeOfValue(value) === type;
    if (type === "object" && fits && (schema.properties || value))
      return group(schema, value, path, label, required, depth);
    if (type === "array" && fits) return rows(schema, value, path, label, required, depth);
    const made = valueField(schema.title ?? label, schema, value);
    const first = made.control.value;
    made.node.classList.toggle("required", required);
    Object.assign(made.control, { required, title: schema.description ?? "" });
    if (faultsAt(path)) {
      markFault(made.control, faultsAt(path));
      made.node.classList.add("marked");
      marked.push({ path, control: made.control, first });
    }
    return made;
  }

  function group(schema, value, path, label, required, depth) {
    const names = new Set([
      ...Object.keys(schema.properties ?? {}),
      ...Object.keys(isObject(value) ? value : {}),
    ]);
    const members = [...names].map((name) => {
      const place = {
        required: schema.required.includes(name) && (required || value != null),
        depth: depth + 1,
      };
      return [
        name,
        part(own(schema.properties, name), own(value, name), pathTo(path, name), labelOf(name), place),
      ];
    });
    const read = () => {
      const object = readAll(members);
      return required || Object.keys(object).length ? object : undefined;
    };
    const controls = h(
      "div.columns",
      members.map(([, member]) => member.node),
    );
    return { node: depth ? fieldset(label, faultsAt(path), controls) : controls, read };
  }

  function rows(schema, values, path, label, required, depth) {
    const [list, parts] = [h("div.stack"), new Set()];
    let added = 0;
    const more = button("Add a row", () => add().querySelector("input, select, textarea")?.focus(), {
      symbol: "plus",
      look: "small",
    });
    function add(value) {
      const number = ++added;
      const row = part(schema.items, value, pathTo(path, number - 1), `Row ${number}`, { depth: depth + 1 });
      const drop = iconButton(`Remove row ${number}`, "trash", () => {
        parts.delete(row);
        node.remove();
        list.dispatchEvent(new Event("input", { bubbles: true }));
        more.focus();
      });
      const node = h("div.entry", row.node, drop);
      parts.add(row);
      return list.appendChild(node);
    }
    for (const value of values ?? []) add(value);
    const read = () => {
      const kept = [...parts].map((row) => row.read()).filter((value) => value !== undefined);
      return kept.length || required ? kept : undefined;
    };
    return { node: fieldset(label, faultsAt(path), list, more), read };
  }

  const { node, read } = part(root, data, "$", "Fields", { required: true });
  const untouched = () =>
    marked
      .filter(({ control, first }) => control.isConnected && first && control.value === first)
      .map(({ path }) => fieldName(path));
  const controlAt = (path) => marked.find((each) => each.path === path)?.control;
  return { node, read, untouched, controlAt };
}

const fieldset = (label, fault, ...content) =>
  h("fieldset", h("legend", label), h("p.fault", fault), content);
