// @ts-check
// What has happened to a document: its record's revisions and decisions, its versions, and its runs.

import { h } from "../lib/dom.js";
import { ask } from "../lib/routes.js";
import { wordingOf } from "../lib/values.js";
import { labelOf, size, when } from "../lib/words.js";
import { button, card, dotted, iconButton, item, link, runOutcome } from "../parts/basics.js";
import { download } from "../parts/files.js";
import { historyItem } from "../parts/record-history.js";
import { startedBy } from "../parts/runs.js";
import { MOST_LISTED } from "./facts.js";

const MOST_RUNS = 5;

/** @param {import("./facts.js").Facts} facts */
export function historyCard({ file, record, events, versions, processing: { runs } }) {
  const allRuns = runs.length > MOST_RUNS && link("All its runs", `#/runs?document=${file.id}`);
  const versionRows = versions.items.map((version) => versionItem(file, version));
  return card(
    "History",
    allRuns,
    record && events && eventList(record, events),
    h("h3.band", versions.next ? `The latest ${MOST_LISTED} versions` : "Versions"),
    h("ul.list", versionRows),
    runs.length > 0 && [h("h3.band", "Runs"), h("ul.list", runs.slice(0, MOST_RUNS).map(runRow))],
  );
}

/** @param {InvoiceDetail} record @param {Answered<"GET /records/{id}/history">} page */
function eventList(record, page) {
  const wording = wordingOf(record);
  const rows = () => page.items.map((event) => historyItem(event, wording));
  const list = h("ul.list", { tabindex: -1 }, rows());
  const showEarlier = async () => {
    const query = { limit: MOST_LISTED, cursor: page.next };
    page = await ask("GET /records/{id}/history", { at: { id: record.id }, query });
    list.append(...rows());
    if (page.next) return;
    more.remove();
    list.focus({ preventScroll: true });
  };
  const more = h("p.padded", button("Show earlier", showEarlier, { look: "small" }));
  return [list, page.next && more];
}

/** @param {Api<"Document">} file @param {Api<"Version">} version */
function versionItem(file, { id, created_at, run_id, member_name, size: bytes, current }) {
  const by = run_id ? link("Made by a run", `#/runs/${run_id}`) : (member_name ?? "An unknown writer");
  const save = iconButton(`Download the version of ${when(created_at)}`, "download", () =>
    download(file, id),
  );
  return item(when(created_at), dotted(by, size(bytes), current && "current"), save);
}

/** In words, since a badge would pass for the document's status. @param {Api<"Run">} run */
const runRow = (run) =>
  item(
    link(labelOf(run.workflow), `#/runs/${run.id}`),
    dotted(startedBy(run), when(run.created_at)),
    h("span.muted", runOutcome(run)),
  );
