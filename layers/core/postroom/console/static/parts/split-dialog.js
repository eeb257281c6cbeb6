// @ts-check
// Dividing a file's pages anew.

import { fill, h } from "../lib/dom.js";
import { say } from "../lib/feedback.js";
import { ask, statusOf } from "../lib/routes.js";
import { changed } from "../lib/watch.js";
import { count, nameOf } from "../lib/words.js";
import { button, notice } from "./basics.js";
import { Division } from "./division.js";
import { dialog, form, submitButton } from "./forms.js";
import { pageSheet } from "./page-sheet.js";
import { thumbnails } from "./thumbnails.js";

const HINT =
  "Click between two pages to cut or join them, or use the arrow keys and Space. A document whose pages change is read again, and loses its corrections.";

/** @param {Api<"Document">} file */
export async function askToSplit({ id, key }) {
  const look = () => ask("GET /documents/{id}/parts", { at: { id } });
  let seen = await look();
  if (!seen.can_split) throw new Error("its pages cannot be divided just now");
  const [division, closing] = [new Division(Number(seen.page_count)), new AbortController()];
  const [summary, news] = [h("strong.grow", { role: "status" }), h("div.live")];
  const sheet = pageSheet(division, thumbnails(id, seen.version_id, closing.signal), () => {
    const aside = division.aside.size ? `, ${count(division.aside.size, "page")} set aside` : "";
    fill(summary, count(division.documents.length, "document"), aside);
  });

  function showSeen() {
    const isExact = division.read(seen.pages);
    const text =
      "Its documents have pages that lie apart, which cuts cannot show. Saving puts them in order.";
    fill(news, doubtsIn(seen), !isExact && notice("warn", "This is not quite how it is divided now", text));
    sheet.show();
  }

  /** @param {number[]} pages */
  function cutBefore(pages) {
    division.cuts = new Set(pages);
    sheet.show();
  }

  /** @param {string | null} pages */
  async function save(pages) {
    try {
      const body = { pages, version_id: seen.version_id, seen_pages: byHand(seen) };
      await ask("PUT /documents/{id}/parts", { at: { id }, body });
    } catch (error) {
      const now = statusOf(error) === 409 ? await look() : seen;
      if (now.version_id !== seen.version_id || byHand(now) === byHand(seen)) throw error;
      seen = now;
      const theirs = button("Show theirs", () => (showSeen(), sheet.focus()), { look: "small" });
      const text = "Nothing was saved. Save again to put your division in the place of theirs.";
      fill(news, notice("warn", "Someone has divided this file meanwhile", text, theirs));
      return theirs.focus();
    }
    node.close();
    changed();
    say("It is being divided");
  }

  const tools = h(
    "div.row",
    button("Join all", () => cutBefore([]), { look: "small" }),
    button("Cut at every page", () => cutBefore(division.pages.slice(1)), { look: "small" }),
    seen.by_hand && button("Let Postroom divide it", () => save(null), { look: "small" }),
  );
  const content = (/** @type {() => void} */ close) =>
    form(
      [news, h("p.hint", HINT), tools, sheet.node],
      () => save(division.ranges),
      summary,
      button("Cancel", close),
      submitButton("Save"),
    );
  showSeen();
  const node = dialog(`Split or join ${nameOf(key)}`, content, { wide: true });
  node.addEventListener("close", () => closing.abort());
  sheet.focus();
}

/** @param {Api<"Parts">} parts */
const byHand = ({ by_hand, pages }) => (by_hand ? pages : "");

/** @param {Api<"Parts">} parts */
export const doubtsIn = ({ doubts }) =>
  doubts.length > 0 && `Another document may begin on page ${doubts.map(Number).join(", ")}.`;
