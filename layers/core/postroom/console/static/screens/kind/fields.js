// @ts-check
// A kind's fields, and which of them are its party, number, date and amount.

import { fill, h } from "../../lib/dom.js";
import { labelOf } from "../../lib/words.js";
import { field, select } from "../../parts/forms.js";
import { fieldRows } from "./field-row.js";

/** @typedef {import("./field-row.js").Start} Start @typedef {Api<"SuggestedColumn">} Suggested */

const NAMES_A_PARTY =
  /^(supplier|vendor|seller|sender|from|issued by|issuer|company|contractor|provider|(counter)?party|carrier|customer|client|lieferant|absender|firma|kunde|fournisseur|proveedor|leverancier)( name)?$/i;
const NAMES_A_NUMBER = /(\b(no|nº|n°|id|ref|reference|numéro|número)|nr|number|nummer|#)\.?$/i;

/**
 * For each part: the types that can be it, and whether a field that is pointed at is likely to be.
 * @type {[string, { types: string[], isLikely: (label: string, type: string) => boolean }][]}
 */
const PARTS = [
  ["party", { types: ["text"], isLikely: (label) => !label || NAMES_A_PARTY.test(label) }],
  ["number", { types: ["text"], isLikely: (label) => NAMES_A_NUMBER.test(label) }],
  ["date", { types: ["date"], isLikely: () => true }],
  ["amount", { types: ["amount", "number"], isLikely: (_, type) => type === "amount" }],
];

/** @param {Api<"Kind"> | null} kind */
export function fieldsOf(kind) {
  const list = fieldRows(kind?.fields ?? [], "field");
  /** The row that is each part. @type {Map<string, (typeof list.rows)[0] | undefined>} */
  const chosen = new Map(
    PARTS.map(([part]) => [part, list.rows.find((row) => row.read().name === kind?.roles[part])]),
  );
  const choosers = PARTS.map(([part]) =>
    select([], "", {
      oninput: (/** @type {Event} */ { target }) => chosen.set(part, list.rows[Object(target).value]),
    }),
  );

  function offerParts() {
    const drafts = list.read();
    PARTS.forEach(([part, { types }], index) => {
      // By hand, a field of another type can be made one.
      const saved = kind?.fields.find(({ name }) => name === kind.roles[part]);
      const fitting = [...drafts.keys()].filter((at) => {
        const { name, type } = drafts[at];
        return types.includes(type) || (name === saved?.name && type === saved.type);
      });
      const options = fitting.map((at) => h("option", { value: at }, drafts[at].title));
      fill(choosers[index], h("option", { value: "" }, "None"), options);
      choosers[index].value = fitting.find((at) => list.rows[at] === chosen.get(part)) ?? "";
    });
  }

  /** Gives the row, and whether it is new. @param {Api<"SuggestedField">} suggested */
  function add(suggested) {
    const label = bare(suggested.label);
    const columns = suggested.columns.map((column, at) => startOf(column, `Column ${at + 1}`));
    const twin = list.rows.find((row) =>
      label || columns.length ? isTwin(row.read(), label, columns) : row.value === suggested.value,
    );
    if (twin) return { row: twin, isNew: false };
    const part = PARTS.find(
      ([, { types, isLikely }], index) =>
        !choosers[index].value && types.includes(suggested.type) && isLikely(label, suggested.type),
    )?.[0];
    const unlabelled = columns.length ? "Lines" : part === "party" ? "Issued by" : labelOf(part ?? "");
    const start = startOf(suggested, unlabelled || `Field ${list.rows.length + 1}`);
    const required = part === "party" || part === "number";
    const row = list.add(
      columns.length ? { ...start, value: "", labels: null, columns } : { ...start, required },
    );
    if (part) chosen.set(part, row);
    offerParts();
    return { row, isNew: true };
  }

  function read() {
    const fields = list.read();
    const roles = PARTS.flatMap(([part], index) =>
      choosers[index].value ? [[part, fields[choosers[index].value].name]] : [],
    );
    return { fields, roles: Object.fromEntries(roles) };
  }

  list.node.addEventListener("input", offerParts);
  offerParts();
  const parts = h(
    "div.columns",
    PARTS.map(([part], index) => field(`Its ${part}`, choosers[index])),
  );
  return { node: list.node, addBlank: list.addBlank, parts, add, read };
}

/** @param {string} label */
const bare = (label) => label.replace(/[\s:：]+$/, "");

/** @param {Suggested} suggested @param {string} otherwise @returns {Start} */
function startOf({ label, type, value }, otherwise) {
  const printed = bare(label);
  const isShouted = /^[\p{Lu} .]{5,}$/u.test(printed);
  const title = (isShouted ? printed.toLowerCase() : printed).replace(/^./, (first) => first.toUpperCase());
  return { title: title || otherwise, type, value, labels: printed ? [printed] : [] };
}

/** @param {import("./field-row.js").Draft} draft @param {string} label @param {Start[]} columns @returns {boolean} */
function isTwin(draft, label, columns) {
  if (!columns.length)
    return [draft.title, ...(draft.labels ?? [])].some((each) => each.toLowerCase() === label.toLowerCase());
  const shared = (draft.columns ?? []).filter((own) =>
    columns.some(({ title = "" }) => isTwin(own, title, [])),
  );
  return shared.length > 1;
}
