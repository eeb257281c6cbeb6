// @ts-check

import { may } from "../lib/api.js";
import { h, live } from "../lib/dom.js";
import { day, spacedIban } from "../lib/locale.js";
import { ask } from "../lib/routes.js";
import { watch } from "../lib/watch.js";
import { nameOf } from "../lib/words.js";
import { badge, button, card, dotted, heading, item, link } from "../parts/basics.js";
import { confirmDialog, field, formDialog, input } from "../parts/forms.js";
import { askForNumber } from "../parts/ledger-settings.js";
import { pagedList } from "../parts/pages.js";
import { amountOf, flagLabels, invoicesHref, owedOf, recordLink, statusOfRecord } from "../parts/records.js";
import { askToMerge } from "../parts/vendor-merge.js";
import { accountsOf, standingBadge, sumFor } from "../parts/vendors.js";

/** @typedef {Api<"Vendor">} Vendor */

/** @type {Record<string, string>} */
const MEANINGS = {
  confirmed: "It can be paid.",
  seen: "An invoice names it. An admin confirms it while paying.",
  withdrawn: "An invoice that names it is held, as for a new account.",
};

/** @param {Visit} visit */
export default async function vendorPage({ id = "", signal }) {
  const view = live(overview);
  const query = { vendor_id: id, lane: "main" };
  await watch(signal, async () => {
    const vendor = await ask("GET /vendors/{id}", { at: { id } });
    // One that was merged is answered by the vendor that has its invoices now.
    query.vendor_id = vendor.id;
    view.show(vendor);
  });
  const empty = () => h("p.muted.padded", "None has come yet.");
  const list = await pagedList({ signal, path: "/records", query, draw: invoiceRow, empty });
  const all = link("Sort, pay or export them", invoicesHref({ vendor_id: query.vendor_id }));
  return [view.node, card("Invoices", all, list.node)];
}

/** @param {Vendor} vendor */
const overview = (vendor) => [
  heading(vendor.name, {
    trail: [["Vendors", "#/vendors"]],
    beside: vendor.imported && badge("Imported"),
    actions: may("team:manage") && [
      button("Rename", () => askToRename(vendor), { symbol: "edit" }),
      button("Merge", () => askToMerge(vendor)),
    ],
  }),
  figures(vendor),
  h("div.beside", accountsCard(vendor), detailsCard(vendor)),
];

/** @param {Vendor} vendor */
function figures(vendor) {
  const held = sumFor(vendor, "held");
  /** @param {string} name @param {string} value @param {unknown} note */
  const figure = (name, value, note) =>
    h("div.card.figure", h("span.muted", name), h("strong.number", value), note && h("span.muted", note));
  return h(
    "div.figures",
    figure("Owed", sumFor(vendor, "owed") || "Nothing", null),
    figure("Invoiced", sumFor(vendor, "total") || "Nothing", held ? `${held} is still to review` : null),
    figure(
      "Invoices",
      Number(vendor.invoices).toLocaleString(),
      vendor.last_date && `Latest ${day(vendor.last_date)}`,
    ),
  );
}

/** @param {Vendor} vendor */
function accountsCard(vendor) {
  const rows = accountsOf(vendor).map(({ iban, standing }) =>
    item(
      h("span.number", spacedIban(iban)),
      MEANINGS[standing],
      standingBadge(standing),
      may("team:manage") &&
        standing !== "withdrawn" &&
        button("Withdraw", () => askToWithdraw(vendor, iban), {
          look: "small",
          "aria-label": `Withdraw ${spacedIban(iban)}`,
        }),
    ),
  );
  return card("Accounts", null, rows.length ? h("ul.list", rows) : h("p.muted.padded", "None is known yet."));
}

/** @param {Vendor} vendor */
function detailsCard(vendor) {
  /** @param {string} name @param {string[]} values */
  const fact = (name, values) => [
    h("dt", name),
    h("dd", values.length ? values.map((value) => h("div", value)) : h("span.muted", "None")),
  ];
  return card(
    "Details",
    may("team:manage") && button("Change the number", () => askForNumber(vendor), { look: "small" }),
    h(
      "dl.facts.padded",
      fact("Number", [vendor.number].filter(Boolean)),
      fact("VAT id", vendor.vat_ids),
      fact("Other names", vendor.other_names),
    ),
  );
}

/** @param {Invoice} record */
const invoiceRow = (record) =>
  item(
    recordLink(record, record.number ?? nameOf(record.key)),
    dotted(day(record.date), record.fields.due_date && `due ${day(record.fields.due_date)}`, owedOf(record)),
    flagLabels(record),
    statusOfRecord(record),
    h(record.counts ? "strong.number" : "s.number.muted", amountOf(record)),
  );

/** @param {Vendor} vendor */
function askToRename({ id, name: now, renamed }) {
  const name = input({ value: now, maxlength: 200, required: !renamed });
  const hint = [
    "Its invoices are still recognised, checked and paid by the names that they print.",
    renamed && " Leave this empty to go back to the name that it had.",
  ];
  formDialog(`Rename ${now}`, field("Name", name, hint), "Rename", async () => {
    await ask("PATCH /vendors/{id}", { at: { id }, body: { name: name.value.trim() || null } });
  });
}

/** @param {Vendor} vendor @param {string} iban */
const askToWithdraw = ({ id, name }, iban) =>
  confirmDialog(
    `Withdraw ${spacedIban(iban)}?`,
    `Invoices of ${name} that name it are then held, until it is imported or confirmed again. A payment file that is made already stays as it is: cancel that if it must not be paid.`,
    "Withdraw",
    async () => void (await ask("POST /vendors/{id}/withdraw", { at: { id }, body: { iban } })),
  );
