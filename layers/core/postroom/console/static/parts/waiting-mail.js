// @ts-check
// How much mail waits for an admin: a count in the navigation, and a banner over every other screen.

import { fill, h } from "../lib/dom.js";
import { ask } from "../lib/routes.js";
import { watch } from "../lib/watch.js";
import { badge, linkButton, notice } from "./basics.js";

/**
 * @param {number} most that are counted
 * @param {number} seconds between two counts
 */
export function waitingMail(most, seconds) {
  const [count, banner] = [h("span.count", { hidden: true }), h("div", { hidden: true })];

  async function recount() {
    const total = (await ask("GET /mail", { query: { limit: most + 1 } })).items.length;
    const shown = total > most ? `${most}+` : `${total}`;
    if (shown === count.textContent) return;
    const title = total === 1 ? "1 mail waits for an admin" : `${shown} mails wait for an admin`;
    const why = "An invoice in waiting mail is not read or paid until it is let in.";
    fill(count, shown).hidden = !total;
    fill(banner, total > 0 && notice("warn", title, why, linkButton("See what waits", "#/mail"))).hidden =
      !total;
  }

  // The screen itself reports a failure.
  watch(new AbortController().signal, () => recount().catch(() => {}), seconds);
  return { count, banner };
}

/** @param {Api<"Mail">} mail */
export const findings = (mail) => [
  mail.is_proven ? badge("Domain proven", "quiet", "check") : badge("Not proven", "warn", "alert"),
  mail.is_spam && badge("Looks like spam", "warn"),
  !mail.is_clean && badge("May hold a virus", "bad"),
];
