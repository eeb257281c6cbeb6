// @ts-check
// What lies over a page's picture: boxes that mark places, and words that can be picked.

import { h } from "../lib/dom.js";
import { roughly } from "../lib/json.js";

/** @typedef {Api<"Pick">} Word */

/** An element over a box of a page of that size. @param {string} name @param {number[]} box @param {number[]} size @returns {HTMLElement} */
export function boxed(name, box, size) {
  const [left, top, right, bottom] = box.map((edge, at) => (100 * roughly(edge)) / roughly(size[at % 2]));
  const node = h(name);
  Object.assign(node.style, {
    left: `${left}%`,
    top: `${top}%`,
    width: `${right - left}%`,
    height: `${bottom - top}%`,
  });
  return node;
}

/** A click picks a word; a drag, or a click with Shift, several. @param {Api<"PageWords">} page @param {(picked: Picked) => void} onPick */
export function wordsOf({ number, width, height, picks }, onPick) {
  const words = picks.filter(({ kind }) => kind === "word");
  /** @type {Map<EventTarget | null, Word>} */
  const drawn = new Map(words.map((word) => [boxed("span", word.box, [width, height]), word]));
  /** @type {Word | undefined} */
  let first;

  /** @param {MouseEvent} event */
  function onmousedown(event) {
    event.preventDefault(); // so that the field keeps the focus
    if (!event.shiftKey || !first) first = drawn.get(event.target);
  }

  /** @param {MouseEvent} event */
  function onmouseup(event) {
    const last = drawn.get(event.target);
    if (!first || !last) return;
    const ends = [first, last];
    const box = first.box.map((edge, at) =>
      (at < 2 ? Math.min : Math.max)(roughly(edge), roughly(last.box[at])),
    );
    const between = words.filter((word) => covers(box, word)).map((word) => word.quote);
    const values = picks.filter((each) => each.kind !== "word" && ends.every((end) => covers(each.box, end)));
    const quote = between.join(" ").replace(/[,;:]$/, "");
    onPick({ quote, values, page: number, box, page_size: [width, height] });
  }

  return h("div.words", { onmousedown, onmouseup }, [...drawn.keys()]);
}

/** Whether the middle of the word is in the box. @param {number[]} box @param {Word} word */
function covers(box, word) {
  const [[left, top, right, bottom], edges] = [box.map(roughly), word.box.map(roughly)];
  const [x, y] = [(edges[0] + edges[2]) / 2, (edges[1] + edges[3]) / 2];
  return left <= x && x <= right && top <= y && y <= bottom;
}
