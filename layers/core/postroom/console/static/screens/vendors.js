// @ts-check

import { may } from "../lib/api.js";
import { base64Of } from "../lib/bytes.js";
import { h } from "../lib/dom.js";
import { say } from "../lib/feedback.js";
import { ask } from "../lib/routes.js";
import { count, labelOf } from "../lib/words.js";
import { badge, button, card, empty, heading, iconButton, item, link } from "../parts/basics.js";
import { confirmDialog, field, formDialog, input } from "../parts/forms.js";
import { askForNumber } from "../parts/ledger-settings.js";
import { pagedList } from "../parts/pages.js";
import { aboutVendor, sumFor, vendorFinder, vendorHref } from "../parts/vendors.js";

/** @param {Visit} visit */
export default async function vendors({ query, signal }) {
  const filter = { q: query.get("q") ?? "" };
  const [list, lessons] = await Promise.all([
    pagedList({
      signal,
      path: "/vendors",
      query: filter,
      draw: row,
      empty: () =>
        filter.q
          ? empty("search", "No such vendor", `None has “${filter.q}” in a name, number, VAT id or account.`)
          : empty("shop", "No vendors yet", "They are learned from invoices, or imported from your books."),
    }),
    pagedList({
      signal,
      path: "/lessons",
      draw: lessonRow,
      empty: () =>
        h("p.muted.padded", "Correcting a document teaches Postroom where its sender prints each field."),
    }),
  ]);
  const finder = vendorFinder(filter.q, (q) => {
    filter.q = q;
    history.replaceState(null, "", `#/vendors${q && `?${new URLSearchParams(filter)}`}`);
    return list.restart();
  });
  return [
    heading("Vendors", {
      actions: may("team:manage") && button("Import a list", askToImport, { symbol: "upload" }),
    }),
    h("div.card", h("header.find", finder), list.node),
    card("Layouts learned", null, lessons.node),
  ];
}

/** @param {Api<"Vendor">} vendor */
function row(vendor) {
  const owed = sumFor(vendor, "owed");
  return item(
    link(vendor.name, vendorHref(vendor)),
    aboutVendor(vendor),
    vendor.imported && badge("Imported"),
    owed ? h("span", h("strong.number", owed), " owed") : h("span.muted", "Nothing owed"),
    may("team:manage") &&
      button("Number", () => askForNumber(vendor), {
        look: "small",
        "aria-label": `Number of ${vendor.name}`,
      }),
  );
}

/** @param {Api<"Lesson">} lesson */
function lessonRow({ id, vendor, kind, fields }) {
  const name = vendor ?? "A sender whose document is gone";
  const forget = () =>
    confirmDialog(`Forget ${name}'s layout?`, "Its next document may need correcting again.", "Forget", () =>
      ask("DELETE /lessons/{id}", { at: { id } }),
    );
  return item(
    name,
    fields.map(labelOf).join(", "),
    kind && badge(labelOf(kind)),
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
