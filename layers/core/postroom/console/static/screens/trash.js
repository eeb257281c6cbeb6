// @ts-check

import { h } from "../lib/dom.js";
import { say } from "../lib/feedback.js";
import { ask } from "../lib/routes.js";
import { changed } from "../lib/watch.js";
import { folderOf, nameOf, when } from "../lib/words.js";
import { button, dotted, empty, folderHref, heading, item } from "../parts/basics.js";
import { pagedList } from "../parts/pages.js";

/** @param {Visit} visit */
export default async function trash({ signal }) {
  const list = await pagedList({
    signal,
    path: "/trash",
    draw: row,
    empty: () => empty("trash", "The trash is empty", "What you delete can be restored here for 30 days."),
  });
  return [heading("Trash", { trail: [["Documents", folderHref("")]] }), h("div.card", list.node)];
}

/** @param {Api<"Trashed">} file */
function row({ id, key, deleted_at, can_restore }) {
  const restore = async () => {
    await ask("POST /documents/{id}/restore", { at: { id } });
    say(`${nameOf(key)} is back`);
    changed();
  };
  return item(
    nameOf(key),
    dotted(folderOf(key) && `from ${folderOf(key).slice(0, -1)}`, `goes for good ${when(deleted_at)}`),
    can_restore && button("Restore", restore, { look: "small", "aria-label": `Restore ${nameOf(key)}` }),
  );
}
