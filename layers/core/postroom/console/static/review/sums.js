// @ts-check
// The schema's sums, worked out by the API as the person types.

import { fill, h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { own } from "../lib/json.js";
import { forPeople } from "../lib/messages.js";
import { ask } from "../lib/routes.js";
import { settle } from "../lib/typing.js";
import { stepsOf, wordingOf } from "../lib/values.js";
import { withDoubted } from "./suggestions.js";

const TYPING_MS = 200;

/** @param {Api<"Sum">} sum @param {import("./draft.js").Draft} draft */
export function sumText({ terms, computed, path, stated, holds }, { record, work }) {
  const [wording, steps] = [wordingOf(record), stepsOf(path)];
  const spelled = terms.map((term) => {
    const name = wording.label([...steps.slice(0, -1), term.replace(/^-|\[\].*/g, "")]);
    return `${term.startsWith("-") ? "−" : "+"} ${name}`;
  });
  const result = `${spelled.join(" ").replace(/^\+ /, "")} = ${wording.text(computed, steps, work)}`;
  if (holds) return result;
  return `${result}, but ${wording.name(steps)} is ${wording.text(stated, steps, work) || "empty"}`;
}

/** @param {import("./draft.js").Draft} draft */
export function sums(draft) {
  const node = h("ul.sums", { "aria-label": "Sums", "aria-live": "polite" });
  let [timer, asked] = [0, 0];

  async function workOut() {
    const [mine, { id, json_schema }] = [asked, draft.record];
    const { fields, faults } = settle(withDoubted(draft.record, draft.work), json_schema ?? {});
    // Saving asks again, and reports a failure.
    const check = () => ask("POST /records/{id}/check", { at: { id }, body: { fields } }).catch(() => null);
    const verdict = faults.length ? null : await check();
    if (mine !== asked) return;
    node.ariaBusy = null;
    // The last ones were of other values.
    if (!verdict) return fill(node);
    // A sum over what was not read cannot be worked out, and must not be taken to hold.
    const open = draft.record.flags.filter(
      ({ code, holds, field }) => code === "sums" && holds && field && own(fields, field) == null,
    );
    fill(
      node,
      open.map(({ message }) => h("li.warn", icon("alert"), forPeople(message))),
      verdict.sums.map((sum) =>
        h(sum.holds ? "li.good" : "li.warn", icon(sum.holds ? "check" : "alert"), sumText(sum, draft)),
      ),
    );
  }

  function update() {
    clearTimeout(timer);
    node.ariaBusy = "true";
    timer = setTimeout(workOut, asked++ && TYPING_MS);
  }

  return { node, update };
}
