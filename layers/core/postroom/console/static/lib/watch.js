// Keeping a screen current: often while something is under way, seldom otherwise, never in a hidden tab.

import { say } from "./feedback.js";

const BUSY_SECONDS = 2;
const IDLE_SECONDS = 15;
// A look that took long, such as sorting every record, is repeated only after this many times as long.
const [REST, BUSY_REST] = [10, 2];

/** Has everything on screen look again now. */
export const changed = () => dispatchEvent(new Event("changed"));

/** Calls `refresh` now, and again until `signal` aborts. It answers true while it expects a change soon. */
export async function watch(signal, refresh, idleSeconds = IDLE_SECONDS) {
  let began = performance.now();
  let busy = await refresh();
  let [timer, looking, again, failed, looks] = [0, false, false, false, 0];

  function schedule() {
    const took = failed ? 0 : (performance.now() - began) / 1000;
    const usual = busy && !failed ? Math.min(BUSY_SECONDS + looks++ / 4, idleSeconds) : idleSeconds;
    const seconds = Math.max(usual, (busy ? BUSY_REST : REST) * took);
    timer = setTimeout(look, again ? 0 : seconds * 1000);
  }

  async function look() {
    again = looking;
    if (looking || signal.aborted || document.hidden) return;
    clearTimeout(timer);
    [looking, began] = [true, performance.now()];
    try {
      const was = busy;
      busy = await refresh();
      if (!busy) looks = 0;
      if (was && !busy) dispatchEvent(new Event("settled"));
      failed = false;
    } catch (error) {
      if (!failed && !signal.aborted) say(`This page may be out of date: ${error.message}`, "bad");
      failed = true;
    }
    looking = false;
    schedule();
  }

  addEventListener("changed", look, { signal });
  document.addEventListener("visibilitychange", look, { signal });
  schedule();
  return look;
}

export const underWay = (run) => run?.status === "queued" || run?.status === "running";

/** Leaves a screen whose subject is gone, and waits until nothing watches that any more. */
export function leaveFor(href) {
  if (location.hash === href) return;
  location.replace(href);
  return new Promise((resolve) => addEventListener("hashchange", resolve, { once: true }));
}
