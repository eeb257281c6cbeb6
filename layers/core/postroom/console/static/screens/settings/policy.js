// @ts-check

import { may } from "../../lib/api.js";
import { h, live } from "../../lib/dom.js";
import { exact, spell } from "../../lib/json.js";
import { money, spacedIban } from "../../lib/locale.js";
import { digitsOf } from "../../lib/numbers.js";
import { ask } from "../../lib/routes.js";
import { watch } from "../../lib/watch.js";
import { count } from "../../lib/words.js";
import { button, card, item } from "../../parts/basics.js";
import { field, formDialog, input } from "../../parts/forms.js";
import { ledgerCard } from "../../parts/ledger-settings.js";

const COMPANY = [
  ["name", "Company", "With it, invoices that are addressed to others are held."],
  ["vat_id", "VAT id", ""],
  ["iban", "IBAN", "The account that you pay from."],
  ["bic", "BIC", ""],
  ["street", "Street and number", "A transfer beyond the EEA carries the address."],
  ["postcode", "Postcode", ""],
  ["town", "Town", ""],
  ["country", "Country", "Two letters, such as DE."],
];

/** @param {Visit} visit */
export default async function policy({ signal }) {
  const view = live((/** @type {Api<"Policy">} */ now) => [shown(now), ledgerCard(now)]);
  await watch(signal, async () => view.show(await ask("GET /policy")));
  return view.node;
}

/** @param {Api<"Policy">} now */
function shown(now) {
  const spelt = (/** @type {string} */ name) =>
    (name === "iban" ? spacedIban : String)(now.company[name] ?? "");
  const rows = [
    ...COMPANY.map(([name, label]) => [label, spelt(name) || "Not set"]),
    [
      "Approval",
      now.approval_above == null
        ? "None is needed"
        : `Above ${money(now.approval_above, now.currency)}, and in other currencies`,
    ],
    ["Retention", Number(now.retention_years) ? count(Number(now.retention_years), "year") : "None"],
  ];
  const change = may("team:manage") && button("Change", () => edit(now), { symbol: "edit" });
  return card(
    "Policy",
    change,
    h(
      "ul.list",
      rows.map(([label, text]) => item(label, null, text)),
    ),
  );
}

/** @param {Api<"Policy">} now */
function edit(now) {
  const company = COMPANY.map(([name]) => input({ value: now.company[name] }));
  const limit = input({ value: spell(now.approval_above ?? ""), inputmode: "decimal" });
  const currency = input({ value: now.currency, required: true, maxlength: 3 });
  const years = input({ type: "number", min: 0, max: 100, value: spell(now.retention_years ?? "") });
  const content = [
    h(
      "div.columns",
      COMPANY.map(([, label, hint], at) => field(label, company[at], hint)),
    ),
    h(
      "div.columns",
      field("Approval above", limit, "By an admin who neither uploaded nor corrected it."),
      field("Currency", currency),
    ),
    field("Years to keep", years, "For so long an accepted invoice cannot be deleted."),
  ];
  const save = async () => {
    const body = {
      company: Object.fromEntries(COMPANY.map(([name], at) => [name, company[at].value.trim() || null])),
      currency: currency.value,
      approval_above: limit.value.trim() ? exact(digitsOf(limit.value)) : null,
      retention_years: years.value ? Number(years.value) : null,
    };
    await ask("PATCH /policy", { body });
    return "The policy is saved";
  };
  formDialog("Change the policy", content, "Save", save, { wide: true });
}
