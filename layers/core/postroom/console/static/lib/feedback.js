// Telling the person what happened.

import { h } from "./dom.js";
import { sentence } from "./messages.js";

export function say(text, tone = "good") {
  const messages = document.getElementById("messages");
  const message = h(`p.message.${tone}`, sentence(text));
  messages.append(message);
  if (messages.children.length > 2) messages.firstChild.remove();
  setTimeout(() => message.remove(), tone === "bad" ? 12_000 : 5_000);
}

/** A message that stays until it is removed. */
export const lasting = () => document.getElementById("messages").appendChild(h("p.message"));

/** An event handler that does `work` once at a time, and reports its failure. The control keeps the focus. */
export function guarded(work, report = (error) => say(error.message, "bad")) {
  return async (event) => {
    const control = event.currentTarget;
    event.preventDefault();
    if (control.ariaBusy) return;
    control.ariaBusy = "true";
    try {
      await work(event);
    } catch (error) {
      report(error);
    } finally {
      control.ariaBusy = null;
    }
  };
}
