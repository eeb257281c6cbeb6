import { get, getAll, ifAbsent, may, post } from "../lib/api.js";
import { h, live } from "../lib/dom.js";
import { forPeople } from "../lib/messages.js";
import { underWay, watch } from "../lib/watch.js";
import { count, duration, labelOf, nameOf, readBy, stepName, when } from "../lib/words.js";
import { button, card, dotted, heading, item, link, linkButton, loading, runBadge } from "../parts/basics.js";
import { choicesOf } from "../parts/choices.js";
import { outputItem } from "../parts/files.js";
import { formDialog } from "../parts/forms.js";
import { rerunButton, reviewButton, runNotice, skipReason, startedBy, warningsNotice } from "../parts/runs.js";

export default async function runScreen({ id, signal }) {
  const [top, kinds] = [live(header), await getAll("/kinds")];
  const notices = live(
    (run) => [runNotice(run, run.status === "refused" && reviewButton(run)), warningsNotice(run.warnings)],
    { role: "status" },
  );
  const body = live((run, outputs) =>
    h("div.beside", stepsCard(run), h("div.stack", summaryCard(run, kinds), outputsCard(outputs, run))),
  );
  await watch(signal, async () => {
    const run = await get(`/runs/${id}`);
    const processing = run.outputs.length
      ? await get(`/documents/${run.document_id}/processing`, { limit: 1 }).catch(ifAbsent)
      : null;
    const written = (file) => run.outputs.some(({ key }) => key === file.key);
    top.show(run);
    notices.show(run);
    body.show(run, processing?.derived.filter(written) ?? []);
    return underWay(run);
  });
  return [top.node, notices.node, body.node];
}

function header(run) {
  const cancel = () =>
    formDialog(
      "Cancel this run?",
      h("p", "Results that it has already saved stay."),
      "Cancel the run",
      async () => {
        await post(`/runs/${run.id}/cancel`);
      },
      { look: "danger", leave: "Let it run" },
    );
  const outside = { symbol: "external", target: "_blank", rel: "noreferrer" };
  return heading(nameOf(run.key), {
    trail: [["Runs", "#/runs"]],
    beside: runBadge(run),
    about: dotted(labelOf(run.workflow), startedBy(run), when(run.created_at)),
    actions: [
      run.console_url && linkButton("Step Functions", run.console_url, outside),
      linkButton("Open the document", `#/documents/${run.document_id}`),
      underWay(run)
        ? may("workflows:run") && button("Cancel run", cancel)
        : rerunButton(run, { follow: true }),
    ],
  });
}

function stepsCard(run) {
  if (run.steps.length)
    return card(
      "Steps",
      null,
      h(
        "ol.list",
        run.steps.map((step) => stepItem(step, run)),
      ),
    );
  return card(
    "Steps",
    null,
    underWay(run) ? loading("Not started yet") : h("p.muted.padded", "It ended before its first step."),
  );
}

function stepItem(step, run) {
  const tokens = step.usage.input_tokens + step.usage.output_tokens;
  const why = step.detail ? forPeople(step.detail) : step.outcome === "skip" && skipReason(step.reason);
  const attempts = step.attempts.map(({ reason }, at) => h("li", `Attempt ${at + 1}: ${forPeople(reason)}`));
  const unreached = !underWay(run) && ["pending", "running"].includes(step.status);
  return item(
    stepName(step.name),
    [
      why && h("p", why),
      attempts.length > 0 &&
        h("details", h("summary", count(attempts.length, "earlier attempt")), h("ul", attempts)),
    ],
    h("span.muted", dotted(tokens > 0 && count(tokens, "token"), step.started_at && duration(step.seconds))),
    unreached ? h("span.muted", "Not finished") : runBadge(step),
  );
}

function summaryCard(run, kinds) {
  const took =
    run.finished_at && run.started_at && (new Date(run.finished_at) - new Date(run.started_at)) / 1000;
  const { kind, form, languages } = choicesOf(run.input, kinds);
  const pairs = [
    ["Document", link(nameOf(run.key), `#/documents/${run.document_id}`)],
    ["Automation", run.trigger_id && link("See its history", `#/automations/${run.trigger_id}`)],
    ["Kind", kind],
    ["Form", form],
    ["Languages", languages],
    ["Fields", readBy(run)],
    ["Started", when(run.started_at)],
    ["Took", took && duration(took)],
    ["Tokens", run.tokens.toLocaleString("en")],
  ];
  const options = h(
    "details",
    h("summary", "For developers"),
    h("pre.code", JSON.stringify({ id: run.id, input: run.input }, null, 2)),
  );
  const facts = h(
    "dl.facts",
    pairs.filter(([, value]) => value).map(([name, value]) => [h("dt", name), h("dd", value)]),
  );
  return card("Summary", null, h("div.padded.stack", facts, options));
}

const outputsCard = (outputs, run) =>
  outputs.length > 0 &&
  card(
    "Results",
    null,
    h(
      "ul.list",
      outputs.map((file) => outputItem(file, run.id)),
    ),
  );
