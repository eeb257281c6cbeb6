// @ts-check
// What stands beside a document's pages: its fields, its payment, what was made from it, and who can see it.

import { h } from "../lib/dom.js";
import { day } from "../lib/locale.js";
import { forPeople } from "../lib/messages.js";
import { underWay } from "../lib/watch.js";
import { labelOf, readBy } from "../lib/words.js";
import { button, card, dotted, link, loading, tabs } from "../parts/basics.js";
import { fieldsView } from "../parts/fields.js";
import { outputItem } from "../parts/files.js";
import { isCredit, markPaidButton } from "../parts/paid.js";
import { amountOf, owedOf, recordHref } from "../parts/records.js";
import { leftOutRows } from "../review/suggestions.js";

const ALL_OF = new Intl.ListFormat("en-GB");

/** @param {Invoice[]} lanes @param {Invoice} [record] */
export function laneTabs(lanes, record) {
  if (!record || lanes.length < 2) return null;
  const choices = lanes.map((each) => [
    labelOf(each.lane === "main" ? each.kind || each.lane : each.lane),
    recordHref(each),
  ]);
  return tabs("Read as", choices, recordHref(record));
}

/** @param {InvoiceDetail} record @param {(place: Place) => unknown} show */
export function fieldsCard(record, show) {
  if (!Object.keys(record.fields).length)
    return card("Fields", null, h("p.muted.padded", "Nothing was read."));
  const tip = record.evidence.some((place) => place.quote) && "choose a value to find it";
  const by = readBy({ ...record, asserted: record.corrected_by, member_name: record.corrected_by_name });
  const fields = fieldsView(record.fields, record.evidence, show, record);
  return card("Fields", null, h("div.padded", h("p.hint", dotted(by, tip)), fields, leftOutRows(record)));
}

/** For a document with no record. @param {Api<"Document">} file */
export function noFieldsCard({ part_count, latest_run, derived, is_part }) {
  if (part_count) return null;
  if (underWay(latest_run)) return card("Fields", null, loading("It is being read…"));
  const why = latest_run
    ? "The last run gave no fields."
    : "No fields yet. They appear here once a workflow has read this document.";
  return (is_part || !derived) && card("Fields", null, h("p.muted.padded", why));
}

/** While something is still to be paid. @param {Invoice} record */
export function paymentCard(record) {
  const { counts, paid, status, fields, not_payable } = record;
  const mark = markPaidButton(record);
  if (paid || !(counts || mark)) return null;
  const owed = owedOf(record) || `${amountOf(record)} ${isCredit(record) ? "to set off" : "owed"}`;
  return card(
    "Payment",
    mark,
    h(
      "div.padded",
      h("p", dotted(h("span.name", owed), fields.due_date && `due ${day(fields.due_date)}`)),
      status === "ready" &&
        not_payable &&
        h("p.hint", forPeople(`it goes into no payment file: ${not_payable}`)),
    ),
  );
}

/** @param {string} id @param {Api<"Document">[]} derived */
export function resultsCard(id, derived) {
  const outputs = derived.filter((each) => !each.is_part);
  const isTranslated = outputs.some((output) => output.step === "translate");
  const wording = isTranslated && link("Translated wording", `#/settings/memory?document=${id}`);
  const rows = outputs.map((output) => outputItem(output));
  return rows.length > 0 && card("Results", wording, h("ul.list", rows));
}

/** @param {Api<"Document">} file @param {Api<"Grant">[]} grants */
export function sharingCard(file, grants) {
  const manages = file.permissions.includes("files:manage");
  const share = async () => (await import("../parts/share.js")).share(file);
  const guests =
    file.visibility === "shared" ? grants.map((each) => each.member_name ?? "a former member") : [];
  // Only those who manage it are told of others' grants.
  const others = file.visibility === "shared" && !manages && "whoever else it is shared with";
  const few = [file.owner_name, ...guests, "the team's admins", others].filter(
    (each) => typeof each === "string",
  );
  const who = file.visibility === "team" ? "Everyone in the team" : `Only ${ALL_OF.format(few)}`;
  return card(
    "Sharing",
    manages && button("Share", share, { symbol: "people" }),
    h(
      "div.padded",
      h("p", `${who} can see it.`),
      file.on_hold && h("p.hint", "Legal hold: it cannot be deleted until an admin lifts that."),
    ),
  );
}
