// Starts the console: signs in, then shows the screen that the address names.

import { get, post, session } from "./lib/api.js";
import { fill, h } from "./lib/dom.js";
import { say } from "./lib/feedback.js";
import { canKeepDigits } from "./lib/json.js";
import { failure } from "./parts/basics.js";
import { isComingBack } from "./parts/provider.js";
import { shell } from "./parts/shell.js";

const app = document.getElementById("app");

// A screen is fetched when it is first shown. Its default export gives its content, once that is loaded.
const SCREENS = [
  [/^\/invoices$/, "invoices"],
  [/^\/invoices\/([\w-]+)$/, "old-link"],
  [/^\/(?:review|attention)$/, "review"],
  [/^\/review\/([\w-]+)$/, "review"],
  [/^\/payments(?:\/([\w-]+))?$/, "payments"],
  [/^\/books(?:\/(\w+))?$/, "books"],
  [/^\/mail$/, "mails"],
  [/^\/mail\/([\w-]+)$/, "mail"],
  [/^\/vendors$/, "vendors"],
  [/^\/vendors\/([\w-]+)$/, "vendor"],
  [/^\/records$/, "records"],
  [/^\/kinds$/, "kinds"],
  [/^\/kinds\/([\w-]+)$/, "kind"],
  [/^\/search$/, "search"],
  [/^\/trash$/, "trash"],
  [/^\/documents$/, "documents"],
  [/^\/documents\/([\w-]+)$/, "document"],
  [/^\/runs$/, "runs"],
  [/^\/runs\/([\w-]+)$/, "run"],
  [/^\/automations$/, "automations"],
  [/^\/automations\/([\w-]+)$/, "automation"],
  [/^\/settings(?:\/(\w+))?$/, "settings"],
];
let frame;
let leaving = new AbortController();

async function start() {
  const [code, link] = [inAddress("code"), inAddress("link")];
  // Before anything else, so that it is in neither the address bar nor the tab's history.
  if (code || link) history.replaceState(null, "", location.pathname);
  try {
    if (!canKeepDigits) throw new Error("this browser is too old to keep amounts exact; please update it");
    // Whoever is signed in stays so until the provider has let another in.
    if (link || isComingBack()) return await showSignIn(null, link);
    if (code) session.keep((await post("/sessions", { code })).token);
    if (!session.token()) return await askToSignIn();
    session.me = await get("/me");
  } catch (error) {
    if (error.status !== 401) return fill(app, h("main.alone", failure(error)));
    // A link that is opened a second time finds the session that it began.
    if (!code || !session.token()) return askToSignIn(code ? error.message : "your session has ended");
    await start();
    return session.me && say(`That link has been used or has expired. You are still signed in as ${session.me.name}`, "bad");
  }
  frame = shell();
  fill(app, frame.node);
  await show(false);
}

function askToSignIn(reason) {
  session.forget();
  return showSignIn(reason);
}

async function showSignIn(reason, link) {
  const { default: signIn } = await import("./screens/sign-in.js");
  fill(app, signIn(reason, link));
}

async function show(moveFocus) {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [, path, search] = (location.hash.slice(1) || "/invoices").match(/^([^?]*)(.*)$/);
  const [pattern, name] = SCREENS.find(([each]) => each.test(path)) ?? [];
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  const scrolled = history.state?.scrolled ?? 0;
  frame.enter();
  let content;
  try {
    if (!name) throw Object.assign(new Error("there is no such page"), { status: 404 });
    const { default: screen } = await import(`./screens/${name}.js`);
    content = await screen({ id: path.match(pattern)[1], query: new URLSearchParams(search), signal });
  } catch (error) {
    content = failure(error);
  }
  if (signal.aborted) return;
  frame.show(content, moveFocus);
  scrollTo(0, scrolled);
  addEventListener("scrollend", keepPlace, { signal });
  addEventListener("click", keepPlace, { signal, capture: true });
  dispatchEvent(new Event("shown"));
}

// In the history entry, so that going back returns to the same place.
const keepPlace = () => history.replaceState({ ...history.state, scrolled: scrollY }, "");
history.scrollRestoration = "manual";

const inAddress = (name) => new URLSearchParams(location.hash.slice(1)).get(name);

addEventListener("hashchange", () => (inAddress("code") || inAddress("link") ? location.reload() : frame && show(true)));
addEventListener("session-ended", () => location.reload());
// Another tab has signed out, or in as someone else.
addEventListener("storage", (event) => event.key?.endsWith(location.pathname) && location.reload());
start();
