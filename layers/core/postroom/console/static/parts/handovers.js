// @ts-check
// Making a hand-over, fetching it again and taking it back.

import { idempotencyKey } from "../lib/api.js";
import { NO_REDIRECT, save } from "../lib/bytes.js";
import { h } from "../lib/dom.js";
import { say } from "../lib/feedback.js";
import { money } from "../lib/locale.js";
import { forPeople } from "../lib/messages.js";
import { ask, send } from "../lib/routes.js";
import { count } from "../lib/words.js";
import { field, formDialog, input } from "./forms.js";

export const FORMATS = new Map([
  ["datev", "DATEV"],
  ["xero", "Xero"],
]);

/** @param {string} id */
export const handoverHref = (id) => `#/books/accountant?${new URLSearchParams({ handover: id })}`;

/** @param {Api<"Handover"> | Api<"HandoverPreview">} handover */
export function handoverSummary({ count: records, totals, left_out_count, changed_count }) {
  const sums = totals.map(({ total, currency }) => money(total, currency)).join(" + ");
  return [
    records ? `${count(records, "invoice")} for ${sums}` : "No new invoice",
    left_out_count && `${left_out_count.toLocaleString("en")} left out`,
    changed_count && `${changed_count.toLocaleString("en")} changed`,
  ]
    .filter(Boolean)
    .join(", ");
}

/** @param {{ id: string, format: string }} handover */
export const saveHandover = async ({ id, format }) =>
  save(
    await send("GET /handovers/{id}/content", { at: { id }, query: { redirect: NO_REDIRECT } }),
    `${format}-${id}.zip`,
  );

/** @param {Api<"HandoverPreview">} preview @param {{ from?: string, to?: string }} period of which it is */
export function askToHandOver(preview, period) {
  const body = { ...period, format: preview.format, idempotency_key: idempotencyKey() };
  const content = [
    h("p", h("strong", `${handoverSummary(preview)}.`)),
    h("p", "You get a ZIP to send to your accountant. What is in it will be in no later one."),
  ];
  formDialog(`Hand over for ${FORMATS.get(preview.format)}?`, content, "Hand over", async () => {
    const made = await ask("POST /handovers", { body });
    location.hash = handoverHref(made.id);
    saveHandover(made).catch((error) =>
      say(`It is made, but not downloaded. ${forPeople(error.message)}`, "bad"),
    );
  });
}

/** @param {Api<"Handover">} handover */
export function askToTakeBack({ id }) {
  const content = [
    h("p", "Its invoices go into the next one. If the accountant has imported it, they are booked twice."),
    field("The accountant has not imported it", input({ type: "checkbox", required: true })),
  ];
  const takeBack = async () => void (await ask("POST /handovers/{id}/cancel", { at: { id } }));
  formDialog(`Take back hand-over ${id}?`, content, "Take back", takeBack, { look: "danger" });
}
