// @ts-check
// A line of a statement: what the bank says, what it has paid or may pay, and what an admin can say of it.

import { h } from "../lib/dom.js";
import { say } from "../lib/feedback.js";
import { day, money, spacedIban } from "../lib/locale.js";
import { forPeople } from "../lib/messages.js";
import { ask } from "../lib/routes.js";
import { changed } from "../lib/watch.js";
import { badge, button, dotted, item } from "./basics.js";
import { askToMatch } from "./line-matching.js";
import { briefLink } from "./records.js";

/** @typedef {Api<"Line">} Line */

const MOST_UNFOLDED = 3;
/** @type {Record<Line["state"], [text: string, tone: string, symbol?: string]>} */
export const STATES = {
  waiting: ["To decide", "warn", "alert"],
  unmatched: ["No invoice", "quiet"],
  matched: ["Matched", "good", "check"],
  ignored: ["Ignored", "quiet", "minus"],
};

/** @param {Line} line */
export function lineRow(line) {
  /** @param {"ignore" | "reopen"} action @param {string} outcome */
  const decide = (action, outcome) => async () => {
    await ask(`POST /statements/lines/{id}/${action}`, { at: { id: line.id } });
    changed();
    say(outcome);
  };
  const ignore = decide(
    "ignore",
    line.records.length ? "The line keeps what it has matched" : "The line is now under Ignored",
  );
  const actions = [
    ["waiting", "unmatched"].includes(line.state) && [
      button("Match", () => askToMatch(line, said(line)), { look: "small" }),
      button(line.candidates.length ? "None of these" : "Ignore", ignore, { look: "small" }),
    ],
    line.can_reopen && button("Undo", decide("reopen", "The line is open again"), { look: "small" }),
  ];
  return said(
    line,
    [
      recordList("Matched with", line.records),
      recordList("It may be for", line.candidates),
      h("div.row.verbs", actions),
    ],
    badge(...STATES[line.state]),
  );
}

/** @param {Line} line @param {unknown} [below] @param {Node} [state] */
function said(line, below, state) {
  const row = item(
    line.name || "No name given",
    [
      dotted(day(line.date), spacedIban(line.iban), line.text),
      line.reason && h("p.reason", forPeople(line.reason)),
      below,
    ],
    line.is_return && badge("Came back", "warn"),
    state,
    h("strong.number", money(line.amount, line.currency)),
  );
  row.classList.add("bank-line");
  return row;
}

/** @param {string} title @param {Api<"LineRecord">[]} records */
function recordList(title, records) {
  const rows = records.map((each) =>
    h("li", dotted(briefLink(each), day(each.date), money(each.amount, each.currency))),
  );
  if (rows.length > MOST_UNFOLDED)
    return h("details", h("summary", `${title} ${rows.length.toLocaleString("en")} invoices`), h("ul", rows));
  return rows.length > 0 && h("div", `${title}:`, h("ul", rows));
}
