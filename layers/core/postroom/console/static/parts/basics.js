// The small pieces from which every screen is made.

import { h, newId } from "../lib/dom.js";
import { guarded } from "../lib/feedback.js";
import { sentence } from "../lib/messages.js";
import { icon } from "../lib/icons.js";

const STATUSES = {
  queued: ["Waiting", "quiet", "clock"],
  pending: ["To do", "quiet", "clock"],
  running: ["Running", "busy", "spinner"],
  succeeded: ["Done", "good", "check"],
  refused: ["Needs attention", "warn", "alert"],
  failed: ["Failed", "bad", "close"],
  cancelled: ["Cancelled", "quiet", "minus"],
  skipped: ["Skipped", "quiet", "minus"],
};

export const badge = (text, tone = "quiet", symbol) => h(`span.badge.${tone}`, symbol && icon(symbol), text);

export const statusBadge = (status) => badge(...STATUSES[status]);

/** A run that has since been followed by another needs no attention, so history calls it refused. */
export const runOutcome = (run) => (run.status === "refused" ? "Refused" : STATUSES[run.status][0]);

export const runBadge = (run) => badge(runOutcome(run), ...STATUSES[run.status].slice(1));

/** @type {(text: unknown, work: Function, options?: object) => HTMLButtonElement} */
export const button = (text, work, { symbol, look = "plain", ...attributes } = {}) =>
  h(
    `button.button.${look}`,
    { type: "button", onclick: guarded(work), ...attributes },
    symbol && icon(symbol),
    text,
  );

export const iconButton = (label, symbol, work) =>
  button(null, work, { symbol, look: "bare", "aria-label": label, title: label });

/** @type {(text: unknown, href: string, options?: object) => HTMLAnchorElement} */
export const linkButton = (text, href, { symbol, look = "plain", ...attributes } = {}) =>
  h(`a.button.${look}`, { href, ...attributes }, symbol && icon(symbol), text);

/** Buttons that are seldom wanted, behind one. With none, there is none. */
export function menu(label, buttons) {
  if (!buttons.some(Boolean)) return null;
  const list = h("div.menu", { id: newId(), popover: true }, buttons);
  // First, so that a dialog gives the focus back to a button that can be seen.
  list.addEventListener("click", () => list.hidePopover(), { capture: true });
  const attributes = { type: "button", popovertarget: list.id, "aria-label": label, title: label };
  return [h("button.button.plain.opens", attributes, icon("dots")), list];
}

export const link = (text, href) => h("a", { href }, text);

export const folderHref = (prefix) => `#/documents${prefix ? `?${new URLSearchParams({ prefix })}` : ""}`;

export const heading = (title, { trail, beside, about, actions } = {}) =>
  h(
    "header.heading",
    trail &&
      h(
        "nav.trail",
        { "aria-label": "Breadcrumb" },
        trail.map((step) => [link(...step), icon("forward")]),
      ),
    h("div.title", h("div.row", h("h1", { tabindex: -1 }, title), beside), about && h("p.muted", about)),
    actions && h("div.row.actions", actions),
  );

/** The links from the top down to a folder. */
export function trailTo(folder) {
  const names = folder.split("/").slice(0, -1);
  const steps = names.map((name, at) => [name, folderHref(`${names.slice(0, at + 1).join("/")}/`)]);
  return [["Documents", folderHref("")], ...steps];
}

export const card = (title, actions, ...content) =>
  h("section.card", { "aria-label": title }, h("header", h("h2", title), h("div.row", actions)), content);

export const notice = (tone, title, text, ...actions) =>
  h(
    `div.notice.${tone}`,
    icon(tone === "busy" || tone === "quiet" ? "info" : "alert"),
    h("div.grow", h("strong", title), text && h("div", text)),
    actions,
  );

export const empty = (symbol, title, text, ...actions) =>
  h("div.empty", icon(symbol), h("h2", title), h("p.muted", text), h("div.row", actions));

export const loading = (text = "Loading…") => h("p.loading", icon("spinner"), text);

export function failure(error) {
  const missing = error.status === 404;
  return h(
    "div.empty",
    icon("alert"),
    h("h1", { tabindex: -1 }, missing ? "Not found" : "This could not be shown"),
    h("p.muted", sentence(error.message), missing && " It may have been deleted, or not be shared with you."),
    missing ? linkButton("Go to Invoices", "#/invoices") : button("Try again", () => location.reload()),
  );
}

export const tabs = (label, choices, current) =>
  h(
    "nav.tabs",
    { "aria-label": label },
    choices.map(([text, href]) => h("a", { href, "aria-current": href === current && "page" }, text)),
  );

/** A row of a list: what it is, a line about it, and what stands at its end. */
export const item = (title, about, ...end) =>
  h("li.item", h("div.grow", h("div.name", title), about && h("div.muted", about)), h("div.row.end", end));

export const dotted = (...parts) =>
  parts.filter(Boolean).flatMap((part, at) => (at ? [" · ", part] : [part]));
