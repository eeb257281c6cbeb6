import { getAll, may } from "../lib/api.js";
import { h, live } from "../lib/dom.js";
import { button, empty, heading, item, link, linkButton } from "../parts/basics.js";
import { budgetSummary, queueNotice } from "../parts/budget.js";
import { pagedList } from "../parts/pages.js";
import { editTrigger } from "../parts/trigger-form.js";
import { triggerName, triggerSummary, triggerSwitch } from "../parts/triggers.js";

export default async function automations({ signal }) {
  const budget = live((usage) => [queueNotice(usage), budgetSummary(usage)]);
  const who = may("workflows:write") ? "Make one, and" : "Once an admin makes one,";
  const kinds = await getAll("/kinds");
  const list = await pagedList({
    signal,
    path: "/triggers",
    draw: (trigger) => row(trigger, kinds),
    onPage: (page) => budget.show(page.budget),
    empty: () =>
      empty("bolt", "No automations yet", `${who} every file that lands in its folder is processed, once.`),
  });
  const create =
    may("workflows:write") &&
    button("New automation", () => editTrigger(), { symbol: "plus", look: "primary" });
  const about = "Each one watches a folder, and runs a workflow on every file that lands in it.";
  return [heading("Automations", { about, actions: create }), budget.node, h("div.card", list.node)];
}

function row(trigger, kinds) {
  const href = `#/automations/${trigger.id}`;
  return item(
    link(triggerName(trigger), href),
    triggerSummary(trigger, kinds),
    linkButton("History", href, { look: "small" }),
    triggerSwitch(trigger),
  );
}
