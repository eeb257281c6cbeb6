// A document's pages as pictures that the API draws, or else its text. Its own bytes never reach the page.

import { get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { forPeople } from "../lib/messages.js";
import { button, empty, loading } from "./basics.js";
import { eInvoice } from "./e-invoice.js";
import { download } from "./files.js";
import { pictures } from "./page-pictures.js";

/**
 * `highlight` shows where an entry of the document's evidence stands, and `outline` draws a line around several.
 * After `pickWith(take)`, the words that a person points at go to `take`; with no function, that ends.
 * @param {{ id: string, key: string }} file @param {string | undefined} version @param {AbortSignal} signal @param {{ title?: string, action?: unknown }} [options]
 * @returns {{ node: HTMLElement, highlight: (place?: Place) => unknown, outline: (places: Place[]) => unknown, pickWith: (take?: (picked: Picked) => unknown) => unknown }}
 */
export function viewer(file, version, signal, { title, action } = {}) {
  const [tools, sheet] = [
    h("div.row"),
    h("div.sheet", { tabindex: 0, role: "group", "aria-label": "Pages" }, loading()),
  ];
  const node = h(
    "section.card.viewer",
    { "aria-label": "Preview" },
    h("header", h("h2", title ?? "Document"), action, tools),
    sheet,
  );
  const report = (error) => {
    const save = button("Download the file", () => download(file, version), { symbol: "download" });
    fill(sheet, empty("file", "There is no preview", forPeople(error.message), save));
  };
  let taker;
  const view = { file, version, sheet, tools, signal, onPick: (picked) => taker?.(picked) };
  const ready = pictures(view)
    .then((pages) => pages ?? text(view))
    .catch(report);
  // A document without pages is picked from by selecting its text.
  sheet.addEventListener("mouseup", ({ target }) => {
    const quote = String(getSelection()).trim();
    if (quote && target.closest(".page.text")) taker?.({ quote, values: [] });
  });

  async function highlight(place) {
    const mark = await (await ready)?.highlight(place?.quote ? place : {});
    if (mark) reveal(sheet, mark);
  }

  async function pickWith(take) {
    taker = take;
    sheet.classList.toggle("picking", Boolean(take));
    if (take) (await ready)?.offerWords?.();
  }

  return { node, highlight, pickWith, outline: async (places) => (await ready)?.outline?.(places) };
}

async function text({ file, version, sheet }) {
  const { text: whole, truncated, format } = await get(`/documents/${file.id}/text`, { version });
  const lines = whole.split("\n");
  const more = truncated && h("p.muted", "The rest is not shown. Download the document to read it.");
  const invoice = format === "xml" && eInvoice(lines);
  if (invoice) {
    fill(sheet, invoice.node, more);
    return invoice;
  }
  const rows = lines.map((line) => h(line.includes("\t") ? "tr" : "p", cellsOf(line)));
  fill(
    sheet,
    h("div.page.text", whole.trim() ? inTables(rows) : h("p.muted", "This document has no text."), more),
  );
  let marked;
  const highlight = ({ quote, unit, path }) => {
    if (marked >= 0) fill(rows[marked], cellsOf(lines[marked]));
    if (!quote) return;
    const sought = quote.split(/[\t\n]/)[0];
    // A unit is a line, unless an earlier one holds a line break: so look from there on.
    marked = lines.findIndex((line, at) => at >= unit && line.includes(sought));
    if (marked < 0) return;
    // A row's amount stands to the right of a price that equals it.
    const cells = cellsOf(lines[marked], sought, path?.endsWith(".amount"));
    return fill(rows[marked], cells).querySelector("mark");
  };
  return { highlight };
}

/** Neighbouring rows with as many cells make one table. */
function inTables(rows) {
  const blocks = [];
  rows.forEach((row, at) => {
    if (row.cells && row.cells.length !== rows[at - 1]?.cells?.length) blocks.push(h("table"));
    if (row.cells) blocks.at(-1).append(row);
    else blocks.push(row);
  });
  return blocks;
}

/** Marks one cell: that which is what is sought and no more, or else the first that holds it. */
function cellsOf(line, sought, fromTheRight) {
  const cells = line.split("\t");
  const whole = fromTheRight ? cells.lastIndexOf(sought) : cells.indexOf(sought);
  const chosen = whole >= 0 || !sought ? whole : cells.findIndex((cell) => cell.includes(sought));
  return cells.map((cell, at) => {
    const start = cell.indexOf(sought);
    const marked = at === chosen && [
      cell.slice(0, start),
      h("mark", sought),
      cell.slice(start + sought.length),
    ];
    return h(cells.length > 1 ? "td" : "span", marked || cell);
  });
}

/** Scrolls the sheet alone if it can, so that the field that was chosen stays where it is. */
function reveal(sheet, mark) {
  const [frame, box] = [sheet.getBoundingClientRect(), mark.getBoundingClientRect()];
  const bottom = Math.min(frame.bottom, innerHeight);
  const inView =
    box.top > frame.top && box.bottom < bottom && box.left > frame.left && box.right < frame.right;
  if (inView) return;
  sheet.scrollBy({
    top: box.top - (frame.top + bottom) / 2,
    left: (box.left + box.right - frame.left - frame.right) / 2,
  });
  if (mark.getBoundingClientRect().bottom > innerHeight) mark.scrollIntoView({ block: "nearest" });
}
