// @ts-check

import { documentView } from "../document/view.js";
import { h } from "../lib/dom.js";
import { ask } from "../lib/routes.js";
import { changed, leaveFor } from "../lib/watch.js";
import { count, labelOf } from "../lib/words.js";
import { button, empty, heading, linkButton } from "../parts/basics.js";
import { recordLink } from "../parts/records.js";
import { correctingHref } from "../review/desk.js";
import { nextId, skipped, waiting } from "../review/queue.js";

/** What was done just before, to tell of once. @type {{ outcome: string, record: Invoice } | undefined} */
let last;

/** The screen of each document that waits, in turn. With `alone` or `key` it leads to that of one. @param {Visit} visit */
export default async function review({ id: named, query, signal }) {
  const key = query.get("key");
  if (key || (named && query.has("alone"))) {
    const id = named ?? (await recordAt(key ?? ""));
    return signal.aborted || leaveFor(correctingHref({ id }));
  }
  const [id, queue] = await Promise.all([named ?? nextId(), waiting()]);
  if (signal.aborted) return null;
  if (!id) return [heading("Review", { about: lastDone() }), h("div.card", allDone())];
  history.replaceState(history.state, "", `#/review/${id}`);
  const ids = queue.items.map((each) => each.id);

  /** @type {import("../review/desk.js").Leave} */
  async function leave(outcome, left) {
    if (outcome === "skipped") skipped.add(left.id);
    else last = { outcome, record: left };
    const next = await nextId(ids.slice(ids.indexOf(left.id) + 1), left.id);
    // In place of this one, so that Back leads to the list and not to what is done with.
    if (!signal.aborted) location.replace(next ? `#/review/${next}` : "#/review");
    dispatchEvent(new Event("settled"));
  }

  const place = `${ids.indexOf(id) + 1} of ${ids.length}${queue.next ? "+" : ""} to review`;
  const [documentId, lane] = id.split(/-(.*)/s);
  const position = ids.includes(id) && place;
  return documentView(documentId, { lane, signal, queue: { position, lastDone: lastDone(), leave } });
}

/** @param {string} key */
async function recordAt(key) {
  const { items } = await ask("GET /records", { query: { key } });
  if (!items.length)
    throw new Error("no workflow has read this document's fields, so there are none to review");
  return (items.find((record) => record.status === "needs_review") ?? items[0]).id;
}

function lastDone() {
  if (!last) return null;
  const { outcome, record } = last;
  last = undefined;
  const undo = async () => {
    await ask("POST /records/{id}/reopen", { at: { id: record.id } });
    changed();
    location.replace(`#/review/${record.id}`);
  };
  const again = outcome === "dismissed" && button("Undo", undo, { look: "inline" });
  return h("span.hint", { role: "status" }, `${labelOf(outcome)}: `, recordLink(record), " ", again);
}

function allDone() {
  if (!skipped.size) {
    const text =
      "When Postroom is not sure of a document it does not guess. It puts it here, with the reason.";
    return empty("check", "Nothing needs you", text, linkButton("Go to Invoices", "#/invoices"));
  }
  const again = () => {
    skipped.clear();
    dispatchEvent(new Event("hashchange"));
  };
  const text = `You skipped ${count(skipped.size, "document")}.`;
  return empty(
    "check",
    "That was the last",
    text,
    button("Go through them again", again, { look: "primary" }),
  );
}
