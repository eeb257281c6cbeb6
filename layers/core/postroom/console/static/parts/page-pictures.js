// @ts-check
// All of a document's pages, one under the other. Each is fetched as it comes near the view.

import { ifAbsent } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { say } from "../lib/feedback.js";
import { ask, send, statusOf } from "../lib/routes.js";
import { nameOf } from "../lib/words.js";
import { button, iconButton } from "./basics.js";
import { boxed, wordsOf } from "./page-words.js";

// Pages that are only scrolled past are not fetched.
const AT_REST_MS = 120;
const UNREADABLE = 400;

/** @typedef {{ file: { id: string, key: string }, version?: string, sheet: HTMLElement, tools: HTMLElement, signal: AbortSignal, onPick: (picked: Picked) => void }} View */

/** Null for a format without pages. @param {View} view */
export async function pictures(view) {
  const { file, version, sheet, tools, signal } = view;
  const first = pageOf(view, 1);
  const [{ count }, cover] = await Promise.all([
    ask("GET /documents/{id}/pages", { at: { id: file.id }, query: { version } }),
    first.picture().catch(ifAbsent),
  ]);
  if (!cover) return null;
  const pages = [first, ...Array.from({ length: count - 1 }, (_, at) => pageOf(view, at + 2))];
  const nodes = pages.map((page) => page.node);
  sheet.style.setProperty("--page-shape", `${cover.naturalWidth} / ${cover.naturalHeight}`);
  fill(sheet, nodes);

  /** @type {Set<Element>} */
  const near = new Set();
  let [timer, picking] = [0, false];
  const fetchNear = () => pages.forEach((page) => near.has(page.node) && page.show(picking));
  const observer = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) near[isIntersecting ? "add" : "delete"](target);
      clearTimeout(timer);
      timer = setTimeout(fetchNear, AT_REST_MS);
    },
    { root: sheet, rootMargin: "50%" },
  );
  for (const node of nodes) observer.observe(node);
  signal.addEventListener("abort", () => observer.disconnect());

  const zoom = iconButton("Zoom", "zoom", () => {
    const scrolled = sheet.scrollTop / sheet.scrollHeight;
    zoom.ariaPressed = String(sheet.classList.toggle("zoomed"));
    sheet.scrollTop = scrolled * sheet.scrollHeight;
    sheet.querySelector("mark")?.scrollIntoView({ block: "nearest", inline: "center" });
  });
  fill(tools, count > 1 ? turners(sheet, nodes) : h("span.muted", "1 page"), zoom);
  /** @type {HTMLElement | null} */
  let mark = null;

  return {
    /** Gives the mark, once its page is there. @param {Partial<Place>} place */
    async highlight({ page, box, page_size }) {
      mark?.remove();
      const holder = pages[Number(page) - 1];
      const mine = (mark = holder && box && page_size ? boxed("mark.box", box, page_size) : null);
      if (!mine) return null;
      await holder.show(picking);
      return mine === mark ? holder.node.appendChild(mine) : null;
    },
    /** @param {Place[]} places */
    outline: (places) =>
      pages.forEach((page, at) => page.outline(places.filter((place) => place.page === at + 1))),
    offerWords() {
      picking = true;
      fetchNear();
    },
  };
}

/** @param {View} view @param {number} number */
function pageOf({ file, version, signal, onPick }, number) {
  const [face, outlines] = [h("div.face"), h("div")];
  const overlay = h("div.overlay", { "aria-hidden": "true" }, outlines);
  /** @type {HTMLElement} */
  const node = h("div.page", face, overlay);
  const asked = { at: { id: file.id, number }, query: { version } };

  const picture = once(async () => {
    const src = URL.createObjectURL(await (await send("GET /documents/{id}/pages/{number}", asked)).blob());
    signal.addEventListener("abort", () => URL.revokeObjectURL(src));
    /** @type {HTMLImageElement} */
    const image = h("img", { src, alt: `Page ${number} of ${nameOf(file.key)}` });
    await image.decode().catch(() => {});
    fill(face, image);
    return image;
  });
  const words = once(async () => {
    const page = await ask("GET /documents/{id}/pages/{number}/words", asked).catch((error) =>
      statusOf(error) === UNREADABLE ? null : ifAbsent(error),
    );
    if (page) overlay.append(wordsOf(page, onPick));
  });

  /** @param {boolean} withWords */
  async function show(withWords) {
    if (withWords)
      words().catch(
        (error) =>
          signal.aborted || say(`The words of page ${number} cannot be picked: ${error.message}`, "bad"),
      );
    await picture().catch(() => {
      const again = button("Try again", () => show(withWords), { look: "small" });
      fill(face, h("p", `Page ${number} could not be shown.`), again);
    });
  }

  /** @param {Place[]} places */
  const outline = (places) =>
    fill(
      outlines,
      places.map(({ box, page_size }) => box && page_size && boxed("span.doubted", box, page_size)),
    );
  return { node, picture, show, outline };
}

/** Which page is in view, between buttons that turn to its neighbours. @param {HTMLElement} sheet @param {HTMLElement[]} pages */
function turners(sheet, pages) {
  const position = h("span.muted", { role: "status" });
  const previous = iconButton("Previous page", "back", () => turnTo(current - 1));
  const next = iconButton("Next page", "forward", () => turnTo(current + 1));
  let current = -1;

  /** @param {number} index */
  function showPosition(index) {
    if (index === current) return;
    current = index;
    fill(position, `Page ${index + 1} of ${pages.length}`);
    [previous.ariaDisabled, next.ariaDisabled] = [index === 0, index === pages.length - 1].map(String);
  }

  /** @param {number} index */
  function turnTo(index) {
    if (!pages[index]) return;
    sheet.scrollTop = pages[index].offsetTop - pages[0].offsetTop;
    showPosition(index);
  }

  sheet.addEventListener("scroll", () => {
    const atEnd = sheet.scrollTop + sheet.clientHeight >= sheet.scrollHeight - 1;
    const line = pages[0].offsetTop + sheet.scrollTop + sheet.clientHeight / (atEnd ? 1 : 4);
    showPosition(pages.findLastIndex((page) => page.offsetTop <= line));
  });
  showPosition(0);
  return [previous, position, next];
}

/** Does the work once, or again if it failed. @template T @param {() => Promise<T>} work */
function once(work) {
  /** @type {Promise<T> | undefined} */
  let result;
  return () =>
    (result ??= work().catch((error) => {
      result = undefined;
      throw error;
    }));
}
