// A run's answer beside its document, to correct and send on to the form.

import { get, getAll, idempotencyKey, ifAbsent, post, readJson, session } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { say } from "../lib/feedback.js";
import { isObject } from "../lib/json.js";
import { changed } from "../lib/watch.js";
import { nameOf, stepName } from "../lib/words.js";
import { button, card, heading, linkButton, notice } from "../parts/basics.js";
import { fieldsForm, problemText } from "../parts/fields-form.js";
import { form, formDialog, submitButton } from "../parts/forms.js";
import { rerunButton, runNotice } from "../parts/runs.js";
import { viewer } from "../parts/viewer.js";

// Only the main lane's answer can be replaced by a person's.
const MAIN_LANE = /^main(,|$)/;
const MOST_REASONS = 6;
// Forms that have been typed in and not sent, by run, so that looking at another screen loses nothing.
const drafts = new Map();
addEventListener("beforeunload", (event) => drafts.size && event.preventDefault());

export default async function correction({ id, signal }) {
  const run = await get(`/runs/${id}`);
  const [file, schema, rejections] = await Promise.all([
    get(`/documents/${run.document_id}`),
    get(`/runs/${id}/schema`).catch(ifAbsent),
    getAll(`/runs/${id}/rejections`),
  ]);
  const refused = run.status === "refused" ? rejections : [];
  const ours = refused.filter((each) => MAIN_LANE.test(each.label));
  const rejected = ours.findLast((each) => isObject(each.answer));
  const answer = rejected?.answer ?? run.input.fields ?? (await acceptedFields(file)) ?? {};
  const editable = run.version_id === file.version_id && file.permissions.includes("workflows:run");
  const fields = drafts.get(id) ?? (schema && fieldsForm(schema, answer, rejected?.problems ?? []));
  const actions = [
    linkButton("Open the document", `#/documents/${file.id}`),
    linkButton("See the run", `#/runs/${id}`),
    editable && run.error && rerunButton(run, { follow: true }),
  ];
  return [
    heading(nameOf(run.key), {
      trail: [run.error ? ["Needs attention", "#/attention"] : ["Runs", "#/runs"]],
      actions,
    }),
    overtakenNotice(run, file),
    refused.length ? reasons(refused, editable && fields) : runNotice(run),
    h(
      "div.split",
      viewer(file, run.version_id, signal).node,
      card("Fields", null, fieldsPart(run, fields, editable, signal)),
    ),
  ];
}

function overtakenNotice(run, file) {
  if (run.version_id !== file.version_id) {
    return notice(
      "busy",
      "The document has a newer version",
      "This is the older one, so it cannot be corrected.",
    );
  }
  if (run.id === file.latest_run?.id) return null;
  return notice("busy", "A later run has followed this one", "Someone may have dealt with it already.");
}

function fieldsPart(run, fields, editable, signal) {
  const none = "There are no fields to correct: the workflow takes none, or you cannot read their schema.";
  if (!fields) return h("p.muted.padded", none);
  return editable
    ? correctionForm(run, fields, signal)
    : h("fieldset.padded.fixed", { disabled: true }, fields.node);
}

async function acceptedFields(file) {
  const [output] = (await get("/documents", { key: `${file.key}.extracted.json` })).items;
  return output && !output.stale ? readJson(output) : null;
}

function reasons(rejections, fields) {
  const line = ({ step, label, problem }) => {
    const where = label === "main" ? "" : `${stepName(step)} (${label.replace(/^main, /, "")}): `;
    const control = fields && MAIN_LANE.test(label) && fields.controlAt(problem.path);
    const goTo = control && button("Go to it", () => control.focus(), { look: "inline" });
    return h("li", where, problemText(problem), " ", goTo);
  };
  const all = rejections.flatMap(({ step, label, problems }) =>
    problems.map((problem) => ({ step, label, problem })),
  );
  const more = all.length > MOST_REASONS && h("li", `And ${all.length - MOST_REASONS} more.`);
  return notice("warn", "Why this was stopped", h("ul", all.slice(0, MOST_REASONS).map(line), more));
}

function correctionForm(run, fields, signal) {
  const idempotency_key = idempotencyKey();
  fields.node.addEventListener("input", () => drafts.set(run.id, fields), { signal });

  async function send(values) {
    await post(`/runs/${run.id}/rerun`, { fields: values, idempotency_key });
    drafts.delete(run.id);
    say("Your correction is recorded, and the run carries on");
    location.hash = `#/documents/${run.document_id}`;
    changed();
  }

  function submit() {
    const [values, untouched] = [fields.read(), fields.untouched()];
    const asRefused = run.status === "refused" && !drafts.has(run.id);
    if (!untouched.length && !asRefused) return send(values);
    const what = untouched.length ? `what was marked: ${untouched.join("; ")}` : "anything";
    const text = `You have not changed ${what}. Your word overrules the checks against the page and the sums.`;
    formDialog("Continue with these values?", h("p", text), "They are right", () => send(values));
  }

  const record = h("span.hint.grow", `Recorded as entered by ${session.me.name}.`);
  return form(fields.node, submit, record, submitButton("Save and continue"));
}
