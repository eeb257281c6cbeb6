// @ts-check
// Transfers, and what is left out of them, as a preview and a payment file both show them.

import { h } from "../lib/dom.js";
import { roughly } from "../lib/json.js";
import { day, money, spacedIban, today } from "../lib/locale.js";
import { forPeople, sentence } from "../lib/messages.js";
import { count } from "../lib/words.js";
import { badge, dotted, item, link, notice } from "./basics.js";
import { withFlagNames } from "./reasons.js";
import { recordHref } from "./records.js";

const MOST_UNFOLDED = 5;

/** @param {Api<"Payment">} file */
export const fileTitle = (file) => `${count(Number(file.count), "transfer")} on ${day(file.execution_date)}`;

/** @param {Api<"MadeTransfer"> & { due_date?: string | null }} transfer */
export const transferRow = (transfer) => transferRowWith(transfer, false);

/** @param {Parameters<typeof transferRow>[0]} transfer @param {unknown} action */
export function transferRowWith(transfer, action) {
  const { record_id, name, on_behalf_of, iban, amount, reference, credits, discount, due_date } = transfer;
  const less = [
    ...credits.map((credit) => `${money(credit.amount, "EUR")} of credit note ${credit.number}`),
    ...(roughly(discount) ? [`${money(discount, "EUR")} discount`] : []),
  ];
  return item(
    link(name, recordHref({ id: record_id })),
    [
      dotted(
        on_behalf_of && `For ${on_behalf_of}`,
        reference,
        spacedIban(iban),
        due_date && `due ${day(due_date)}`,
      ),
      less.length > 0 && h("div", `Less ${less.join(", ")}`),
    ],
    due_date && due_date < today() && badge("Overdue", "bad", "clock"),
    transfer.returned_on
      ? badge(`Came back ${day(transfer.returned_on)}`, "warn", "alert")
      : transfer.paid_on && badge(`Paid ${day(transfer.paid_on)}`, "good", "check"),
    action,
    h("strong.number", money(amount, "EUR")),
  );
}

/** @param {{ warnings: string[] }} file */
export const bankWarnings = ({ warnings }) =>
  warnings.map((warning) => notice("warn", "Your bank may refuse this file", sentence(warning)));

/** Folded away if it is long. @param {Api<"LeftOut">[]} leftOut */
export function leftOutList(leftOut) {
  const rows = leftOut.map(({ record_id, name, reason }) =>
    item(link(name, recordHref({ id: record_id })), forPeople(withFlagNames(reason))),
  );
  const summary = h("summary", `Left out: ${rows.length.toLocaleString("en")}`);
  return (
    rows.length > 0 && h("details", { open: rows.length <= MOST_UNFOLDED }, summary, h("ul.list.boxed", rows))
  );
}
