// @ts-check

import { getAll, may } from "../lib/api.js";
import { base64Of } from "../lib/bytes.js";
import { h } from "../lib/dom.js";
import { say } from "../lib/feedback.js";
import { roughly } from "../lib/json.js";
import { money, spacedIban } from "../lib/locale.js";
import { ask } from "../lib/routes.js";
import { count, labelOf } from "../lib/words.js";
import { badge, button, card, dotted, empty, heading, iconButton, item, link } from "../parts/basics.js";
import { confirmDialog, field, formDialog, input, select } from "../parts/forms.js";
import { askForNumber } from "../parts/ledger-settings.js";
import { pagedList } from "../parts/pages.js";
import { invoicesHref } from "../parts/records.js";

/** @param {Visit} visit */
export default async function vendors({ signal }) {
  const [list, lessons] = await Promise.all([
    pagedList({
      signal,
      path: "/vendors",
      draw: row,
      empty: () =>
        empty("shop", "No vendors yet", "They are learned from invoices, or imported from your books."),
    }),
    pagedList({
      signal,
      path: "/lessons",
      draw: lessonRow,
      empty: () =>
        h("p.muted.padded", "Correcting an invoice teaches Postroom where its vendor prints each field."),
    }),
  ]);
  return [
    heading("Vendors", {
      actions: may("team:manage") && button("Import a list", askToImport, { symbol: "upload" }),
    }),
    h("div.card", list.node),
    card("Layouts learned", null, lessons.node),
  ];
}

/** @param {Api<"Vendor">} vendor */
const row = (vendor) =>
  item(
    link(vendor.name, invoicesHref({ vendor_id: vendor.id })),
    [
      dotted(
        vendor.number && `No. ${vendor.number}`,
        count(Number(vendor.invoices), "invoice"),
        ...vendor.vat_ids,
        owedTo(vendor),
      ),
      vendor.accounts.map((iban) => accountLine(iban, badge("Confirmed", "good", "check"))),
      vendor.seen_accounts.map((iban) => accountLine(iban, badge("Seen, not confirmed", "warn"))),
    ],
    vendor.imported && badge("Imported"),
    h("strong", vendor.totals.map((each) => money(each.total, each.currency)).join(" + ")),
    may("team:manage") &&
      button("Number", () => askForNumber(vendor), {
        look: "small",
        "aria-label": `Number of ${vendor.name}`,
      }),
    may("team:manage") &&
      button("Merge", () => askToMerge(vendor), { look: "small", "aria-label": `Merge ${vendor.name}` }),
  );

/** @param {string} iban @param {Node} standing */
const accountLine = (iban, standing) => h("div.row.standing", h("span.number", spacedIban(iban)), standing);

/** @param {Api<"Vendor">} vendor */
function owedTo({ totals }) {
  const owed = totals.filter((each) => roughly(each.owed)).map((each) => money(each.owed, each.currency));
  return owed.length > 0 && `${owed.join(" + ")} owed`;
}

/** @param {Api<"Lesson">} lesson */
function lessonRow({ id, vendor, fields }) {
  const name = vendor ?? "A vendor whose invoice is gone";
  const forget = () =>
    confirmDialog(`Forget ${name}'s layout?`, "Its next invoice may need correcting again.", "Forget", () =>
      ask("DELETE /lessons/{id}", { at: { id } }),
    );
  return item(
    name,
    fields.map(labelOf).join(", "),
    may("workflows:write") && iconButton(`Forget ${name}`, "trash", forget),
  );
}

function askToImport() {
  const file = input({ type: "file", required: true, accept: ".csv,.txt,.xlsx" });
  const hint =
    "CSV or Excel, with a column of names, and perhaps of VAT ids and IBANs. Its accounts are confirmed, and those vendors' others are withdrawn.";
  formDialog("Import vendors", field("List", file, hint), "Import", async () => {
    const content = await base64Of(file.files[0]);
    let [added, updated] = [0, 0];
    for (let start = 0; ;) {
      const done = await ask("POST /vendors/import", { body: { content, start } });
      [added, updated, start] = [
        added + Number(done.added),
        updated + Number(done.updated),
        Number(done.next),
      ];
      if (start) continue;
      if (done.warnings.length) say(done.warnings.slice(0, 3).join(" "), "bad");
      return `${count(added, "vendor")} added, ${updated} updated`;
    }
  });
}

/** @param {Api<"Vendor">} vendor */
async function askToMerge(vendor) {
  /** @type {Api<"Vendor">[]} */
  const all = await getAll("/vendors");
  const others = all.filter(({ id }) => id !== vendor.id).map(({ id, name }) => [id, name]);
  const into = select([["", "Choose…"], ...others], "", { required: true });
  const hint = "An account that is confirmed for one is then confirmed for both. This cannot be undone.";
  formDialog(`Merge ${vendor.name}`, field("It is the same as", into, hint), "Merge", async () => {
    await ask("POST /vendors/{id}/merge", { at: { id: into.value }, body: { vendor_id: vendor.id } });
  });
}
