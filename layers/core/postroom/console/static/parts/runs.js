// What is shown of a run, and of the queue, on more than one screen.

import { idempotencyKey, may, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { say } from "../lib/feedback.js";
import { forPeople, sentence } from "../lib/messages.js";
import { changed } from "../lib/watch.js";
import { labelOf, nameOf, when } from "../lib/words.js";
import { button, dotted, item, link, linkButton, notice, runBadge } from "./basics.js";

const SKIPS = [
  [/options\.template/, "No form was chosen."],
  [/options\.locales/, "No language was chosen."],
];

export const skipReason = (reason) =>
  SKIPS.find(([pattern]) => pattern.test(reason))?.[1] ?? forPeople(reason);

const reasonOf = (run) => (run.error ? forPeople(run.error.message) : "");

export function startedBy(run) {
  const name = run.member_name ?? "a former member";
  if (run.asserted) return `Fields entered by ${name}`;
  if (run.origin === "earlier") return `Kept from an earlier version, as ${name}`;
  return run.trigger_id ? `Automation, as ${name}` : `Started by ${name}`;
}

export const runItem = (run) =>
  item(
    link(nameOf(run.key), `#/runs/${run.id}`),
    dotted(labelOf(run.workflow), startedBy(run), when(run.created_at)),
    runBadge(run),
  );

/** For a run that was refused. */
export const reviewButton = (run) =>
  may("files:write") && linkButton("Review and correct", `#/documents/${run.document_id}`, { look: "primary" });

/** With `follow`, goes on to the new run. */
export function rerunButton(run, { follow } = {}) {
  const idempotency_key = idempotencyKey();
  const rerun = async () => {
    const { id } = await post(`/runs/${run.id}/rerun`, { idempotency_key });
    if (follow) location.hash = `#/runs/${id}`;
    say("The run has started");
    changed();
  };
  return may("workflows:run") && button("Run again", rerun);
}

/** Why a run has not given its results. */
export function runNotice(run, ...actions) {
  if (run.status === "refused")
    return notice("warn", "This needs a person to check it", reasonOf(run), actions);
  if (run.status === "failed") return notice("bad", "This could not be processed", reasonOf(run), actions);
  return run.waiting && notice("busy", "Waiting to start", sentence(run.waiting));
}

export const warningsNotice = (warnings) =>
  warnings.length > 0 &&
  notice(
    "warn",
    "Worth a look",
    h(
      "ul",
      warnings.map((warning) => h("li", forPeople(warning))),
    ),
  );
