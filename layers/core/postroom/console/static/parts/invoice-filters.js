// @ts-check
// The controls that narrow the list of invoices.

import { h } from "../lib/dom.js";
import { digitsOf } from "../lib/numbers.js";
import { link } from "./basics.js";
import { field, input, markFault, select } from "./forms.js";
import { FLAGS, invoicesHref } from "./records.js";

const TYPING_MS = 350;
const CODINGS = [
  ["", "Any"],
  ["true", "Uncoded"],
];
const NARROWING = [
  "vendor",
  "vendor_id",
  "from",
  "to",
  "min_total",
  "max_total",
  "flag",
  "uncoded",
  "kind",
  "key",
  "prefix",
];

/** @param {URLSearchParams} query @returns {InvoiceFilters} */
export const filtersIn = (query) =>
  Object.fromEntries(
    [...query].filter(
      ([name, value]) => value && [...NARROWING, "status", "attention", "sort"].includes(name),
    ),
  );

/** @param {InvoiceFilters} filters */
export const isNarrowed = (filters) => NARROWING.some((name) => Object(filters)[name]);

/** Changes `filters` as the person types. @param {InvoiceFilters} filters @param {() => void} onChange */
export function filterControls(filters, onChange) {
  const clear = link("Clear", invoicesHref({ status: filters.status }));
  clear.hidden = !isNarrowed(filters);
  let timer = 0;

  /** @param {keyof InvoiceFilters} name @param {string} label @param {HTMLInputElement} control */
  function bound(name, label, control, read = (/** @type {string} */ typed) => typed) {
    control.value = String(filters[name] ?? "");
    const apply = () => {
      try {
        Object.assign(filters, { [name]: control.value.trim() ? read(control.value.trim()) : undefined });
      } catch (error) {
        return markFault(control, Object(error).message);
      }
      clear.hidden = !isNarrowed(filters);
      clearTimeout(timer);
      timer = setTimeout(onChange, TYPING_MS);
    };
    control.addEventListener("input", () => {
      markFault(control);
      apply();
    });
    return field(label, control);
  }

  const controls = [
    bound(
      "vendor",
      "Vendor",
      input({ placeholder: filters.vendor_id ? "One vendor only" : "Any part of a name" }),
    ),
    bound("from", "From", input({ type: "date", max: "9999-12-31" })),
    bound("to", "To", input({ type: "date", max: "9999-12-31" })),
    bound("min_total", "At least", input({ inputmode: "decimal" }), digitsOf),
    bound("max_total", "At most", input({ inputmode: "decimal" }), digitsOf),
    bound("flag", "Flag", select([["", "Any"], ...FLAGS], "")),
    bound("uncoded", "Coding", select(CODINGS, "")),
  ];
  const open = isNarrowed(filters) || matchMedia("(min-width: 761px)").matches;
  return h("details.filters", { open }, h("summary", "Filter"), h("div", controls, clear));
}
