// @ts-check

import { may } from "../lib/api.js";
import { h, live } from "../lib/dom.js";
import { say } from "../lib/feedback.js";
import { ask } from "../lib/routes.js";
import { changed, watch } from "../lib/watch.js";
import { labelOf, nameOf, when } from "../lib/words.js";
import { button, card, dotted, heading, link, linkButton, notice } from "../parts/basics.js";
import { codingCard } from "../parts/coding.js";
import { fieldsView } from "../parts/fields.js";
import { flagNotices } from "../parts/flags.js";
import { field, formDialog, input } from "../parts/forms.js";
import { decideAll } from "../parts/invoice-actions.js";
import { pagedList } from "../parts/pages.js";
import { markPaidButton, paidNotice } from "../parts/paid.js";
import { askToPay } from "../parts/paying.js";
import { historyItem } from "../parts/record-history.js";
import { amountOf, owedOf, statusOfRecord, titleOf } from "../parts/records.js";
import { viewer } from "../parts/viewer.js";

/** @param {Visit} visit */
export default async function invoice({ id = "", signal }) {
  const [top, flags, left] = [live(header), h("div.live"), h("div.live")];
  const [approval, paid, coding] = [live(approvalNotice), live(paidNotice), live(codingCard)];
  const highlight = (/** @type {Place} */ place) =>
    preview.highlight(place).catch((/** @type {Error} */ error) => say(error.message, "bad"));
  const fields = live((/** @type {Fields} */ data, /** @type {Place[]} */ places) =>
    card(
      "Fields",
      null,
      h(
        "div.padded",
        Object.keys(data).length ? fieldsView(data, places, highlight) : h("p.muted", "Nothing was read."),
      ),
    ),
  );
  /** @type {ReturnType<typeof viewer>} */
  let preview;
  let [version, flagged] = ["", ""];

  await watch(signal, async () => {
    const record = await ask("GET /records/{id}", { at: { id } });
    if (version !== record.version_id) {
      version = record.version_id;
      preview = viewer({ id: record.document_id, key: record.key }, version, signal);
      left.replaceChildren(preview.node);
    }
    if (flagged !== JSON.stringify(record.flags))
      flags.replaceChildren(...(await flagNotices(record, record.flags, signal)));
    flagged = JSON.stringify(record.flags);
    top.show(record);
    for (const part of [approval, paid, coding]) part.show(record);
    fields.show(record.fields, record.evidence);
  });
  const keyOf = (/** @type {Api<"Event">} */ event) => `${event.at} ${event.action}`;
  const history = await pagedList({
    signal,
    path: `/records/${id}/history`,
    draw: historyItem,
    keyOf,
    empty: () => null,
  });
  return [
    top.node,
    approval.node,
    paid.node,
    h(
      "div.split",
      left,
      h("div.stack", flags, coding.node, fields.node, card("History", null, history.node)),
    ),
  ];
}

/** @param {Invoice} record */
function header(record) {
  const can = (/** @type {string} */ action) => record.actions.includes(action);
  const reopen = async () => {
    await ask("POST /records/{id}/reopen", { at: { id: record.id } });
    changed();
  };
  const review = `#/review/${record.id}?alone`;
  return heading(titleOf(record), {
    trail: [["Invoices", "#/invoices"]],
    beside: statusOfRecord(record),
    about: dotted(
      amountOf(record),
      owedOf(record) && h("strong", owedOf(record)),
      record.lane !== "main" && labelOf(record.lane),
      link(nameOf(record.key), `#/documents/${record.document_id}`),
      `received ${when(record.created_at)}`,
    ),
    actions: [
      can("dismiss") && button("Dismiss", () => askToDismiss(record)),
      can("reopen") && button("Reopen", reopen),
      markPaidButton(record),
      can("accept") || (record.draft && can("correct"))
        ? linkButton("Review", review, { look: "primary" })
        : can("correct") && linkButton("Correct", review, { symbol: "edit" }),
      can("approve") &&
        button("Approve", () => decideAll([record], "approve", "approved"), { look: "primary" }),
      can("pay") && button("Pay", () => askToPay([record]), { look: "primary" }),
    ],
  });
}

/** Why an admin is not offered to approve. @param {Invoice} record */
const approvalNotice = ({ status, actions }) =>
  status === "awaiting_approval" &&
  may("team:manage") &&
  !actions.includes("approve") &&
  notice(
    "busy",
    "Another admin must approve this",
    "You uploaded or corrected it, or you are signed in by a link or a token from someone who did.",
  );

/** @param {Invoice} record */
function askToDismiss({ id, revision }) {
  const reason = input({ maxlength: 200 });
  const content = [
    h("p", "It will be in no total and cannot be paid. You can reopen it."),
    h("p", "If it was paid in another way, have it marked as paid instead: then its VAT still counts."),
    field("Why (optional)", reason),
  ];
  formDialog("Dismiss this invoice?", content, "Dismiss", async () => {
    await ask("POST /records/{id}/dismiss", { at: { id }, body: { revision, reason: reason.value } });
  });
}
