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

export const reasonOf = (run) => (run.error ? forPeople(run.error.message) : "");

export function startedBy(run) {
  const name = run.member_name ?? "a former member";
  if (run.asserted) return `Fields entered by ${name}`;
  if (run.origin === "earlier") return `Kept from an earlier version, as ${name}`;
  return run.trigger_id ? `Automation, as ${name}` : `Started by ${name}`;
}

export const runItem = (run, title = nameOf(run.key)) =>
  item(
    link(title, `#/runs/${run.id}`),
    dotted(title !== labelOf(run.workflow) && labelOf(run.workflow), startedBy(run), when(run.created_at)),
    runBadge(run),
  );

/** What can be done about a run that was refused or failed. */
export function nextSteps(run, look = "primary") {
  const [href, mayEdit] = [`#/documents/${run.document_id}`, may("files:write")];
  if (run.status === "refused") return mayEdit && linkButton("Review and correct", href, { look });
  if (run.status !== "failed") return null;
  // Only a better file helps one that cannot be read.
  const again = run.error?.code !== "unreadable" && rerunButton(run);
  return [mayEdit && run.workflow === "process-upload" && linkButton("Enter by hand", href), again];
}

/** With `follow`, goes on to the new run. */
export function rerunButton(run, { follow, look } = {}) {
  const idempotency_key = idempotencyKey();
  const rerun = async () => {
    const { id } = await post(`/runs/${run.id}/rerun`, { idempotency_key });
    if (follow) location.hash = `#/runs/${id}`;
    say("The run has started");
    changed();
  };
  return may("workflows:run") && button("Run again", rerun, { look });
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
