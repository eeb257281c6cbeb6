// @ts-check
// What is shown of a kind where it is not being edited.

import { h } from "../../lib/dom.js";
import { folderOf, labelOf, nameOf } from "../../lib/words.js";
import { badge, card, dotted, folderHref, heading, item, link, linkButton } from "../../parts/basics.js";
import { invoicesHref, recordsHref } from "../../parts/records.js";

/** @type {[string, string][]} */
export const TRAIL = [["Kinds of document", "#/kinds"]];
/** @type {Record<Api<"KindField">["type"], string>} */
export const TYPES = {
  text: "Text",
  number: "Number",
  amount: "Amount",
  date: "Date",
  boolean: "Yes or no",
  list: "Table",
  other: "Other",
};

/** @param {Api<"Kind">} kind */
export const kindName = ({ name, key }) => labelOf(name) || (key ? nameOf(key) : "Unnamed");

/** @param {Api<"Kind">} kind */
export const recordsOfKind = ({ name, payable }) => (payable ? invoicesHref : recordsHref)({ kind: name });

/** @param {Api<"Kind">} kind */
export function whereRead({ folder, trigger_id }) {
  if (folder !== null) return ["Read from ", link(folder || "every folder", folderHref(folderOf(folder)))];
  if (!trigger_id) return "No folder is read as this kind";
  return ["Its ", link("automation", `#/automations/${trigger_id}`), " is off"];
}

/** @param {Api<"Kind">} kind */
export function summary(kind) {
  const rows = kind.fields.map(({ title, type, columns, required }) =>
    item(
      title,
      dotted(TYPES[type], columns.map((column) => column.title).join(", ")),
      required && badge("Required"),
    ),
  );
  const actions = [
    kind.trigger_id && linkButton("Its automation", `#/automations/${kind.trigger_id}`, { symbol: "bolt" }),
    linkButton("Its documents", recordsOfKind(kind)),
  ];
  const beside = kind.shipped && badge("Built in");
  return [
    heading(kindName(kind), { trail: TRAIL, beside, about: whereRead(kind), actions }),
    card("Fields", null, h("ul.list", rows)),
  ];
}
