// @ts-check
// The pages that a document's fields were read from. If it has a newer version, that is a click away.

import { fill, h } from "../lib/dom.js";
import { button } from "../parts/basics.js";
import { viewer } from "../parts/viewer.js";

/** @param {{ id: string, key: string }} file @param {string} read @param {string} newest @param {AbortSignal} signal */
export function pagesOf(file, read, newest, signal) {
  if (read === newest) return viewer(file, read, signal);
  const node = h("div.live");

  /** @param {string} version @param {string} title @param {string} other @param {() => HTMLElement} otherNode */
  function view(version, title, other, otherNode) {
    const turn = () => fill(node, otherNode()).querySelector("button").focus();
    return viewer(file, version, signal, { title, action: button(other, turn, { look: "small" }) });
  }

  /** @type {ReturnType<typeof viewer> | undefined} */
  let newer;
  /** @type {ReturnType<typeof viewer>} */
  const earlier = view(read, "Earlier version", "Show the newest", () => {
    newer ??= view(newest, "Newest version", "Show the one that was read", () => earlier.node);
    return newer.node;
  });
  fill(node, earlier.node);

  /** @param {Place} [place] */
  function highlight(place) {
    if (!earlier.node.isConnected) fill(node, earlier.node);
    return earlier.highlight(place);
  }

  return { ...earlier, node, highlight };
}
