// @ts-check
// A file's pages side by side, to cut between and to set aside.

import { fill, h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { button } from "./basics.js";

/**
 * `show` draws the division again after a change from outside.
 * @param {import("./division.js").Division} division
 * @param {(page: number) => HTMLElement} thumbnail
 * @param {() => void} onChange
 */
export function pageSheet(division, thumbnail, onChange) {
  /** @param {Set<number>} pages @param {number} page */
  const toggle = (pages, page) => {
    if (!pages.delete(page)) pages.add(page);
    show();
  };
  const tiles = division.pages.map((page) => {
    const cut = h(
      "button.cut",
      { type: "button", "aria-label": `Cut before page ${page}`, onclick: () => toggle(division.cuts, page) },
      icon("scissors"),
    );
    const picture = thumbnail(page);
    const aside = button("Set aside", () => toggle(division.aside, page), {
      look: "small",
      "aria-label": `Set aside page ${page}`,
    });
    const place = h("span.place");
    cut.hidden = page === 1;
    const node = h("li", cut, picture, h("div.caption", h("strong", page), place), aside);
    return { page, node, picture, cut, aside, place };
  });
  const list = h("ol.page-sheet", { "aria-label": "Pages", onkeydown: move, onfocusin: enter });
  fill(
    list,
    tiles.map(({ node }) => node),
  );
  /** The tile that Tab leads to. The arrows reach the others. */
  let current = 0;

  function show() {
    const numbers = new Map(division.documents.flatMap((pages, at) => pages.map((page) => [page, at + 1])));
    for (const { page, node, cut, aside, place } of tiles) {
      const number = numbers.get(page);
      cut.ariaPressed = division.cuts.has(page);
      aside.ariaPressed = String(!number);
      node.className = number ? ["even", "odd"][number % 2] : "aside";
      fill(place, number ? `Document ${number}` : "In none");
    }
    onChange();
  }

  /** @param {number} at @param {number} tabIndex */
  function reach(at, tabIndex) {
    for (const control of tiles[at].node.querySelectorAll("button")) control.tabIndex = tabIndex;
  }

  /** @param {FocusEvent} event */
  function enter({ target }) {
    reach(current, -1);
    current = tiles.findIndex(({ node }) => node.contains(target));
    reach(current, 0);
  }

  /** @param {KeyboardEvent} event */
  function move(event) {
    const inRow = tiles.filter(({ node }) => node.offsetTop === tiles[0].node.offsetTop).length;
    const steps = {
      ArrowLeft: -1,
      ArrowRight: 1,
      ArrowUp: -inRow,
      ArrowDown: inRow,
      Home: -Infinity,
      End: Infinity,
    };
    const step = Object(steps)[event.key];
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    const { picture, aside } = tiles[current];
    const control = event.target === aside ? "aside" : event.target === picture ? "picture" : "cut";
    tiles[Math.max(control === "cut" ? 1 : 0, Math.min(current + step, tiles.length - 1))][control].focus();
  }

  tiles.forEach((_, at) => reach(at, at === current ? 0 : -1));
  return { node: list, show, focus: () => tiles[1].cut.focus() };
}
