// @ts-check
// Who changed what in a record, from what to what.

import { h } from "../lib/dom.js";
import { spell } from "../lib/json.js";
import { count, fieldName, labelOf, readBy, when } from "../lib/words.js";
import { dotted, item, link } from "./basics.js";
import { bookEvent } from "./book-events.js";
import { FLAGS } from "./records.js";

const MOST_CHANGES = 30;

/** @param {unknown} value */
const shown = (value) =>
  Array.isArray(value) ? count(value.length, "row") : spell(value ?? "") || "nothing";

/** @param {Fields[]} changes each with its `field`, `from` and `to` */
export const changeList = (changes) =>
  h(
    "ul.changes",
    changes
      .slice(0, MOST_CHANGES)
      .map(({ field, from, to }) =>
        h("li", `${fieldName(`$.${field}`)}: `, h("del", shown(from)), " → ", h("ins", shown(to))),
      ),
    changes.length > MOST_CHANGES && h("li", `And ${changes.length - MOST_CHANGES} more.`),
  );

/** @param {Api<"Event">} event */
export function historyItem(event) {
  const [told, ...details] = bookEvent(`record.${event.action}`, event.detail) ?? [];
  if (told) return item(told, dotted(when(event.at), event.member_name ?? "A former member", ...details));
  const { flags, reason } = /** @type {{ flags?: string[], reason?: string }} */ (event.detail);
  const by = event.member_id && `${labelOf(event.action)} by ${event.member_name ?? "a former member"}`;
  const title = by || (event.action === "refused" ? "Read, but not sure" : (readBy(event) ?? "Read"));
  const overruled = flags && `Overruled: ${flags.map((code) => FLAGS.get(code) ?? labelOf(code)).join(", ")}`;
  const run = event.run_id && link("See the run", `#/runs/${event.run_id}`);
  return item(title, [
    dotted(when(event.at), overruled, reason, run),
    event.changes.length > 0 && changeList(event.changes),
  ]);
}
