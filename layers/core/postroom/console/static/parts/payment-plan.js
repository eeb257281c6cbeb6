// @ts-check
// What paying some invoices would do, and the files that carry out exactly that.

import { roughly } from "../lib/json.js";
import { ask } from "../lib/routes.js";

// As the API takes them.
const IN_A_FILE = 500;
export const MOST_PREVIEWED = 5000;

/** @typedef {Api<"Preview"> & { theirs: Api<"Account">[] }} Plan `theirs` take another admin's confirmation. */

/** Those that can be paid alone go first, since the others may need their accounts. @param {Invoice[]} records */
export const idsToPay = (records) =>
  records
    .toSorted((one, other) => Number(Boolean(one.not_payable)) - Number(Boolean(other.not_payable)))
    .slice(0, MOST_PREVIEWED)
    .map(({ id }) => id);

/** Without the invoices whose account this person cannot confirm. @param {string[]} ids @param {string} day @returns {Promise<Plan>} */
export async function planFor(ids, day) {
  const nothing = { total: 0, transfers: [], unconfirmed: [], left_out: [], hindrance: null, warnings: [] };
  if (!ids.length) return { ...nothing, execution_date: day, theirs: [] };
  const preview = await ask("POST /payments/preview", { body: { record_ids: ids, execution_date: day } });
  const theirs = preview.unconfirmed.filter((account) => !account.can_confirm);
  if (!theirs.length) return { ...preview, theirs };
  const barred = new Set(theirs.flatMap((account) => account.record_ids));
  const others = ids.filter((id) => !barred.has(id));
  const rest = await planFor(others, day);
  return { ...rest, theirs: [...theirs, ...rest.theirs] };
}

/** False for an invoice that credit notes cover. @param {Api<"PlannedTransfer">} transfer */
export const movesMoney = (transfer) => roughly(transfer.amount) !== 0;

/** Invoices that credit notes cover make no file by themselves. @param {Plan} plan */
export const filesOf = ({ transfers }) =>
  Array.from({ length: Math.ceil(transfers.length / IN_A_FILE) }, (_, at) =>
    transfers.slice(at * IN_A_FILE, (at + 1) * IN_A_FILE),
  ).filter((file) => file.some(movesMoney));

/** Gives each file once it is made. All the plan's accounts are confirmed by it. @param {Plan} plan */
export async function* makeFiles(plan) {
  for (const file of filesOf(plan)) {
    const body = {
      record_ids: file.map((each) => each.record_id),
      revisions: Object.fromEntries(file.map((each) => [each.record_id, each.revision])),
      checks: Object.fromEntries(file.map((each) => [each.record_id, each.check])),
      confirm_accounts: plan.unconfirmed.map(({ iban }) => iban),
      execution_date: plan.execution_date,
    };
    yield await ask("POST /payments", { body });
  }
}
