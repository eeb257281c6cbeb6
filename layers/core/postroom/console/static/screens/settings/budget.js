import { get, may, patch } from "../../lib/api.js";
import { h, live } from "../../lib/dom.js";
import { wholeNumber } from "../../lib/numbers.js";
import { changed, watch } from "../../lib/watch.js";
import { count } from "../../lib/words.js";
import { button, card, item } from "../../parts/basics.js";
import { budgetSummary, queueNotice } from "../../parts/budget.js";
import { checkedField, readAll } from "../../parts/controls.js";
import { formDialog, input } from "../../parts/forms.js";
import { pagedList } from "../../parts/pages.js";

const LIMITS = [
  ["daily_tokens", "Tokens a day", "When they are spent, runs wait until midnight UTC."],
  ["run_tokens", "Tokens for one run", "A run that needs more is stopped."],
  ["concurrency", "Runs at once", "Further runs wait their turn."],
];

export default async function budget({ signal }) {
  const today = live((usage) => [
    queueNotice(usage, { offerChange: false }),
    budgetSummary(usage),
    limitsCard(usage),
  ]);
  const [days] = await Promise.all([
    pagedList({
      signal,
      path: "/usage/days",
      keyOf: ({ day }) => day,
      draw: ({ day, calls, tokens }) => item(day, count(calls, "model call"), count(tokens, "token")),
      empty: () =>
        h("p.muted.padded", "No tokens have been used. They measure what a model reads and writes."),
    }),
    watch(signal, async () => today.show(await get("/usage"))),
  ]);
  return [today.node, card("Use by day", null, days.node)];
}

function limitsCard(usage) {
  const actions = may("team:budget") && [
    usage.paused && button("Resume the queue", () => patch("/budget", { resume: true }).then(changed)),
    button("Change", () => edit(usage), { symbol: "edit" }),
  ];
  const rows = LIMITS.map(([name, label, hint]) =>
    item(label, hint, h("strong", usage[name].toLocaleString("en"))),
  );
  return card("Limits", actions, h("ul.list", rows));
}

function edit(usage) {
  const fields = LIMITS.map(([name, label, hint]) => [
    name,
    checkedField(
      label,
      input({ value: usage[name].toLocaleString("en"), inputmode: "numeric" }),
      wholeNumber,
      hint,
    ),
  ]);
  const save = () => patch("/budget", readAll(fields)).then(() => "The limits are saved");
  formDialog(
    "Change the limits",
    fields.map(([, each]) => each.node),
    "Save",
    save,
  );
}
