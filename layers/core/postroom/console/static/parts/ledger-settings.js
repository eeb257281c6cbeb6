// @ts-check
// What the accountant's system calls things: the policy's settings for it, and a vendor's number.

import { may } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { ask } from "../lib/routes.js";
import { button, card, item } from "./basics.js";
import { field, formDialog, input } from "./forms.js";

/** @type {[name: string, label: string, hint: string, attributes: { type?: string } & Record<string, unknown>][]} */
const SETTINGS = [
  ["consultant_number", "Consultant number", "DATEV's Beraternummer.", { type: "number", min: 1001, max: 9_999_999 }],
  ["client_number", "Client number", "DATEV's Mandantennummer.", { type: "number", min: 1, max: 99_999 }],
  ["account_length", "Account length", "DATEV's Sachkontenlänge, 4 to 8.", { type: "number", min: 4, max: 8 }],
  ["fiscal_year_start", "Fiscal year start", "Month and day: 07-01 is 1 July.", { placeholder: "01-01" }],
  ["tracking_category", "Tracking category", "Xero's, for cost centres.", { placeholder: "Cost centre" }],
]; // prettier-ignore

/** @param {Api<"Policy">} policy */
export function ledgerCard({ ledger }) {
  const rows = SETTINGS.map(([name, label, , { placeholder }]) =>
    item(label, null, String(ledger[name] ?? placeholder ?? "Not set")),
  );
  const change = may("team:manage") && button("Change these", askForLedger, { symbol: "edit" });
  return card("DATEV and Xero", change, h("ul.list", rows));
}

export async function askForLedger() {
  const { ledger: now } = await ask("GET /policy");
  const controls = SETTINGS.map(([name, , , attributes]) => input({ ...attributes, value: now[name] }));
  const fields = SETTINGS.map(([, label, hint], at) => field(label, controls[at], hint));
  const content = [h("p", "Your accountant has these."), h("div.columns", fields)];
  formDialog("Settings for DATEV and Xero", content, "Save", async () => {
    const values = controls.map(({ type, value }) =>
      value.trim() ? (type === "number" ? Number(value) : value) : null,
    );
    await ask("PATCH /policy", {
      body: { ledger: Object.fromEntries(SETTINGS.map(([name], at) => [name, values[at]])) },
    });
    return "The policy is saved";
  });
}

/** @param {Api<"Vendor">} vendor */
export function askForNumber({ id, name, number: now }) {
  const number = input({ value: now, maxlength: 200 });
  const hint =
    "In the accountant's books, such as 70001. DATEV needs it. An imported list that has one replaces it.";
  formDialog(name, field("Vendor's number", number, hint), "Save", async () => {
    await ask("PATCH /vendors/{id}", { at: { id }, body: { number: number.value.trim() || null } });
  });
}
