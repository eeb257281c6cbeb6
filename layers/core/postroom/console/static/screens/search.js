// @ts-check

import { h } from "../lib/dom.js";
import { day } from "../lib/locale.js";
import { labelOf, nameOf } from "../lib/words.js";
import { dotted, empty, heading, item, link, notice } from "../parts/basics.js";
import { pagedList } from "../parts/pages.js";
import { amountOf, recordHref, statusOfRecord } from "../parts/records.js";

/** @param {Visit} visit */
export default async function search({ query, signal }) {
  const q = query.get("q") ?? "";
  const building = notice("busy", "The index is still being built", "Some documents may be missing.");
  const wordsOnly = notice("quiet", "Only your words were looked for", "Search by meaning is busy just now.");
  const list = await pagedList({
    signal,
    path: "/search",
    query: { q },
    draw: row,
    keyOf: (/** @type {Api<"Hit">} */ hit) => hit.document_id,
    onPage: (/** @type {{ complete: boolean, words_only?: boolean }} */ page) => {
      building.hidden = page.complete;
      wordsOnly.hidden = !page.words_only;
    },
    empty: () => empty("search", "Nothing found", "Every word must be in a document's text, fields or name."),
  });
  return [heading(`Results for “${q}”`), building, wordsOnly, h("div.card", list.node)];
}

/** @param {Api<"Hit">} hit */
function row(hit) {
  const { record } = hit;
  const isNamed = hit.matched === "name";
  const title = record && [record.party, record.number].filter(Boolean).join(" · ");
  const href = record ? recordHref(record) : `#/documents/${hit.document_id}`;
  const about = dotted(
    record && !record.payable && record.kind && labelOf(record.kind),
    isNamed ? h("span", marked(hit)) : hit.key,
    record && day(record.date),
    hit.page && `page ${hit.page}`,
  );
  return item(
    link(title || nameOf(hit.key), href),
    [!isNamed && h("p.snippet", marked(hit)), about],
    record && [statusOfRecord(record), h("strong.number", amountOf(record))],
  );
}

/** @param {Api<"Hit">} hit */
function marked({ snippet, highlights }) {
  const letters = Array.from(snippet);
  const cuts = [0, ...highlights.flat().map(Number), letters.length];
  return cuts.slice(1).map((end, at) => {
    const text = letters.slice(cuts[at], end).join("");
    return at % 2 ? h("mark", text) : text;
  });
}
