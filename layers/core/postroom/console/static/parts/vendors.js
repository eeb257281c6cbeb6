// @ts-check
// What the list of vendors, a vendor's page and merging have in common.

import { h } from "../lib/dom.js";
import { roughly } from "../lib/json.js";
import { money, spacedIban } from "../lib/locale.js";
import { count } from "../lib/words.js";
import { badge, dotted } from "./basics.js";
import { input } from "./forms.js";

/** @typedef {Api<"Vendor">} Vendor */

const TYPING_SECONDS = 0.3;
/** @type {Record<string, [text: string, tone: string, symbol?: string]>} */
const STANDINGS = {
  confirmed: ["Confirmed", "good", "check"],
  seen: ["Seen, not confirmed", "warn"],
  withdrawn: ["Withdrawn", "quiet", "minus"],
};

/** @param {{ id: string }} vendor */
export const vendorHref = ({ id }) => `#/vendors/${id}`;

/** Each once: a withdrawn one stays so when an invoice names it again. @param {Vendor} vendor */
export const accountsOf = ({ accounts, seen_accounts, withdrawn_accounts }) =>
  Object.entries({
    confirmed: accounts,
    seen: seen_accounts.filter((iban) => !withdrawn_accounts.includes(iban)),
    withdrawn: withdrawn_accounts,
  }).flatMap(([standing, ibans]) => ibans.map((iban) => ({ iban, standing })));

/** @param {string} standing */
export const standingBadge = (standing) => badge(...STANDINGS[standing]);

/** Empty if it is nothing in every currency. @param {Vendor} vendor @param {"total" | "owed" | "held"} sum */
export const sumFor = ({ totals }, sum) =>
  totals
    .filter((each) => roughly(each[sum]))
    .map((each) => money(each[sum], each.currency))
    .join(" + ");

/** What tells it from a vendor with a like name. @param {Vendor} vendor */
export const aboutVendor = (vendor) => [
  dotted(
    vendor.number && `No. ${vendor.number}`,
    count(Number(vendor.invoices), "invoice"),
    ...vendor.vat_ids,
  ),
  accountsOf(vendor)
    .filter(({ standing }) => standing !== "withdrawn")
    .map(({ iban, standing }) =>
      h("div.row.standing", h("span.number", spacedIban(iban)), standingBadge(standing)),
    ),
];

/** `onFind` is called once the typing pauses. @param {string} value @param {(sought: string) => unknown} onFind */
export function vendorFinder(value, onFind) {
  let timer = 0;
  const oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(() => box.isConnected && onFind(box.value.trim()), TYPING_SECONDS * 1000);
  };
  const words = { "aria-label": "Find a vendor", placeholder: "Name, number, VAT id or IBAN" };
  const box = input({ type: "search", value, maxlength: 200, oninput, ...words });
  return box;
}
