// Making and refreshing elements. A string only ever becomes text or an attribute's value, never markup.

const FOCUSABLE = "a[href], button, input, select, textarea, summary";
let ids = 0;

/** h("a.button.primary", { href, onclick }, "Text", child). Null and false are left out. */
export function h(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  if (classes.length) element.classList.add(...classes);
  fill(element, children);
  for (const [key, value] of Object.entries(attributes)) {
    if (value == null || value === false) continue;
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key === "value") element.value = value;
    else element.setAttribute(key, value === true ? "" : value);
  }
  return element;
}

export function fill(element, ...children) {
  const nodes = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) if (child != null && child !== false) nodes.append(child);
  element.replaceChildren(nodes);
  return element;
}

export const newId = () => `id-${++ids}`;

/** Gives a function that shows a list in `parent`. Only items that changed are drawn again. */
export function liveList(parent, draw, keyOf = (item) => item.id) {
  let drawn = new Map();
  return (items) => {
    const before = drawn;
    drawn = new Map();
    for (const item of items) {
      const [key, json] = [keyOf(item), JSON.stringify(item)];
      const old = before.get(key);
      const node = old?.json === json ? old.node : draw(item);
      if (old && old.node !== node) replaceKeepingFocus(old.node, node);
      drawn.set(key, { json, node });
    }
    for (const [key, { node }] of before) if (!drawn.has(key)) node.remove();
    let place = parent.firstChild;
    for (const { node } of drawn.values()) {
      if (node === place) place = place.nextSibling;
      else parent.insertBefore(node, place);
    }
  };
}

/** A part of a screen that is drawn again when `show` is given something different. */
export function live(draw, attributes = {}) {
  const node = h("div.live", attributes);
  const show = liveList(
    node,
    (data) => h("div.live", draw(...data)),
    () => 0,
  );
  return { node, show: (...data) => show([data]) };
}

function replaceKeepingFocus(old, node) {
  const focused = old.contains(document.activeElement) && document.activeElement;
  const wereOpen = [...old.querySelectorAll("details")].map((details) => details.open);
  node.querySelectorAll("details").forEach((details, at) => (details.open ||= Boolean(wereOpen[at])));
  old.replaceWith(node);
  if (!focused) return;
  const were = [...old.querySelectorAll(FOCUSABLE)];
  const are = [...node.querySelectorAll(FOCUSABLE)];
  const twin = are.find((each) => each.isEqualNode(focused)) ?? are[were.indexOf(focused)];
  twin?.focus({ preventScroll: true });
}
