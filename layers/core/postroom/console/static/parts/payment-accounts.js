// @ts-check
// The accounts that a payment would go to, and that nobody has confirmed yet.

import { h } from "../lib/dom.js";
import { spacedIban } from "../lib/locale.js";
import { count } from "../lib/words.js";
import { button, dotted, item, notice } from "./basics.js";
import { field, input } from "./forms.js";

/** @typedef {Api<"Account">} Account */

const KINDS = { first: "First account", changed: "Changed account", typed: "Account typed by hand" };
const ADVICE = "Ask the vendor, by a number that you already have.";

/** @param {Account} account */
const holderOf = ({ name, payee }) => (payee ? `${payee}, and that ${name} wants it paid there` : name);

/** One tick for all first accounts, and one for each other. @param {Account[]} accounts @param {(account: Account) => unknown} leaveOut */
export function accountTicks(accounts, leaveOut) {
  /** @param {Account[]} some @param {string} label */
  const ticked = (some, label) => {
    const row = (/** @type {Account} */ account) =>
      accountRow(
        account,
        button("Leave out", () => leaveOut(account), {
          look: "small",
          "aria-label": `Leave out ${spacedIban(account.iban)} of ${account.name}`,
        }),
      );
    return [h("ul.list.accounts", some.map(row)), field(label, input({ type: "checkbox" }))];
  };
  const first = accounts.filter(({ kind }) => kind === "first");
  const grave = (/** @type {Account} */ account) =>
    notice("bad", `${KINDS[account.kind]}: ${account.name}`, [
      ADVICE,
      ticked([account], `I have checked that ${spacedIban(account.iban)} belongs to ${holderOf(account)}`),
    ]);
  return [
    accounts.filter(({ kind }) => kind !== "first").map(grave),
    first.length > 0 &&
      notice(
        "busy",
        `${count(first.length, "account")} to be paid for the first time`,
        ticked(first, "I have checked that each first account is the one that its vendor gave"),
      ),
  ];
}

/** @param {Account[]} accounts */
export const forAnotherAdmin = (accounts) =>
  accounts.length > 0 &&
  notice("warn", "Another admin must confirm these accounts", [
    "Their invoices are left out. It takes an admin who neither uploaded nor typed them, and who is not signed in by a link from someone who did.",
    h(
      "ul.list.accounts",
      accounts.map((account) => accountRow(account)),
    ),
  ]);

/** @param {Account} account @param {Node} [action] */
const accountRow = ({ name, payee, iban, kind, known_accounts, record_ids }, action) =>
  item(
    [name, h("div.number", spacedIban(iban))],
    [
      dotted(KINDS[kind], payee && `held by ${payee}`, count(record_ids.length, "invoice")),
      known_accounts.length > 0 && h("div", `Known before: ${known_accounts.map(spacedIban).join(", ")}`),
    ],
    action,
  );
