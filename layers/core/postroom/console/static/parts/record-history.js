// @ts-check
// Who changed what in a record, from what to what.

import { h } from "../lib/dom.js";
import { stepsOf } from "../lib/values.js";
import { labelOf, readBy, when } from "../lib/words.js";
import { dotted, item, link } from "./basics.js";
import { bookEvent } from "./book-events.js";
import { FLAGS } from "./records.js";

const MOST_CHANGES = 30;

/** @typedef {import("../lib/values.js").Wording} Wording */

/** @param {Fields[]} changes each with its `field`, `from` and `to` @param {Wording} wording @param {Fields} fields as they are after them */
export function changeList(changes, wording, fields) {
  const before = { ...fields, ...Object.fromEntries(changes.map(({ field, from }) => [field, from])) };
  /** @param {Fields} change */
  function line({ field, from, to }) {
    const steps = stepsOf(field);
    const [was, is] = [wording.text(from, steps, before), wording.text(to, steps, fields)];
    const name = `${wording.name(steps)}: `;
    if (was === is && Array.isArray(to)) return h("li", name, h("ins", "other values"));
    return h("li", name, h("del", was || "nothing"), " → ", h("ins", is || "nothing"));
  }
  return h(
    "ul.changes",
    changes.slice(0, MOST_CHANGES).map(line),
    changes.length > MOST_CHANGES && h("li", `And ${changes.length - MOST_CHANGES} more.`),
  );
}

/** @param {Api<"Event">} event @param {Wording} wording */
export function historyItem(event, wording) {
  const [told, ...details] = bookEvent(`record.${event.action}`, event.detail) ?? [];
  if (told) return item(told, dotted(when(event.at), event.member_name ?? "A former member", ...details));
  const { flags, reason } = /** @type {{ flags?: string[], reason?: string }} */ (event.detail);
  const by = event.member_id && `${labelOf(event.action)} by ${event.member_name ?? "a former member"}`;
  const refusal = Object.keys(event.fields ?? {}).length ? "Read, but not sure" : "Nothing could be read";
  const title = by || (event.action === "refused" ? refusal : (readBy(event) ?? "Read"));
  const overruled = flags && `Overruled: ${flags.map((code) => FLAGS.get(code) ?? labelOf(code)).join(", ")}`;
  const run = event.run_id && link("See the run", `#/runs/${event.run_id}`);
  return item(title, [
    dotted(when(event.at), overruled, reason, run),
    event.changes.length > 0 && changeList(event.changes, wording, event.fields ?? {}),
  ]);
}
