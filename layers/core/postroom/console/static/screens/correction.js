// A run's answer beside its document, to correct and send on to the form.

import { get, getAll, idempotencyKey, ifAbsent, post, readJson, session } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { say } from "../lib/feedback.js";
import { isObject } from "../lib/json.js";
import { changed } from "../lib/watch.js";
import { nameOf, stepName } from "../lib/words.js";
import { card, heading, linkButton, notice } from "../parts/basics.js";
import { fieldsForm, problemText } from "../parts/fields-form.js";
import { form, formDialog, submitButton } from "../parts/forms.js";
import { rerunButton, runNotice } from "../parts/runs.js";
import { viewer } from "../parts/viewer.js";

// Only the main lane's answer can be replaced by a person's.
const MAIN_LANE = /^main(,|$)/;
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
  const answer = rejected?.answer ?? (await acceptedFields(file)) ?? run.input.fields ?? {};
  const isCurrent = run.version_id === file.version_id;
  const editable = isCurrent && file.permissions.includes("workflows:run");
  const fields = drafts.get(id) ?? (schema && fieldsForm(schema, answer, rejected?.problems ?? []));
  const back = linkButton("Open the document", `#/documents/${file.id}`);
  const right = fields
    ? card(
        "Fields",
        null,
        editable
          ? correctionForm(run, fields, signal)
          : h("fieldset.padded.fixed", { disabled: true }, fields.node),
      )
    : card(
        "Fields",
        null,
        h(
          "p.muted.padded",
          "There are no fields to correct: the workflow takes none, or you cannot read their schema.",
        ),
      );
  return [
    heading(nameOf(run.key), {
      trail: [run.error ? ["Needs attention", "#/attention"] : ["Runs", "#/runs"]],
      actions: [
        back,
        linkButton("See the run", `#/runs/${id}`),
        editable && run.error && rerunButton(run, { follow: true }),
      ],
    }),
    !isCurrent &&
      notice("busy", "The document has a newer version", "This is the older one, so it cannot be corrected."),
    isCurrent &&
      file.latest_run?.id !== id &&
      notice("busy", "A later run has followed this one", "Someone may have dealt with it already."),
    refused.length ? reasons(refused) : runNotice(run),
    h("div.split", viewer(file, run.version_id, signal).node, right),
  ];
}

async function acceptedFields(file) {
  const [output] = (await get("/documents", { key: `${file.key}.extracted.json` })).items;
  return output && !output.stale ? readJson(output) : null;
}

function reasons(rejections) {
  const where = ({ step, label }) =>
    label === "main" ? "" : `${stepName(step)} (${label.replace(/^main, /, "")}): `;
  const lines = rejections.flatMap((each) =>
    each.problems.map((problem) => where(each) + problemText(problem)),
  );
  const shown = lines.slice(0, 6).map((line) => h("li", line));
  const more = lines.length > shown.length && h("li", `And ${lines.length - shown.length} more.`);
  return notice("warn", "Why this was stopped", h("ul", shown, more));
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
    if (!untouched.length) return send(values);
    const text = `You have not changed what was marked: ${untouched.join("; ")}. Your word overrules the checks against the page and the sums.`;
    formDialog("Continue with these values?", h("p", text), "They are right", () => send(values));
  }

  const record = h("span.hint.grow", `Recorded as entered by ${session.me.name}.`);
  return form(fields.node, submit, record, submitButton("Save and continue"));
}
