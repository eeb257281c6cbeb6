// "Run workflow…": the options, beside the plan and the cost that they would lead to.

import { get, getAll, idempotencyKey, post } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { roughly } from "../lib/json.js";
import { forPeople } from "../lib/messages.js";
import { nameOf, stepName } from "../lib/words.js";
import { loading } from "./basics.js";
import { field, formDialog, input } from "./forms.js";
import { EXAMPLE, workflowForm } from "./options-form.js";
import { skipReason } from "./runs.js";

const TYPING_SECONDS = 0.5;

export async function runWorkflow(file) {
  const likely = await likelyChoice(file);
  const options = await workflowForm(likely);
  const keep = input({ type: "checkbox", checked: likely.asserted });
  if (likely.asserted)
    options.node.prepend(field(`Keep the fields that ${likely.member_name} entered`, keep));
  const [plan, idempotency_key] = [h("div.stack", { role: "status" }, loading()), idempotencyKey()];
  let [timer, asked] = [0, 0];

  function request() {
    const chosen = options.read();
    if (keep.checked && chosen.workflow === likely.workflow) chosen.input.fields = likely.input.fields;
    return { document_id: file.id, version_id: file.version_id, ...chosen };
  }

  async function explain() {
    const mine = ++asked;
    const shown = await Promise.resolve()
      .then(() => post("/explain", request()))
      .then(planView, (error) => h("p.fault", forPeople(error.message)));
    if (mine === asked) fill(plan, shown).ariaBusy = null;
  }

  options.node.addEventListener("input", () => {
    clearTimeout(timer);
    [plan.ariaBusy, timer] = ["true", setTimeout(explain, TYPING_SECONDS * 1000)];
    asked++;
  });
  explain();
  const content = h(
    "div.beside",
    options.node,
    h("aside.inset.stack.plan", h("h3", "What will happen"), plan),
  );
  const start = () => post("/runs", { ...request(), idempotency_key }).then(() => "The run has started");
  formDialog(`Run a workflow on ${nameOf(file.key)}`, content, "Start", start, { wide: true });
}

/** As it last ran, or as an automation would run it, or else the example's form. */
async function likelyChoice(file) {
  if (file.latest_run) return get(`/runs/${file.latest_run.id}`);
  const watching = (await getAll("/triggers")).find((trigger) => file.key.startsWith(trigger.prefix));
  return watching ?? { ...EXAMPLE, input: { ...EXAMPLE.input, locales: [] } };
}

function planView({ steps, forecast, certain_failure }) {
  const step = ({ name, outcome, reason }) =>
    outcome === "run"
      ? h("li", icon("check"), stepName(name))
      : h(
          "li.muted",
          icon("minus"),
          h("div", `${stepName(name)}: skipped`, h("div.hint", skipReason(reason))),
        );
  const doom = certain_failure && h("p.fault", `This run will fail. ${forPeople(certain_failure.message)}`);
  return [doom, h("ol.steps", steps.map(step)), h("h3", "Cost"), cost(forecast)];
}

function cost({ model_calls, tokens, dollars }) {
  if (model_calls.high === 0) return h("p", "Nothing is sent to a model, so it uses no tokens.");
  const whole = (number) => number.toLocaleString("en");
  // A forecast, and so not a figure to keep exact.
  const money = (amount) => `$${roughly(amount).toFixed(roughly(amount) < 1 && amount !== 0 ? 4 : 2)}`;
  const range = ({ low, high }, show) =>
    high === null
      ? `${show(low)} or more`
      : show(low) === show(high)
        ? show(low)
        : `${show(low)} to ${show(high)}`;
  const price = dollars.high === null && !roughly(dollars.low) ? "Not known" : range(dollars, money);
  const pairs = [
    ["Price", price],
    ["Tokens", range(tokens, whole)],
    ["Model calls", range(model_calls, whole)],
  ];
  return h(
    "dl.facts",
    pairs.map(([name, value]) => [h("dt", name), h("dd", value)]),
  );
}
