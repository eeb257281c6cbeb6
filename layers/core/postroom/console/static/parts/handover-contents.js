// @ts-check
// What a hand-over holds, leaves out and names as changed, in its preview and afterwards.

import { may } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { day, money } from "../lib/locale.js";
import { forPeople, sentence } from "../lib/messages.js";
import { ask } from "../lib/routes.js";
import { nameOf } from "../lib/words.js";
import { badge, button, card, dotted, item, link, linkButton, notice } from "./basics.js";
import { askToCode } from "./coding.js";
import { handoverHref } from "./handovers.js";
import { askForNumber } from "./ledger-settings.js";
import { withFlagNames } from "./reasons.js";
import { briefLink, invoicesHref, recordHref } from "./records.js";
import { longList } from "./report.js";

const FEW = 10;

/** With `period` it is a preview, and offers an admin the remedies. @param {Api<"HandoverPreview">} contents @param {object} [period] */
export function handoverContents({ warnings, left_out, changed, records, ...counts }, period) {
  const mayMend = Boolean(period) && may("team:manage");
  const codeMany =
    mayMend &&
    left_out.some(({ lacks }) => lacks.includes("coding")) &&
    link("Code many at once", invoicesHref({ ...period, uncoded: true }));
  const leftOutRow = (/** @type {Api<"UnhandedRecord">} */ each) =>
    item(
      link(nameOf(each.key), recordHref({ id: each.record_id })),
      h("p.reason", sentence(withFlagNames(each.reason))),
      mayMend && remedies(each),
    );
  return [
    warnings.length > 0 &&
      notice(
        "warn",
        "To check with the accountant",
        h(
          "ul",
          warnings.map((each) => h("li", forPeople(each))),
        ),
      ),
    section(
      "Left out",
      "These stay new, and go with a later hand-over.",
      left_out,
      counts.left_out_count,
      leftOutRow,
      codeMany,
    ),
    section(
      "Changed since they were handed over",
      "The notes in the ZIP name these once, for the accountant to correct by hand.",
      changed,
      counts.changed_count,
      changedRow,
    ),
    section(
      period ? "To hand over" : "Handed over",
      "Each goes with its original.",
      records,
      counts.count,
      handedRow,
    ),
  ];
}

/**
 * @template T
 * @param {string} title @param {string} about @param {T[]} listed @param {number} all
 * @param {(each: T) => Node} draw @param {unknown} [action]
 */
function section(title, about, listed, all, draw, action) {
  const cut =
    all > listed.length &&
    ` These are the first ${listed.length.toLocaleString("en")} of ${all.toLocaleString("en")}.`;
  return all > 0 && card(title, action, h("p.about", about, cut), longList(listed, draw, FEW));
}

/** @param {Api<"UnhandedRecord">} record */
function remedies({ record_id: id, vendor_id, lacks }) {
  const [look, review] = [{ look: "small" }, `#/review/${id}?alone`];
  const code = async () => askToCode([await ask("GET /records/{id}", { at: { id } })]);
  const number = async () => askForNumber(await ask("GET /vendors/{id}", { at: { id: vendor_id ?? "" } }));
  return [
    lacks.includes("review")
      ? linkButton("Review", review, look)
      : lacks.includes("fields") && linkButton("Correct", review, look),
    lacks.includes("approval") && linkButton("Approve", recordHref({ id }), look),
    lacks.includes("coding") && button("Code", code, look),
    lacks.includes("vendor_number") && vendor_id && button("Vendor's number", number, look),
  ];
}

/** @param {Api<"ChangedRecord">} change */
const changedRow = ({ record_id, key, handover_id, reason, was, now }) =>
  item(
    link(nameOf(key), recordHref({ id: record_id })),
    [h("p.reason", sentence(reason)), was && h("div", `Was: ${was}`), now && h("div", `Now: ${now}`)],
    link(`Hand-over ${handover_id}`, handoverHref(handover_id)),
  );

/** @param {Api<"HandedRecord">} record */
const handedRow = (record) =>
  item(
    briefLink({ ...record, id: record.record_id }),
    [
      dotted(day(record.date), `account ${record.account}`),
      [record.by_hand, ...record.remarks].map((remark) => remark && h("p.reason", sentence(remark))),
    ],
    record.by_hand && badge("To book by hand", "warn"),
    h("strong.number", money(record.total, record.currency)),
  );
