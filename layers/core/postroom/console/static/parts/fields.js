// Extracted data, to read. Choosing a value shows where it was found.

import { h } from "../lib/dom.js";
import { isNumber, isObject, own, spell } from "../lib/json.js";
import { pathOf } from "../lib/typing.js";
import { wordingOf } from "../lib/values.js";

const isPlain = (value) => !isObject(value) && !Array.isArray(value);
const isTable = (value) =>
  Array.isArray(value) &&
  value.length > 0 &&
  value.every((row) => isObject(row) && Object.values(row).every(isPlain));

/** A table is one stop for the Tab key, however long it is. The arrow keys move within it. */
function moveInTable(event) {
  const cell = event.target.closest("td");
  const across = (row) => row?.cells[cell.cellIndex];
  const moves = {
    ArrowLeft: () => cell.previousSibling,
    ArrowRight: () => cell.nextSibling,
    ArrowUp: () => across(cell.parentNode.previousSibling),
    ArrowDown: () => across(cell.parentNode.nextSibling),
  };
  const value =
    moves[event.key] && (cell ? moves[event.key]() : event.currentTarget)?.querySelector("button");
  if (!value) return;
  event.preventDefault();
  value.focus();
}

/** What matters most comes first, and lists last. `described` has the `json_schema` and `roles` of the data. */
export function fieldsView(data, evidence, onChoose, described = {}) {
  const wording = wordingOf(described);
  const { pairs } = drawer(data, wording, evidence, onChoose);
  const { leading = [], plain = [], nested = [] } = Object.groupBy(wording.inOrder(Object.keys(data)), (name) =>
    !isPlain(data[name]) ? "nested" : wording.leading.includes(name) ? "leading" : "plain",
  );
  return [
    leading.length > 0 && h("dl.fields.leading", pairs(data, leading, [])),
    plain.length + nested.length > 0 && h("dl.fields", pairs(data, [...plain, ...nested], [])),
  ];
}

/** A value as it would be shown at that place among a record's fields. */
export const valueView = (value, steps, record) => drawer(record.fields, wordingOf(record), []).any(value, steps);

function drawer(data, wording, evidence, onChoose) {
  const places = new Map(evidence.map((place) => [place.path, place]));
  let chosen;

  function plain(value, steps) {
    const [place, text] = [places.get(pathOf(steps)), wording.text(value, steps, data)];
    const kind = isNumber(value) ? "value.number" : "value";
    // Evidence may be a later run's than the data is.
    if (!place?.quote || spell(place.value) !== spell(value)) return h(`span.${kind}`, text);
    const onclick = ({ currentTarget }) => {
      if (chosen) chosen.ariaPressed = "false";
      (chosen = currentTarget).ariaPressed = "true";
      onChoose(place);
    };
    const title = `Found as “${place.quote}”${place.page ? ` on page ${place.page}` : ""}`;
    const attributes = {
      type: "button",
      "aria-pressed": "false",
      "aria-label": `${wording.name(steps)}: ${text}`,
    };
    return h(`button.${kind}`, { ...attributes, title, onclick }, text);
  }

  function table(rows, steps) {
    const columns = [...new Set(rows.flatMap(Object.keys))];
    const figures = new Set(columns.filter((name) => rows.some((row) => isNumber(own(row, name)))));
    const aligned = (tag, name) => (figures.has(name) ? `${tag}.number` : tag);
    const cells = (row, at) =>
      columns.map((name) => h(aligned("td", name), plain(own(row, name), [...steps, at, name])));
    const head = h(
      "thead",
      h(
        "tr",
        columns.map((name) => h(aligned("th", name), { scope: "col" }, wording.label([...steps, 0, name]))),
      ),
    );
    const node = h(
      "div.scrolls",
      { tabindex: 0, role: "group", "aria-label": wording.name(steps), onkeydown: moveInTable },
      h(
        "table",
        head,
        h(
          "tbody",
          rows.map((row, at) => h("tr", cells(row, at))),
        ),
      ),
    );
    for (const value of node.querySelectorAll("button")) value.tabIndex = -1;
    return node;
  }

  const pairs = (holder, names, steps) =>
    names.map((name) =>
      h(
        isPlain(holder[name]) ? "div.pair" : "div.pair.nested",
        h("dt", wording.label([...steps, name])),
        h("dd", any(holder[name], [...steps, name])),
      ),
    );

  function any(value, steps) {
    if (isPlain(value)) return plain(value, steps);
    if (isTable(value)) return table(value, steps);
    if (Array.isArray(value))
      return h(
        "ol.values",
        value.map((each, at) => h("li", any(each, [...steps, at]))),
      );
    return h("dl.fields", pairs(value, Object.keys(value), steps));
  }

  return { pairs, any };
}
