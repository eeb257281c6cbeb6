// Choosing a workflow and its options, in a form made from the workflow's own parameters.

import { getAll } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { own } from "../lib/json.js";
import { resolve } from "../lib/schema.js";
import { labelOf, stepName } from "../lib/words.js";
import { kindPicker } from "./choices.js";
import { checkedField, readAll, valueField } from "./controls.js";
import { field, input, select, suggestions } from "./forms.js";
import { languagesPicker, templatePicker } from "./pickers.js";

export const EXAMPLE = {
  workflow: "process-upload",
  input: { schema: "invoice", template: "purchase-approval", locales: ["ja", "nl", "es"] },
};
// The options that people in accounts meet, in their words, each with its picker.
const PLAIN = new Map(
  Object.entries({
    schema: {
      label: "Kind of document",
      pick: (label, value, { examples = [] }, kinds) => kindPicker(label, value, kinds, examples),
    },
    template: { label: "Form to fill", pick: (label, value) => templatePicker(label, value) },
    locales: { label: "Translate into", pick: (label, value) => languagesPicker(label, value) },
    format: { label: "Convert the form to", hint: "PDF is for built-in, HTML and Markdown forms." },
    reread: { label: "Read again, in place of corrections", rare: true },
    locale: {
      label: "Read dates and numbers as in",
      hint: "Such as en-GB, for where the document leaves it open.",
      rare: true,
    },
  }),
);

/** `read` gives `{workflow, input}`. */
export async function workflowForm(start) {
  const [workflows, kinds] = await Promise.all([getAll("/workflows"), getAll("/kinds")]);
  const chooser = select(
    workflows.map(({ name }) => [name, labelOf(name)]),
    start.workflow,
    { required: true },
  );
  const [about, place, forms] = [h("span"), h("div.stack"), new Map()];

  function show() {
    const workflow = workflows.find(({ name }) => name === chooser.value);
    if (!workflow) return;
    const values = workflow.name === start.workflow ? start.input : {};
    if (!forms.has(workflow.name)) forms.set(workflow.name, optionsForm(workflow.parameters, values, kinds));
    fill(about, workflow.description.split("\n\n")[0]);
    fill(place, forms.get(workflow.name).nodes);
  }

  chooser.addEventListener("input", show);
  show();
  const read = () => ({ workflow: chooser.value, input: forms.get(chooser.value).read() });
  return { node: h("div.stack", field("Workflow", chooser, about), place), read };
}

function optionsForm(root, values, kinds) {
  // A person's `fields` belong to one document, and have a screen of their own.
  const parameters = Object.entries(root.properties ?? {}).filter(([name]) => name !== "fields");
  const options = parameters.map(([name, schema]) => {
    const resolved = resolve(schema, root, own(values, name));
    if (resolved.properties)
      return [name, { ...groupOfOptions(name, schema, root, own(values, name)), rare: true }];
    const {
      label,
      hint,
      pick,
      rare = resolved.type === "object" && !own(values, name),
    } = PLAIN.get(name) ?? {};
    const made = option(
      label ?? labelOf(name),
      { ...resolved, description: hint ?? resolved.description },
      own(values, name),
      pick && ((...chosen) => pick(...chosen, kinds)),
    );
    if (!pick && resolved.examples) made.node.append(suggestions(made.control, resolved.examples));
    return [name, { ...made, rare }];
  });
  const nodes = (rare) =>
    options.filter(([, each]) => each.rare === rare && each.node).map(([, each]) => each.node);
  const more =
    nodes(true).length > 0 && h("details", h("summary", "More options"), h("div.stack", nodes(true)));
  return { nodes: [h("div.columns", nodes(false)), more], read: () => readAll(options) };
}

/** One left at its default is not sent, so that it follows the default if that changes. */
function option(label, schema, given, pick) {
  const value = given === undefined ? schema.default : given;
  const hint = schema.description?.replaceAll("`", "");
  const isWords = schema.type === "array" && schema.items?.type === "string";
  const typedIn = () =>
    isWords
      ? checkedField(label, input({ value: [value ?? []].flat().join(", ") }), wordsOf, hint)
      : valueField(label, schema, value, hint);
  const made = pick ? pick(label, value ?? (isWords ? [] : ""), schema) : typedIn();
  const emptied = isWords ? [] : schema.type === "string" && schema.default !== null ? "" : undefined;
  const read = () => {
    const now = made.read() ?? emptied;
    return given === undefined && JSON.stringify(now) === JSON.stringify(schema.default) ? undefined : now;
  };
  return { ...made, read };
}

const wordsOf = (typed) =>
  typed
    .split(/[,;]/)
    .map((word) => word.trim())
    .filter(Boolean);

/** A step's options. Where the step may be one of several kinds, the kind decides what they are. */
function groupOfOptions(name, schema, root, values) {
  const variants = (schema.oneOf ?? schema.anyOf ?? [schema]).map((each) => resolve(each, root));
  const kindOf = (variant) => variant.properties?.kind?.const ?? "";
  const usual = schema.default?.kind ?? kindOf(variants[0]);
  const kind = select(
    variants.map((each) => [kindOf(each), labelOf(kindOf(each))]),
    values?.kind ?? usual,
  );
  const place = h("div.columns");
  let options;

  function show() {
    const variant = variants.find((each) => kindOf(each) === kind.value) ?? variants[0];
    // The workflow may give the step other defaults than its own.
    const defaults = kind.value === usual ? schema.default : {};
    options = Object.entries(variant.properties ?? {})
      .filter(([key]) => key !== "kind")
      .map(([key, each]) => {
        const resolved = resolve(each, root, own(values, key));
        return [
          key,
          option(
            labelOf(key),
            { ...resolved, default: own(defaults, key) ?? resolved.default },
            own(values, key),
          ),
        ];
      });
    fill(
      place,
      options.map(([, each]) => each.node),
    );
  }

  kind.addEventListener("input", show);
  show();
  const read = () => {
    const set = { ...(kind.value !== usual && { kind: kind.value }), ...readAll(options) };
    return Object.keys(set).length ? set : undefined;
  };
  const shown = variants.length > 1 || options.length > 0;
  const node =
    shown &&
    h(
      "fieldset",
      h("legend", stepName(name)),
      h("div.stack", variants.length > 1 && field("Method", kind), place),
    );
  return { node, read };
}
