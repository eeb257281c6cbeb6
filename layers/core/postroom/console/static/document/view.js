// @ts-check
// The one screen of a document: its pages, and beside them its fields, to read or to correct.

import { fill, h, live } from "../lib/dom.js";
import { say } from "../lib/feedback.js";
import { underWay, watch } from "../lib/watch.js";
import { codingCard } from "../parts/coding.js";
import { flagNotices } from "../parts/flags.js";
import { packetCard } from "../parts/packet.js";
import { recordHref } from "../parts/records.js";
import { warningsNotice } from "../parts/runs.js";
import { dropZone } from "../parts/uploads.js";
import { correctingHref, desk, mayWorkOn } from "../review/desk.js";
import { fieldsCard, laneTabs, noFieldsCard, paymentCard, resultsCard, sharingCard } from "./cards.js";
import { factsOf } from "./facts.js";
import { header } from "./header.js";
import { historyCard } from "./history.js";
import { notices } from "./notices.js";
import { pagesOf } from "./pages.js";
import { askToReplace } from "./questions.js";

/**
 * @typedef {import("./facts.js").Facts} Facts
 * @typedef {import("../review/desk.js").Leave} Leave
 * @typedef {{ position: string | false, lastDone: unknown, leave: Leave }} Queue
 */

/** In the `queue` it is always being corrected. @param {string} id @param {{ lane?: string | null, correcting?: boolean, queue?: Queue, signal: AbortSignal }} options */
export async function documentView(id, { lane, correcting = false, queue, signal }) {
  const load = factsOf(id, lane);
  /** @type {Facts} */
  let facts;
  /** @type {ReturnType<typeof pagesOf>} */
  let pages;
  let shownVersions = "";
  /** @type {Awaited<ReturnType<typeof desk>> | undefined} */
  let open;

  const [left, flags, work] = [h("div.live"), h("div.live"), h("div.live")];
  const top = live((/** @type {boolean} */ isAtWork) =>
    header(facts.file, facts.record, {
      hasOutputs: facts.processing.derived.length > 0,
      correct: isAtWork ? undefined : () => turnTo(true),
      position: queue?.position,
    }),
  );
  const told = live(() => notices(facts), { role: "status" });
  const fields = live(() =>
    facts.record ? fieldsCard(facts.record, (place) => pages.highlight(place)) : noFieldsCard(facts.file),
  );
  const [lanes, warnings, results, sharing] = [laneTabs, warningsNotice, resultsCard, sharingCard].map(
    (each) => live(each),
  );
  const [partsFirst, partsLater] = [0, 1].map(() =>
    live((/** @type {boolean} */ isHere) => isHere && packetCard(facts.file, facts.parts)),
  );
  const books = live(
    (/** @type {Invoice} */ record) =>
      record?.payable && [paymentCard(record), (record.coding || !record.draft) && codingCard(record)],
  );
  const past = live(() => historyCard(facts));
  let flagged = "";

  /** While a person types, they stay as they are. */
  function drawPages() {
    const [newest, read] = [facts.file.version_id, (facts.record ?? facts.file).version_id];
    if (open || shownVersions === read + newest) return;
    shownVersions = read + newest;
    fill(left, (pages = pagesOf(facts.file, read, newest, signal)).node);
  }

  async function drawDesk() {
    const { record } = facts;
    if (!record || !(queue || (correcting && mayWorkOn(record)))) return;
    // One that was opened on a dismissed record has no controls, and gets them once that is reopened.
    if (open && (open.wasWorkable || !mayWorkOn(record))) return;
    open = await desk(record, { pages, signal, queued: Boolean(queue), leave: queue?.leave ?? leave });
    fill(work, open.node);
    if (work.isConnected) open.begin();
  }

  async function drawFlags() {
    const record = open ? undefined : facts.record;
    if (flagged === JSON.stringify([record?.flags, record?.fields])) return;
    fill(flags, record && (await flagNotices(record, record.flags, signal)));
    flagged = JSON.stringify([record?.flags, record?.fields]);
  }

  /** Each part is drawn again only if what it is given has changed. */
  async function redraw() {
    const { file, record, processing, parts, events, approval, versions } = facts;
    drawPages();
    await drawDesk();
    await drawFlags();
    fields.node.hidden = books.node.hidden = Boolean(open);
    top.show(Boolean(open), file, record, processing.derived.length);
    told.show(file, record, processing.source, approval, facts.earlier);
    lanes.show(queue ? [] : facts.lanes, record);
    warnings.show(
      facts.warnings.filter((text) => !record?.flags.some(({ message }) => text.includes(message))),
    );
    const arePartsFirst = !record || parts.items.length > 0 || parts.doubts.length > 0;
    partsFirst.show(arePartsFirst, file, parts);
    partsLater.show(!arePartsFirst, file, parts);
    fields.show(record ?? file);
    books.show(record);
    results.show(id, processing.derived);
    sharing.show(file, facts.grants);
    past.show(events, versions, processing.runs);
    dispatchEvent(new Event("retitled"));
  }

  // One at a time, so that a look and a click do not both open a desk.
  let drawing = Promise.resolve();
  const draw = () => (drawing = drawing.catch(() => {}).then(redraw));

  /** The address follows, so that a reload finds the same. @param {boolean} wanted */
  function turnTo(wanted) {
    if (!facts.record || signal.aborted) return;
    correcting = wanted;
    history.replaceState(history.state, "", (wanted ? correctingHref : recordHref)(facts.record));
    return draw();
  }

  /** @type {Leave} */
  async function leave(outcome, record) {
    if (outcome !== "skipped") {
      say(`The ${record.payable ? "invoice" : "document"} is ${outcome}`);
      dispatchEvent(new Event("settled"));
      await look();
    }
    open?.close();
    [open, correcting] = [undefined, false];
    await turnTo(false);
    (top.node.querySelector("a.button") ?? top.node.querySelector("h1")).focus();
  }

  const look = await watch(signal, async () => {
    facts = await load();
    await draw();
    return facts.processing.runs.some(underWay) || underWay(facts.file.latest_run);
  });
  addEventListener("shown", () => open?.begin(), { signal, once: true });
  const replace = (/** @type {{ file: File }[]} */ dropped) => askToReplace(facts.file, dropped);
  const beside = [lanes.node, flags, warnings.node, partsFirst.node, work, fields.node, books.node];
  const below = [results.node, partsLater.node, sharing.node, past.node];
  return [
    top.node,
    queue?.lastDone,
    told.node,
    h("div.split.one-document", left, h("div.stack", beside, below)),
    // @ts-expect-error: the first look has set it
    facts.file.permissions.includes("files:write") && dropZone(null, signal, replace),
  ];
}
