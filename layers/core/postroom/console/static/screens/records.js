// @ts-check
// The records that are not to be paid: those of one kind, or of all.

import { getAll, may } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { leaveFor } from "../lib/watch.js";
import { folderOf, labelOf } from "../lib/words.js";
import { button, empty, folderHref, heading, link, linkButton, tabs } from "../parts/basics.js";
import { askToExport } from "../parts/record-actions.js";
import { MIXED_COLUMNS, columnsOf } from "../parts/record-columns.js";
import { MIXED_FILTERS, filtersIn, filtersOf, isNarrowed } from "../parts/record-filters.js";
import { isCalled, recordList, viewsOf } from "../parts/record-list.js";
import { invoicesHref, recordsHref } from "../parts/records.js";
import { dropZone, uploadButtons } from "../parts/uploads.js";

/** @typedef {Api<"Kind">} Kind */

// As text, since a query leaves out what is false.
const NOT = /** @type {never} */ ("false");

/** @param {Visit} visit */
export default async function records({ query, signal }) {
  const filters = { ...filtersIn(query), payable: NOT };
  /** @type {Kind[]} */
  const kinds = await getAll("/kinds");
  const others = kinds.filter(({ payable }) => !payable);
  const name = filters.kind ?? "";
  // Of two schemas with one title, that which is in use.
  const namesakes = name ? others.filter((each) => isCalled(each, name)) : [];
  const kind = namesakes.find(({ folder }) => folder !== null) ?? namesakes.at(0);
  if (signal.aborted) return null;
  if (name && !kind && kinds.some((each) => isCalled(each, name))) return leaveFor(invoicesHref(filters));
  const list = await recordList({
    signal,
    filters,
    kinds,
    kind,
    href: recordsHref,
    views: viewsOf("needs_review", "ready", "dismissed"),
    columns: kind ? columnsOf(kind) : MIXED_COLUMNS,
    offered: kind ? filtersOf(kind) : MIXED_FILTERS,
    empty: () => nothing(filters, kind, others),
  });
  const folders = (name ? namesakes : others).flatMap(({ folder }) =>
    folder === null ? [] : folderOf(folder),
  );
  const takesUploads = may("files:write") && folders.length > 0;
  // Among several, the dialog offers each.
  const inbox = name || folders.length === 1 ? folders[0] : "";
  const actions = [
    may("team:manage") && [
      linkButton("New kind", "#/kinds/new", { symbol: "plus", look: others.length ? "plain" : "primary" }),
      kind?.editable && linkButton("Edit this kind", `#/kinds/${kind.id}`, { symbol: "edit" }),
    ],
    button("Export", () => askToExport(filters, "the documents in this list", kind), { symbol: "download" }),
    takesUploads && uploadButtons(inbox)[1],
  ];
  return [
    heading(labelOf(kind?.name ?? name) || "Other kinds", { about: about(name, kind), actions }),
    others.length > 0 && kindTabs(others, kind?.name ?? name),
    list,
    takesUploads && dropZone(inbox, signal),
  ];
}

/** @param {string} name @param {Kind} [kind] */
function about(name, kind) {
  const manage = may("team:manage") && [" ", link("Manage the kinds", "#/kinds")];
  if (!name) return ["Documents that are read, and are not to be paid.", manage];
  if (!kind || kind.folder === null) return ["No folder is read as this kind now.", manage];
  const folder = folderOf(kind.folder);
  return ["Read from ", link(folder.slice(0, -1) || "every folder", folderHref(folder))];
}

/** @param {Kind[]} kinds @param {string} current */
function kindTabs(kinds, current) {
  const names = new Set(kinds.map(({ name }) => name).filter(Boolean));
  const choices = [...names].map((kind) => [labelOf(kind), recordsHref({ kind })]);
  return h(
    "div.pills",
    tabs("Kinds", [["All kinds", recordsHref({})], ...choices], recordsHref({ kind: current })),
  );
}

/** @param {InvoiceFilters} filters @param {Kind | undefined} kind @param {Kind[]} kinds */
function nothing(filters, kind, kinds) {
  if (isNarrowed(filters) || filters.status) return empty("zoom", "None here", "No document fits this view.");
  if (!kinds.length) {
    const how = may("team:manage")
      ? "Choose New kind, drop a sample, and point at the values that you need."
      : "An admin can set one up.";
    return empty(
      "layers",
      "No other kinds yet",
      `Postroom can read contracts, delivery notes or any other kind. ${how}`,
    );
  }
  const mayDrop = may("files:write") && (kind ? [kind] : kinds).some(({ folder }) => folder !== null);
  return mayDrop
    ? empty("upload", "None yet", "Drag some onto this page. PDFs, scans, e-mails and Office files all work.")
    : empty("file", "None yet", "Those that you may see appear here.");
}
