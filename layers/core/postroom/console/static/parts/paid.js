// @ts-check
// How an invoice was paid, and an admin's word that it was, or that a whole payment file was.

import { may } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { exact, roughly } from "../lib/json.js";
import { day, money, today } from "../lib/locale.js";
import { digitsOf } from "../lib/numbers.js";
import { ask } from "../lib/routes.js";
import { button, dotted, link, notice } from "./basics.js";
import { checkedField } from "./controls.js";
import { field, formDialog, input } from "./forms.js";

/** @param {Invoice} record */
export const isCredit = (record) => roughly(record.amount ?? 0) < 0;

/** @param {string} value */
const dayInput = (value) => input({ type: "date", value, min: "2000-01-01", max: today(), required: true });

/** @param {Invoice} record */
export function paidNotice(record) {
  const { paid, payment_id, fields } = record;
  const file = payment_id && may("books:read") && link("The payment file", `#/payments/${payment_id}`);
  if (!paid) return file && notice("quiet", "In a payment file", dotted("Not yet seen as paid", file));
  const settled = isCredit(record) ? "Refunded" : "Paid";
  const [verb, source] = {
    statement: [
      settled,
      `Shown by the bank's statement${paid.by_name ? `, matched by ${paid.by_name}` : ""}`,
    ],
    admin: [settled, `Marked by ${paid.by_name ?? "a former member"}`],
    set_off: ["Set off", isCredit(record) ? "Used up by invoices" : "Covered by credit notes"],
  }[paid.source];
  const about = dotted(
    paid.source !== "set_off" && money(paid.amount, fields.currency),
    roughly(paid.discount) && `${money(paid.discount, fields.currency)} discount`,
    source,
    paid.line_id && may("team:manage") && link("The bank's line", `#/books/statements?line=${paid.line_id}`),
    file,
  );
  const undo = record.actions.includes("unmark_paid") && button("Undo", () => askToUnmark(record));
  return notice("quiet", `${verb} on ${day(paid.date)}`, about, undo);
}

/** @param {Invoice} record */
export function markPaidButton(record) {
  const verb = isCredit(record) ? "Mark as refunded" : "Mark as paid";
  return record.actions.includes("mark_paid") && button(verb, () => askToMark(record, verb));
}

/** @param {Invoice} record @param {string} verb */
function askToMark(record, verb) {
  const on = dayInput(today());
  const amount = checkedField(
    "Amount (optional)",
    input({ inputmode: "decimal", oninput: () => offerInFull(false) }),
    (/** @type {string} */ typed) => exact(digitsOf(typed).replace(/^-/, "")),
    isCredit(record)
      ? "Left empty, it is all that is left of the credit note."
      : "Left empty, it is what was owed on that day, after credit notes and discount.",
  );
  const inFull = input({ type: "checkbox" });
  const question = field("Nothing more is owed, though the amounts differ", inFull);
  const offerInFull = (/** @type {boolean} */ offered) => {
    question.hidden = !offered;
    Object.assign(inFull, { checked: false, required: offered });
  };
  offerInFull(false);
  const about = isCredit(record)
    ? "The vendor has paid it back, so it is set off against no invoice."
    : record.payment_id
      ? "The bank has carried out its transfer. Its payment file can then no longer be cancelled."
      : "It was paid by card, in cash or in another way, and is to go into no payment file.";
  const content = [h("p", about), h("div.columns", field("Day", on), amount.node), question];
  formDialog(verb, content, verb, async () => {
    const body = {
      date: on.value,
      amount: amount.read(),
      in_full: inFull.checked,
      revision: record.revision,
    };
    try {
      await ask("POST /records/{id}/paid", { at: { id: record.id }, body });
    } catch (error) {
      if (Object(error).code === "amount_differs") offerInFull(true);
      throw error;
    }
  });
}

/** @param {Invoice} record */
function askToUnmark(record) {
  const then = record.payment_id
    ? "It stays in its payment file."
    : `It is open again, and can be ${isCredit(record) ? "set off" : "paid a second time"}.`;
  const text = h("p", then, record.paid?.line_id && " The bank's line waits to be matched again.");
  const undo = async () => void (await ask("DELETE /records/{id}/paid", { at: { id: record.id } }));
  formDialog(`Was it not ${isCredit(record) ? "refunded" : "paid"}?`, text, "Undo", undo, { look: "danger" });
}

/** @param {Api<"PaymentDetail">} file */
export function filePaidButtons(file) {
  const standing = file.transfers.filter((each) => !each.returned_on);
  return [
    standing.some((each) => each.paid_on) && button("Undo paid", () => askToUnmarkFile(file)),
    standing.some((each) => !each.paid_on) && button("Mark as paid", () => askToMarkFile(file)),
  ];
}

/** @param {Api<"PaymentDetail">} file */
function askToMarkFile({ id, execution_date }) {
  const on = dayInput(execution_date < today() ? execution_date : today());
  const text = "The bank has carried out all of this file. Importing its statement says the same.";
  formDialog("Mark the file as paid", [h("p", text), field("Day", on)], "Mark as paid", async () => {
    await ask("POST /payments/{id}/paid", { at: { id }, body: { date: on.value } });
  });
}

/** @param {Api<"PaymentDetail">} file */
function askToUnmarkFile({ id }) {
  const text = h("p", "The invoices that were marked with the whole file are scheduled again.");
  formDialog("Was the file not paid?", text, "Undo", async () => {
    const { transfers } = await ask("DELETE /payments/{id}/paid", { at: { id } });
    const someStay = transfers.some((each) => each.paid_on && !each.returned_on);
    return someStay && "What a statement shows, or was marked singly, stays paid. Undo that at its invoice";
  });
}

/** @param {Api<"PaymentDetail">} file @param {Api<"MadeTransfer">} transfer */
export function refusedButton({ id, carried_out }, { record_id, name, paid_on, returned_on }) {
  if (!carried_out || paid_on || returned_on || !may("team:manage")) return false;
  const text = `Say so only if the bank will not pay ${name} from this file: the invoice can then be paid again.`;
  const refuse = async () =>
    void (await ask("POST /payments/{id}/refused", { at: { id }, body: { record_id } }));
  return button("Refused", () =>
    formDialog("Did the bank refuse this transfer?", h("p", text), "It was refused", refuse, {
      look: "danger",
    }),
  );
}
