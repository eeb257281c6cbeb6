// What surrounds every screen: the navigation, and who is signed in.

import { get, may, remove, session } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { watch } from "../lib/watch.js";
import { button, iconButton, loading } from "./basics.js";
import { searchBox } from "./search-box.js";
import { countWaitingLines } from "./waiting-lines.js";
import { waitingMail } from "./waiting-mail.js";

const APPROVALS = "/invoices?approver=true";
// Each with the permission that it takes to be of use. A phone's bar has the first few, and the rest under More.
const SECTIONS = [
  ["/invoices", "Invoices", "invoice", "files:read"],
  ["/review", "Review", "alert", "files:write"],
  ["/documents", "Documents", "file", "files:read"],
  [APPROVALS, "Approvals", "check", "team:manage"],
  ["/records", "Other kinds", "layers", "files:read"],
  ["/mail", "Mail", "mail", "team:manage"],
  ["/payments", "Payments", "bank", "books:read"],
  ["/books", "Books", "book", "files:read"],
  ["/vendors", "Vendors", "shop", "files:read"],
  ["/runs", "Runs", "pulse", "workflows:read"],
  ["/automations", "Automations", "bolt", "workflows:read"],
  ["/settings", "Settings", "sliders", "files:read"],
];
const MOST_COUNTED = 99;
const RECOUNT_SECONDS = 120;

export const brand = () =>
  h("div.brand", h("img", { src: new URL("../logo.svg", import.meta.url).href, alt: "" }), "Postroom");

export function shell() {
  const { name, role, team } = session.me;
  const main = h("main", { tabindex: -1 });
  const offered = SECTIONS.filter(([, , , permission]) => may(permission));
  const mail = may("team:manage") && waitingMail(MOST_COUNTED, RECOUNT_SECONDS);
  const lines = may("team:manage") && countWaitingLines(RECOUNT_SECONDS);
  const counts = {
    "/review": may("files:write") && recordCount({ attention: true }),
    [APPROVALS]: may("team:manage") && recordCount({ approver: true }),
    "/mail": mail.count,
    "/books": lines,
  };
  const links = offered.map(([path, text, symbol]) =>
    h(path === APPROVALS ? "a.while-counted" : "a", { href: `#${path}` }, icon(symbol), h("span", text), counts[path]),
  );
  const unfold = (open) => (more.ariaExpanded = open);
  const more = h(
    "button.more",
    { "aria-expanded": "false", onclick: () => unfold(more.ariaExpanded === "false") },
    icon("more"),
    h("span", "More"),
  );
  const node = h(
    "div.shell",
    button("Skip to the content", () => main.focus(), { look: "skip" }),
    h(
      "header.side",
      brand(),
      searchBox(),
      h("nav.sections", { "aria-label": "Sections" }, links, more),
      h(
        "div.account",
        h("div.grow", h("strong", name), h("div.muted", `${role} of ${team}`)),
        iconButton("Sign out", "leave", signOut),
      ),
    ),
    main,
  );

  function mark(href) {
    const address = href.slice(1) || "/invoices";
    const isMine = /^\/invoices\?.*\bapprover=true/.test(address);
    const place = isMine ? APPROVALS : address.replace(/^\/kinds/, "/records").replace(/^\/trash/, "/documents");
    const current = offered.findLastIndex(([start]) => place.startsWith(start));
    links.forEach((link, at) => (link.ariaCurrent = at === current ? "page" : null));
  }

  // Only its heading tells whether a document belongs to Invoices, Other kinds or Documents.
  const isDocument = () => location.hash.startsWith("#/documents/");

  function followHeading() {
    const [title, top] = [main.querySelector("h1"), main.querySelector(".trail a")];
    if (title) document.title = `${title.textContent} · Postroom`;
    if (title && isDocument()) mark((top ?? location).hash);
  }
  addEventListener("retitled", followHeading);

  function enter() {
    if (!isDocument()) mark(location.hash);
    unfold(false);
    fill(main, loading());
  }

  function show(content, moveFocus) {
    const banner = !location.hash.startsWith("#/mail") && mail?.banner;
    fill(main, banner, content);
    followHeading();
    if (moveFocus) main.querySelector("h1").focus();
  }

  return { node, enter, show };
}

function recordCount(filter) {
  const node = h("span.count", { hidden: true });

  async function recount() {
    const total = (await get("/records", { ...filter, limit: MOST_COUNTED + 1 })).items.length;
    fill(node, total > MOST_COUNTED ? `${MOST_COUNTED}+` : total).hidden = !total;
  }

  // The count is a convenience: the screen itself reports a failure.
  watch(new AbortController().signal, () => recount().catch(() => {}), RECOUNT_SECONDS).then((look) =>
    addEventListener("settled", look),
  );
  return node;
}

async function signOut() {
  try {
    await remove(`/tokens/${session.me.token_id}`);
  } catch (error) {
    if (error.status !== 401) throw new Error(`You are still signed in. ${error.message}`);
  }
  session.forget();
  location.replace(location.pathname);
}
