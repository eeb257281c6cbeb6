// A long list, a page at a time. Only the page in view is kept current, so its length costs nothing.

import { get } from "../lib/api.js";
import { fill, h, liveList } from "../lib/dom.js";
import { watch } from "../lib/watch.js";
import { button } from "./basics.js";

const PAGE_SIZE = 50;

/** `query` may be changed, and `restart` then called. `busy` says of an item whether it will soon change. */
export async function pagedList({
  signal,
  path,
  query = {},
  draw,
  keyOf = (item) => item.id,
  busy = (item) => false,
  empty,
  onPage = (page) => {},
  list = h("ul.list"),
  around = list,
}) {
  const [nothing, number] = [h("div"), h("span.muted", { role: "status" })];
  const showItems = liveList(list, draw, keyOf);
  const previous = button("Previous", () => turnTo(shown.slice(0, -1)), { symbol: "back" });
  const next = button("Next", () => turnTo([...shown, following]), { symbol: "forward" });
  const pager = h("nav.pager", { "aria-label": "Pages" }, previous, number, next);
  const node = h("div", { tabindex: -1 }, around, nothing, pager);
  // Kept in the history entry, so that going back returns to the same page.
  const place = () => JSON.stringify([path, query]);
  let cursors = history.state?.[place()] ?? [];
  // A page that could not be fetched is not counted as turned to.
  let [shown, following] = [cursors];

  async function refresh() {
    const asked = cursors;
    let page = await get(path, { ...query, limit: PAGE_SIZE, cursor: asked.at(-1) }).catch((error) => {
      if (error.status === 400 && asked.length) return { items: [] }; // The cursor has expired.
      throw error;
    });
    while (!page.items.length && page.next)
      page = await get(path, { ...query, limit: PAGE_SIZE, cursor: page.next });
    if (asked !== cursors) return true;
    if (!page.items.length && asked.length) return ((cursors = []), refresh());
    [shown, following] = [asked, page.next];
    onPage(page);
    showItems(page.items);
    if (page.items.length) fill(nothing);
    else if (!nothing.firstChild) fill(nothing, empty());
    [previous.disabled, next.disabled, pager.hidden] = [
      !asked.length,
      !following,
      !asked.length && !following,
    ];
    if (number.textContent !== `Page ${asked.length + 1}`) fill(number, `Page ${asked.length + 1}`);
    return page.items.some(busy);
  }

  async function turnTo(others) {
    cursors = others;
    history.replaceState({ ...history.state, [place()]: cursors }, "");
    await look();
    node.focus({ preventScroll: true });
    node.scrollIntoView();
  }

  function restart() {
    cursors = [];
    fill(nothing);
    return look();
  }

  const look = await watch(signal, refresh);
  return { node, restart, look };
}
