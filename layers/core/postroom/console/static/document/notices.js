// @ts-check
// What a person should know of a document before anything else.

import { may } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { money } from "../lib/locale.js";
import { ask } from "../lib/routes.js";
import { changed } from "../lib/watch.js";
import { button, dotted, notice } from "../parts/basics.js";
import { documentLink } from "../parts/files.js";
import { paidNotice } from "../parts/paid.js";
import { rerunButton, runNotice } from "../parts/runs.js";

const ANY_OF = new Intl.ListFormat("en", { type: "disjunction" });

/** @param {import("./facts.js").Facts} facts */
export const notices = ({ file, processing: { source }, record, events, approval, earlier }) => [
  file.stale &&
    notice("warn", "This is out of date", "The document that it was made from has changed or is gone."),
  source && notice("busy", null, [file.is_part ? "Part of " : "Made from ", documentLink(source)]),
  earlier.length > 0 &&
    notice("quiet", "Another document had this name before", [
      "It is kept as ",
      dotted(...earlier.map((each) => documentLink(each))),
    ]),
  file.latest_run && aboutTheRun(file.latest_run, record),
  record?.status === "dismissed" && dismissal(record, events?.items ?? []),
  record && approval?.excess && awaited(record, approval.excess, approval.approvers),
  record && paidNotice(record),
];

/** @param {Api<"Run">} run @param {Invoice} [record] */
function aboutTheRun(run, record) {
  // Only a better file helps one that cannot be read.
  const again = run.status === "failed" && run.error?.code !== "unreadable" && rerunButton(run);
  const isFlagged = record?.draft && !record.outdated && !again;
  return (run.waiting || !isFlagged) && runNotice(run, again);
}

/** @param {Invoice} record @param {Api<"Event">[]} events */
function dismissal({ id, actions }, events) {
  const last = events.find(({ action }) => action === "dismissed" || action === "reopened");
  const made = last?.action === "dismissed" ? last : undefined;
  const reopen = async () => {
    await ask("POST /records/{id}/reopen", { at: { id } });
    changed();
  };
  const title = made ? `Dismissed by ${made.member_name ?? "a former member"}` : "This is set aside";
  return notice("quiet", title, made?.detail.reason, actions.includes("reopen") && button("Reopen", reopen));
}

/** @param {Invoice} record @param {Api<"Excess">} excess @param {string[]} approvers */
function awaited(record, { amount, currency, limit, limit_currency }, approvers) {
  const [most, had] = [money(limit, limit_currency), money(amount, currency)];
  const isLowered = had !== money(record.amount, record.currency).replace(/[-−]/, "");
  const why = ![limit_currency, ""].includes(currency)
    ? `The limit is ${most}, and an amount in another currency always takes a second person.`
    : `${isLowered ? `It has been for ${had}, which` : had} is above the limit of ${most}.`;
  if (record.actions.includes("approve")) return notice("busy", "This waits for your approval", why);
  const who = approvers.length
    ? `${ANY_OF.format(approvers)} can approve it.`
    : "Every admin has uploaded or corrected it, so nobody can approve it until the team has another.";
  const whyNotYou =
    "You uploaded or corrected it, or you are signed in by a link or a token from someone who did.";
  return may("team:manage")
    ? notice("busy", "Another admin must approve this", [h("p", `${why} ${who}`), h("p.hint", whyNotYou)])
    : notice("busy", "This waits for approval", `${why} ${who}`);
}
