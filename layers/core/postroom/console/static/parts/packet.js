// @ts-check
// The documents that a mail, a ZIP file or a batch holds.

import { h } from "../lib/dom.js";
import { button, card, item } from "./basics.js";
import { documentBadges, documentLink } from "./files.js";
import { askToSplit, doubtsIn } from "./split-dialog.js";

/** @param {Api<"Document">} file @param {Api<"Parts">} parts */
export function packetCard(file, parts) {
  if (!parts.items.length && !parts.set_aside.length && !parts.can_split) return null;
  const row = (/** @type {Api<"Document">} */ part) =>
    item(documentLink(part, part.key.slice(file.key.length + 1)), null, documentBadges(part));
  return card(
    "Documents in this file",
    parts.can_split && button("Split or join", () => askToSplit(file), { look: "small" }),
    parts.items.length
      ? h("ul.list", parts.items.map(row))
      : h("p.muted.padded", "It is taken as one. ", doubtsIn(parts)),
    parts.set_aside.length > 0 && [
      h("h3.band", "Set aside"),
      h(
        "ul.list",
        parts.set_aside.map(({ what, reason }) => item(what, reason)),
      ),
    ],
  );
}
