// A document's pages as pictures that the API draws, or else its text. Its own bytes never reach the page.

import { get, ifAbsent, post, request } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { sentence } from "../lib/feedback.js";
import { roughly } from "../lib/json.js";
import { nameOf } from "../lib/words.js";
import { button, empty, iconButton, loading } from "./basics.js";
import { eInvoice } from "./e-invoice.js";
import { download } from "./files.js";

/** `highlight` takes an entry of the document's evidence, and shows where that stands. */
export function viewer(file, version, signal, { title, overlay, onPage } = {}) {
  const [tools, sheet] = [
    h("div.row"),
    h("div.sheet", { tabindex: 0, role: "group", "aria-label": "Page" }, loading()),
  ];
  const node = h(
    "section.card.viewer",
    { "aria-label": "Preview" },
    h("header", h("h2", title ?? "Document"), tools),
    sheet,
  );
  const report = (error) => {
    const save = button("Download", () => download(file, version), { symbol: "download" });
    fill(sheet, empty("file", "There is no preview", sentence(error.message), save));
  };
  const view = { file, version, sheet, tools, signal, overlay, onPage };
  const ready = pictures(view)
    .then((highlight) => highlight ?? text(view))
    .catch(report);
  return { node, highlight: async (place) => (await ready)?.(place) };
}

async function pictures({ file, version, sheet, tools, signal, overlay, onPage }) {
  const fetched = new Map();
  const fetchPage = async (number) => {
    const response = await request("GET", `/documents/${file.id}/pages/${number}`, { query: { version } });
    const url = URL.createObjectURL(await response.blob());
    signal.addEventListener("abort", () => URL.revokeObjectURL(url));
    fetched.set(number, url);
    return url;
  };
  if (!(await fetchPage(1).catch(ifAbsent))) return null;
  const [picture, mark, position] = [
    h("img"),
    h("mark.box", { hidden: true }),
    h("span.muted", { role: "status" }),
  ];
  const previous = iconButton("Previous page", "back", () => page > 1 && turnTo(page - 1));
  const next = iconButton("Next page", "forward", () => page < pages && turnTo(page + 1));
  const zoom = iconButton("Zoom", "zoom", () => {
    zoom.ariaPressed = sheet.classList.toggle("zoomed");
    if (!mark.hidden) reveal(sheet, mark);
  });
  let [page, pages, isCounted] = [1, 1, true];
  const reportUncounted = () => fill(position, "The pages could not be counted");

  function showPosition() {
    pages = Math.max(page, pages);
    fill(position, isCounted ? `Page ${page} of ${pages}` : `Page ${page}`);
    [previous.ariaDisabled, next.ariaDisabled] = [page === 1, page === pages];
  }

  // Nothing counts the pages of a file that cannot be read, so the next one is asked for.
  async function lookAhead() {
    const number = page + 1;
    if (isCounted || number <= pages) return;
    const url = await fetchPage(number).catch(ifAbsent);
    [pages, isCounted] = url ? [Math.max(pages, number), isCounted] : [number - 1, true];
    showPosition();
  }

  async function turnTo(number) {
    const turned = page !== number || !picture.src;
    [page, mark.hidden] = [number, true];
    const url = fetched.get(number) ?? (await fetchPage(number));
    if (page !== number) return false;
    Object.assign(picture, { src: url, alt: `Page ${number} of ${nameOf(file.key)}` });
    showPosition();
    lookAhead().catch(reportUncounted);
    if (turned) onPage?.(number);
    await picture.decode().catch(() => {});
    return page === number;
  }

  await turnTo(1);
  fill(sheet, h("div.page", picture, overlay, mark));
  fill(tools, previous, position, next, zoom);
  post("/explain", { document_id: file.id, version_id: version })
    .then(
      ({ facts }) => facts.page_count,
      () => null,
    )
    .then((count) => {
      [pages, isCounted] = [count ?? pages, Boolean(count)];
      showPosition();
      return lookAhead();
    })
    .catch(reportUncounted);

  return async ({ page: number, box, page_size }) => {
    if (!(await turnTo(number ?? page)) || !box) return;
    const [left, top, right, bottom] = box.map(
      (edge, at) => (100 * roughly(edge)) / roughly(page_size[at % 2]),
    );
    Object.assign(mark.style, {
      left: `${left}%`,
      top: `${top}%`,
      width: `${right - left}%`,
      height: `${bottom - top}%`,
    });
    mark.hidden = false;
    reveal(sheet, mark);
  };
}

async function text({ file, version, sheet }) {
  const { text: whole, truncated, format } = await get(`/documents/${file.id}/text`, { version });
  const lines = whole.split("\n");
  const more = truncated && h("p.muted", "The rest is not shown. Download the document to read it.");
  const invoice = format === "xml" && eInvoice(lines);
  if (invoice) {
    fill(sheet, invoice.node, more);
    return (place) => {
      const mark = invoice.highlight(place);
      if (mark) reveal(sheet, mark);
    };
  }
  const rows = lines.map((line) => h(line.includes("\t") ? "tr" : "p", cellsOf(line)));
  fill(
    sheet,
    h("div.page.text", whole.trim() ? inTables(rows) : h("p.muted", "This document has no text."), more),
  );
  let marked;
  return ({ quote, unit, path }) => {
    if (marked >= 0) fill(rows[marked], cellsOf(lines[marked]));
    if (!quote) return;
    const sought = quote.split(/[\t\n]/)[0];
    // A unit is a line, unless an earlier one holds a line break: so look from there on.
    marked = lines.findIndex((line, at) => at >= unit && line.includes(sought));
    if (marked < 0) return;
    // A row's amount stands to the right of a price that equals it.
    const cells = cellsOf(lines[marked], sought, path?.endsWith(".amount"));
    reveal(sheet, fill(rows[marked], cells).querySelector("mark"));
  };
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
