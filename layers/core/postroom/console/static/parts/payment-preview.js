// @ts-check
// A plan as the person sees it before paying.

import { h } from "../lib/dom.js";
import { money } from "../lib/locale.js";
import { count } from "../lib/words.js";
import { accountTicks, forAnotherAdmin } from "./payment-accounts.js";
import { filesOf, movesMoney } from "./payment-plan.js";
import { bankWarnings, leftOutList, transferRow } from "./transfers.js";

/** @typedef {import("./payment-plan.js").Plan} Plan */

/** @param {Plan} plan */
export function planSummary(plan) {
  const [transfers, files] = [plan.transfers.filter(movesMoney).length, filesOf(plan).length];
  if (!files) return "Nothing can be paid now.";
  return `${money(plan.total, "EUR")} in ${count(transfers, "transfer")}, ${count(files, "file")}`;
}

/** @param {Plan} plan @param {(account: Api<"Account">) => unknown} leaveOut */
export function planView(plan, leaveOut) {
  const inFiles = new Set(filesOf(plan).flat());
  const covered = plan.transfers.filter((each) => !movesMoney(each));
  const [settled, waiting] = [true, false].map((is) => covered.filter((each) => inFiles.has(each) === is));
  return [
    bankWarnings(plan),
    accountTicks(plan.unconfirmed, leaveOut),
    forAnotherAdmin(plan.theirs),
    section("Transfers", plan.transfers.filter(movesMoney)),
    section("Covered by credit notes", settled),
    section("Covered by credit notes, and settled with a later file", waiting),
    leftOutList(plan.left_out),
  ];
}

/** @param {string} title @param {Api<"PlannedTransfer">[]} transfers */
const section = (title, transfers) =>
  transfers.length > 0 &&
  h("section", { "aria-label": title }, h("h3", title), h("ul.list.boxed", transfers.map(transferRow)));
