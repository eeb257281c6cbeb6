// The day's budget, and why the queue waits on it.

import { may } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { sentence } from "../lib/messages.js";
import { count } from "../lib/words.js";
import { linkButton, notice } from "./basics.js";

export function queueNotice({ waiting, paused, remaining_tokens, queued }, { offerChange = true } = {}) {
  if (!paused && remaining_tokens) return null;
  const title = queued
    ? `${count(queued, "run")} ${queued === 1 ? "is" : "are"} waiting`
    : "New runs will wait";
  const action = offerChange && may("team:budget") && linkButton("Change the budget", "#/settings/budget");
  return notice("warn", title, `${sentence(waiting)} Nothing is lost.`, action);
}

export function budgetSummary({ remaining_tokens, daily_tokens, running, queued, concurrency }) {
  const figure = (name, value, ...below) =>
    h("div.card.figure", h("div.muted", name), h("strong", value), below);
  const meter = h("progress", {
    max: daily_tokens || 1,
    value: remaining_tokens,
    "aria-label": "Budget left",
  });
  return h(
    "div.figures",
    figure(
      "Budget left today",
      count(remaining_tokens, "token"),
      meter,
      h("div.hint", `of ${daily_tokens.toLocaleString("en")}, renewed at midnight UTC`),
    ),
    figure("Running", running, h("div.hint", `at most ${concurrency} at once`)),
    figure("Waiting", queued),
  );
}
