// @ts-check
// How many of the bank's lines wait for an admin: a count in the navigation, and a banner over the books.

import { fill, h } from "../lib/dom.js";
import { ask } from "../lib/routes.js";
import { watch } from "../lib/watch.js";
import { linkButton, notice } from "./basics.js";

// Each line comes with its candidates, so few are counted.
const MOST_COUNTED = 20;

export const waitingLines = {
  count: h("span.count", { hidden: true }),
  banner: h("div", { hidden: true }),
};

/** Gives the count, which is kept current from now on. @param {number} seconds between two counts */
export function countWaitingLines(seconds) {
  // The screen itself reports a failure.
  watch(new AbortController().signal, () => recount().catch(() => {}), seconds);
  return waitingLines.count;
}

async function recount() {
  const { count, banner } = waitingLines;
  const query = { state: /** @type {const} */ ("waiting"), limit: MOST_COUNTED + 1 };
  const total = (await ask("GET /statements/lines", { query })).items.length;
  const shown = total > MOST_COUNTED ? `${MOST_COUNTED}+` : `${total}`;
  if (shown === count.textContent) return;
  const title = total === 1 ? "1 line of a statement waits" : `${shown} lines of statements wait`;
  const why = "An invoice that such a line has paid still counts as open.";
  fill(count, shown).hidden = !total;
  fill(banner, notice("warn", title, why, linkButton("See what waits", "#/books/statements"))).hidden =
    !total;
}
