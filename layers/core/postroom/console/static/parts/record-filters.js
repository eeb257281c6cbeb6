// @ts-check
// The controls that narrow a list of records.

import { h } from "../lib/dom.js";
import { digitsOf } from "../lib/numbers.js";
import { labelOf } from "../lib/words.js";
import { link } from "./basics.js";
import { field, input, markFault, select } from "./forms.js";
import { listedFields } from "./record-columns.js";
import { FLAGS } from "./records.js";

/**
 * A filter that is `spare` has no control until it is asked for.
 * @typedef {{ name: string, label: string, control: () => HTMLInputElement, read?: (typed: string) => string,
 *   spare?: boolean }} Filter
 */

const TYPING_MS = 350;
// With any field's, these narrow a view, and Clear takes them away.
const NARROWING = /^(field\..+|vendor|party|vendor_id|from|to|m(in|ax)_total|flag|uncoded|key|prefix)$/;
const OF_A_VIEW = ["kind", "status", "attention", "approver", "sort"];
const OF_ANY_KIND = ["duplicate", "sums", "refused", "unreadable", "left_out", "ambiguous", "outdated"];
// Addresses that name the columns as an invoice does stay good.
const SORTS = new Map([
  ["vendor", "party"],
  ["invoice_number", "number"],
  ["total", "amount"],
]);

const text = { control: () => input({ placeholder: "Any" }) };
const date = { control: () => input({ type: "date", max: "9999-12-31" }) };
const figure = { control: () => input({ inputmode: "decimal" }), read: digitsOf };
const oneOf = (/** @type {string[][]} */ ...choices) => ({
  control: () => select([["", "Any"], ...choices], ""),
});

/** @type {Filter[]} */
const PERIOD = [
  { name: "from", label: "From", ...date },
  { name: "to", label: "To", ...date },
];
/** Without those that are about paying. @type {Filter} */
const FLAG = {
  name: "flag",
  label: "Flag",
  ...oneOf(...[...FLAGS].filter(([code]) => OF_ANY_KIND.includes(code))),
};

/** @type {Filter[]} */
export const MIXED_FILTERS = [{ name: "party", label: "Party", ...text }, ...PERIOD, FLAG];

/** @param {InvoiceFilters} filters @returns {Filter[]} */
export const invoiceFilters = ({ vendor_id }) => [
  {
    name: "vendor",
    label: "Vendor",
    control: () => input({ placeholder: vendor_id ? "One vendor only" : "Any part of a name" }),
  },
  ...PERIOD,
  { name: "min_total", label: "At least", ...figure },
  { name: "max_total", label: "At most", ...figure },
  { ...FLAG, ...oneOf(...FLAGS) },
  { name: "uncoded", label: "Coding", ...oneOf(["true", "Uncoded"]) },
];

/** One for each of its fields, and two for a range. @param {Api<"Kind">} kind @returns {Filter[]} */
export function filtersOf(kind) {
  const listed = listedFields(kind);
  const ofFields = [...new Set([...listed, ...kind.fields])].flatMap((each) =>
    filtersOfField(each).map((filter) => ({ ...filter, spare: !listed.includes(each) })),
  );
  return [
    ...ofFields,
    ...[...(kind.roles.date ? [] : PERIOD), FLAG].map((each) => ({ ...each, spare: true })),
  ];
}

/** A table is filtered by what any of its rows holds. @param {Api<"KindField">} field @returns {Filter[]} */
function filtersOfField({ name: own, title, type, columns }) {
  if (columns.length)
    return columns.flatMap((each) =>
      filtersOfField({ ...each, name: `${own}.${each.name}`, title: `${title}: ${each.title}`, columns: [] }),
    );
  const name = `field.${own}`;
  if (type === "boolean") return [{ name, label: title, ...oneOf(["true", "Yes"], ["false", "No"]) }];
  if (type === "text" || type === "list" || type === "other") return [{ name, label: title, ...text }];
  const [how, low, high] = type === "date" ? [date, "from", "to"] : [figure, "at least", "at most"];
  return [
    { name: `${name}.from`, label: `${title}, ${low}`, ...how },
    { name: `${name}.to`, label: `${title}, ${high}`, ...how },
  ];
}

/** @param {URLSearchParams} query @returns {InvoiceFilters} */
export function filtersIn(query) {
  const given = [...query].filter(
    ([name, value]) => value && (NARROWING.test(name) || OF_A_VIEW.includes(name)),
  );
  const sort = query.get("sort")?.replace(/^(-?)(.*)/, (_, minus, name) => minus + (SORTS.get(name) ?? name));
  return { ...Object.fromEntries(given), ...(sort && { sort }) };
}

/** @param {InvoiceFilters} filters */
const narrowing = (filters) =>
  Object.keys(filters).filter((name) => NARROWING.test(name) && Object(filters)[name]);

/** @param {InvoiceFilters} filters */
export const isNarrowed = (filters) => narrowing(filters).length > 0;

/**
 * Changes `filters` as the person types.
 * @param {InvoiceFilters} filters @param {Filter[]} offered @param {string} cleared an address @param {() => void} onChange
 */
export function filterControls(filters, offered, cleared, onChange) {
  const clear = link("Clear", cleared);
  clear.hidden = !isNarrowed(filters);
  let timer = 0;

  /** @param {Filter} filter */
  function bound({ name, label, control: make, read = (typed) => typed }) {
    const control = make();
    control.value = String(Object(filters)[name] ?? "");
    control.addEventListener("input", () => {
      markFault(control);
      try {
        Object.assign(filters, { [name]: control.value.trim() ? read(control.value.trim()) : undefined });
      } catch (error) {
        return markFault(control, Object(error).message);
      }
      clear.hidden = !isNarrowed(filters);
      clearTimeout(timer);
      timer = setTimeout(onChange, TYPING_MS);
    });
    return field(label, control);
  }

  // An address may filter by more than is offered, and no field's filter should work unseen.
  const unoffered = narrowing(filters)
    .filter((name) => name.startsWith("field.") && !offered.some((each) => each.name === name))
    .map((name) => ({ name, label: labelOf(name.slice("field.".length).replaceAll(".", ", ")), ...text }));
  const spare = offered.filter(({ name, spare }) => spare && !Object(filters)[name]);
  const controls = [...offered.filter((each) => !spare.includes(each)), ...unoffered].map(bound);
  const more = h(
    "button.button.inline",
    { type: "button", hidden: !spare.length, onclick: showSpare },
    "More filters",
  );

  function showSpare() {
    const added = spare.map(bound);
    more.replaceWith(...added);
    added[0].querySelector("input, select").focus();
  }

  const open = isNarrowed(filters) || matchMedia("(min-width: 761px)").matches;
  return h("details.filters", { open }, h("summary", "Filter"), h("div", controls, more, clear));
}
