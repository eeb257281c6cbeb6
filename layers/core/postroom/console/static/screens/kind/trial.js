// @ts-check
// Trying a kind on its sample, and what was read, value by value.

import { pause } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { own } from "../../lib/json.js";
import { aboutField, forPeople } from "../../lib/messages.js";
import { ask } from "../../lib/routes.js";
import { wordingOf } from "../../lib/values.js";
import { count } from "../../lib/words.js";
import { badge, button, item, loading, notice } from "../../parts/basics.js";
import { withFirstFault } from "./plain-form.js";

/** @typedef {import("./field-row.js").Draft} Draft */

const PATIENCE_SECONDS = 300;
/** @type {Record<string, [tone: string, title: string]>} */
const VERDICTS = {
  read: ["busy", "The sample is read"],
  held: ["warn", "A document like this would wait for a person"],
  failed: ["bad", "The sample could not be processed"],
};
const UNTIL_TAUGHT =
  "For one that is not found, check its label. Or correct the first such document, and Postroom learns its layout.";

/** @param {(place: Place) => void} highlight @param {AbortSignal} signal */
export function trialView(highlight, signal) {
  const [node, stale] = [h("div.stack.kind-trial", { "aria-live": "polite" }), h("p.hint")];

  /** @param {string} id the sample's @param {Record<string, any>} draft */
  async function run(id, draft) {
    fill(stale);
    fill(node, loading("Reading the sample…"));
    node.scrollIntoView({ block: "nearest" });
    try {
      const trial = await finished(id, draft, signal);
      fill(node, stale, verdict(trial), trial.reader && values(trial, draft.fields, highlight));
      node.scrollIntoView({ block: "nearest" });
    } catch (error) {
      fill(node);
      throw error;
    }
  }

  return { node, run, outdate: () => fill(stale, "This was tried before your last change.") };
}

/** @param {string} id @param {object} body @param {AbortSignal} signal */
async function finished(id, body, signal) {
  let trial = await ask("POST /documents/{id}/trials", { at: { id }, body });
  const deadline = Date.now() + PATIENCE_SECONDS * 1000;
  for (let seconds = 0.4; trial.status === "reading"; seconds = Math.min(seconds * 1.3, 3)) {
    if (signal.aborted || Date.now() > deadline)
      throw new Error("reading the sample took too long; try again");
    await pause(seconds);
    trial = await ask("GET /documents/{id}/trials/{trial_id}", { at: { id, trial_id: trial.id } });
  }
  return trial;
}

/** @param {Api<"KindTrial">} trial */
function verdict({ status, reader, tokens, values, notes }) {
  const found = values.filter(({ value }) => value !== null).length;
  const by = reader === "model" ? `by the model, for ${count(tokens, "token")}` : "with no model";
  const lines = [
    reader && `${found} of ${count(values.length, "field")} found, ${by}.`,
    ...notes.map(withFirstFault).map(forPeople),
    reader === "builtin" && found < values.length && UNTIL_TAUGHT,
  ];
  return notice(
    ...VERDICTS[status],
    lines.map((line) => line && h("p", line)),
  );
}

/** @param {Api<"KindTrial">} trial @param {Draft[]} drafts @param {(place: Place) => void} highlight */
function values(trial, drafts, highlight) {
  const wording = wordingOf(trial);
  const fields = Object.fromEntries(trial.values.map(({ name, value }) => [name, value]));

  /** @param {string} name @param {unknown[]} rows @param {Draft[]} columns */
  function table(name, rows, columns) {
    const head = columns.map(({ title }) => h("th", { scope: "col" }, title));
    const body = rows.map((row, at) => {
      const cells = columns.map((each) => wording.text(own(row, each.name), [name, at, each.name], fields));
      return h(
        "tr",
        cells.map((text) => h("td", text)),
      );
    });
    const frame = { tabindex: 0, role: "group", "aria-label": wording.label([name]) };
    return h("div.scrolls", frame, h("table", h("thead", h("tr", head)), h("tbody", body)));
  }

  const rows = trial.values.map(({ name, required, value, place, notes }) => {
    const [title, why] = [wording.label([name]), notes.map((note) => h("p", aboutField(note, name)))];
    const missing = badge("Not found", required ? "warn" : "quiet");
    if (value === null) return item(title, why.length ? why : "Nothing on the sample gave it.", missing);
    const columns = drafts.find((each) => each.name === name)?.columns;
    if (columns?.length && Array.isArray(value)) return item(title, [why, table(name, value, columns)]);
    const text = wording.text(value, [name], fields);
    const options = { look: "inline", title: "Show it on the sample" };
    return item(title, why, place?.quote ? button(text, () => highlight(place), options) : text);
  });
  return h("ul.list.boxed", { "aria-label": "What was read" }, rows);
}
