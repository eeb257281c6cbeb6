// @ts-check

import { may } from "../../lib/api.js";
import { h, live } from "../../lib/dom.js";
import { day } from "../../lib/locale.js";
import { ask } from "../../lib/routes.js";
import { watch } from "../../lib/watch.js";
import { when } from "../../lib/words.js";
import { badge, button, card, dotted, iconButton, item, link, notice } from "../../parts/basics.js";
import { select } from "../../parts/forms.js";
import { handoverContents } from "../../parts/handover-contents.js";
import {
  FORMATS,
  askToHandOver,
  askToTakeBack,
  handoverHref,
  handoverSummary,
  saveHandover,
} from "../../parts/handovers.js";
import { askForLedger } from "../../parts/ledger-settings.js";
import { pagedList } from "../../parts/pages.js";
import { dayControl, months, report } from "../../parts/report.js";

/** @param {Visit} visit */
export default async function accountant(visit) {
  const { query, signal } = visit;
  const id = query.get("handover");
  if (id) return oneHandover(id, signal);
  let lastFormat = "";
  const earlier = await pagedList({
    signal,
    path: "/handovers",
    draw: row,
    onPage: (/** @type {Api<"Page_Handover_">} */ { items }) => void (lastFormat ||= items[0]?.format),
    empty: () => h("p.padded.muted", "None yet."),
  });
  /** @type {import("../../parts/report.js").Control[]} */
  const controls = [
    ["format", "For", select([...FORMATS], lastFormat || "datev", { required: true })],
    ["from", "From (optional)", dayControl("")],
    ["to", "To", dayControl(months(1)[1])],
  ];
  const settings = may("team:manage") && button("Settings", askForLedger, { symbol: "sliders" });
  return [report(visit, controls, preview, settings), card("Earlier hand-overs", null, earlier.node)];
}

/** @param {Record<string, string>} values */
async function preview({ format, from, to }) {
  const period = { from: from || undefined, to: to || undefined };
  const query = { ...period, format: /** @type {Api<"Handover">["format"]} */ (format) };
  const next = await ask("GET /handovers/preview", { query });
  const handOver =
    may("team:manage") &&
    next.count + next.changed_count > 0 &&
    button("Hand over", () => askToHandOver(next, period), { look: "primary" });
  const about = from
    ? "A late invoice from before this period stays behind. Leave “From” empty to take it along."
    : "It holds what the accountant does not have yet, late invoices of earlier months too.";
  return [
    card(
      "The next hand-over",
      handOver,
      h("div.padded", h("strong", handoverSummary(next)), h("p.hint", about)),
    ),
    handoverContents(next, period),
  ];
}

/** @param {Api<"Handover">} handover */
const titleOf = ({ id, format }) => `Hand-over ${id} for ${FORMATS.get(format)}`;

/** @param {Api<"Handover">} handover */
const aboutIt = (handover) =>
  dotted(
    handoverSummary(handover),
    handover.since && `from ${day(handover.since)}`,
    handover.until && `up to ${day(handover.until)}`,
    `made ${when(handover.created_at)}`,
    handover.created_by_name,
  );

/** @param {Api<"Handover">} handover */
const row = (handover) =>
  item(
    link(titleOf(handover), handoverHref(handover.id)),
    aboutIt(handover),
    handover.status === "made"
      ? iconButton(`Download hand-over ${handover.id}`, "download", () => saveHandover(handover))
      : badge("Taken back", "quiet", "minus"),
  );

/** @param {string} id @param {AbortSignal} signal */
async function oneHandover(id, signal) {
  const view = live((/** @type {Api<"HandoverDetail">} */ handover) => {
    const actions = handover.status === "made" && [
      may("team:manage") && button("Take back", () => askToTakeBack(handover)),
      button("Download", () => saveHandover(handover), { symbol: "download", look: "primary" }),
    ];
    return [
      card(titleOf(handover), actions, h("p.padded", aboutIt(handover))),
      !actions && notice("quiet", "This hand-over was taken back", "Its invoices go into the next one."),
      handoverContents(handover),
    ];
  });
  await watch(signal, async () => view.show(await ask("GET /handovers/{id}", { at: { id } })));
  return view.node;
}
