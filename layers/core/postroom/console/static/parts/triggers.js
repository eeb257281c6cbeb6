// What is shown of an automation, in the list and on its own screen.

import { may, patch } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { guarded } from "../lib/feedback.js";
import { changed } from "../lib/watch.js";
import { labelOf } from "../lib/words.js";
import { badge, dotted, folderHref, link } from "./basics.js";
import { choicesOf } from "./choices.js";
import { EXAMPLE } from "./options-form.js";
import { kindsOf } from "./trigger-form.js";

export const triggerName = (trigger) => trigger.name || trigger.prefix || "Everything";

export function triggerSummary(trigger, kinds) {
  const { kind, form, languages } = choicesOf(trigger.input, kinds);
  const where = trigger.prefix ? [" in ", link(trigger.prefix, folderHref(trigger.prefix))] : " anywhere";
  return dotted(
    [kindsOf(trigger), where],
    kind ? `read as ${kind}` : labelOf(trigger.workflow),
    kind && trigger.workflow !== EXAMPLE.workflow && `by ${labelOf(trigger.workflow)}`,
    form && `fills ${form}`,
    languages && `translated into ${languages}`,
  );
}

export function triggerSwitch(trigger) {
  const text = trigger.enabled ? "On" : "Off";
  if (!may("workflows:write")) return badge(text, trigger.enabled ? "good" : "quiet");
  const onclick = guarded(() =>
    patch(`/triggers/${trigger.id}`, { enabled: !trigger.enabled }).then(changed),
  );
  const state = {
    role: "switch",
    "aria-checked": String(trigger.enabled),
    "aria-label": triggerName(trigger),
  };
  return h("button.switch", { type: "button", onclick, ...state }, h("span.track"), text);
}
