// @ts-check
// The documents that are on their way into a list of records: being sent, waiting or being read.

import { count, nameOf } from "../lib/words.js";

/** @typedef {{ key: string, name: string, href?: string, state: [text: string, tone: string, symbol: string] }} Arrival */

const MOST_SHOWN = 5;
/** @type {Record<string, Arrival["state"]>} */
const STATES = {
  sent: ["Uploading", "busy", "spinner"],
  queued: ["Waiting to be read", "quiet", "clock"],
  running: ["Being read", "busy", "spinner"],
};

/**
 * @param {Api<"News">} news
 * @param {string[]} sent the keys of this tab's uploads that have yet to arrive
 * @param {Api<"Kind">[]} kinds all of the team's
 * @param {(kind: Api<"Kind">) => boolean} isListed
 * @returns {Arrival[]}
 */
export function arrivalsIn({ reading, has_more }, sent, kinds, isListed) {
  const readersOf = (/** @type {string} */ key) =>
    kinds.filter(({ folder }) => folder !== null && key.startsWith(folder));
  const read = reading.filter(({ key, schema_key }) => {
    const named = kinds.filter((kind) => schema_key && (kind.key ?? kind.id) === schema_key);
    return (named.length ? named : readersOf(key)).some(isListed);
  });
  const unread = new Set(sent.filter((key) => readersOf(key).some(isListed))).difference(
    new Set(reading.map(({ key }) => key)),
  );
  const all = [
    ...read.map(({ key, document_id, status }) => ({
      key,
      name: nameOf(key),
      href: `#/documents/${document_id}`,
      state: STATES[status],
    })),
    ...[...unread].map((key) => ({ key, name: nameOf(key), state: STATES.sent })),
  ];
  if (all.length <= MOST_SHOWN) return all;
  const rest = count(all.length - MOST_SHOWN + 1, "more document");
  const name = has_more ? `At least ${rest}` : rest;
  return [...all.slice(0, MOST_SHOWN - 1), { key: "", name, state: ["On their way", "quiet", "clock"] }];
}
