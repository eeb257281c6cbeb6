// @ts-check
// Small pictures of a document's pages. The API draws each when asked, so only those in view are, a few at a time.

import { fill, h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { send } from "../lib/routes.js";
import { button } from "./basics.js";
import { dialog } from "./forms.js";

const AT_ONCE = 3;

/** Gives the function that makes a page's. @param {string} id @param {string} version @param {AbortSignal} signal */
export function thumbnails(id, version, signal) {
  /** @type {Map<Element, () => Promise<string>>} */
  const drawers = new Map();
  /** @type {Set<Element>} */
  const inView = new Set();
  let drawing = 0;
  const watcher = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) inView[isIntersecting ? "add" : "delete"](target);
    drawNext();
  });
  signal.addEventListener("abort", () => watcher.disconnect());

  function drawNext() {
    for (const frame of inView) {
      if (drawing === AT_ONCE || signal.aborted) return;
      drawing++;
      inView.delete(frame);
      watcher.unobserve(frame);
      drawers
        .get(frame)?.()
        .catch(() => fill(frame, "No picture. Click to try again."))
        .finally(() => (drawing--, drawNext()));
    }
  }

  return (/** @type {number} */ number) => {
    let url = "";
    async function draw() {
      if (url) return url;
      const page = await send("GET /documents/{id}/pages/{number}", {
        at: { id, number },
        query: { version },
      });
      const made = (url = URL.createObjectURL(await page.blob()));
      signal.addEventListener("abort", () => URL.revokeObjectURL(made));
      fill(frame, h("img", { src: url, alt: "" }));
      return url;
    }
    const frame = button(icon("file"), async () => enlarge(number, await draw()), {
      look: "thumbnail",
      "aria-label": `Enlarge page ${number}`,
    });
    drawers.set(frame, draw);
    watcher.observe(frame);
    return frame;
  };
}

/** @param {number} number @param {string} src */
function enlarge(number, src) {
  const page = h(
    "div.stack",
    { tabindex: 0, autofocus: true },
    h("img.enlarged", { src, alt: `Page ${number}` }),
  );
  dialog(`Page ${number}`, () => page, { wide: true });
}
