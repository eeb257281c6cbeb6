// @ts-check
// The sample from which a kind is made: choosing one, and pointing at its values by mouse, touch or keys.

import { getAll } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { say } from "../../lib/feedback.js";
import { roughly } from "../../lib/json.js";
import { ask } from "../../lib/routes.js";
import { nameOf } from "../../lib/words.js";
import { button, empty, loading } from "../../parts/basics.js";
import { field, input, markFault, suggestions } from "../../parts/forms.js";
import { storeBeside } from "../../parts/stored-files.js";
import { dropZone } from "../../parts/uploads.js";
import { viewer } from "../../parts/viewer.js";

const SAMPLES = "samples/";
const MOST_EARLIER = 4;
const MOST_OFFERED = 300;

/** @typedef {{ id: string, key: string }} Sample */

/**
 * `take` gets the field that stands where the person points.
 * @param {Api<"Kind"> | null} kind @param {(suggested: Api<"SuggestedField">) => void} take @param {AbortSignal} signal
 */
export async function samplePane(kind, take, signal) {
  const [node, chooser] = [h("div.live"), h("input", { type: "file", hidden: true })];
  const sought = input({ enterkeyhint: "done" });
  const offered = suggestions(sought, []);
  const finder = h(
    "div.kind-finder",
    field("Or type a value or its label", sought),
    button("Add it", addSought, { symbol: "plus" }),
    offered,
  );
  const another = button("Another sample", () => chooser.click(), { look: "small" });
  /** @type {{ sample?: Sample, view?: ReturnType<typeof viewer> }} */
  const shown = {};
  let pointings = Promise.resolve();

  /** @param {Sample} sample */
  function show(sample) {
    const view = viewer(sample, undefined, signal, { title: nameOf(sample.key) });
    Object.assign(shown, { sample, view });
    view.pickWith(({ page, box, page_size, quote }) => {
      view.highlight({ page, box, page_size, quote });
      point({ page, box: box?.map(roughly), quote }).catch(report);
    });
    // Text that has no pages is picked from by selecting it, which is hard with a finger.
    view.node.addEventListener("click", ({ target }) => {
      const cell = Object(target).closest(".page.text :is(td, p)");
      const isOneValue = cell?.matches("td") || /^[^:.]{1,60}: /.test(cell?.textContent);
      if (isOneValue && !String(getSelection())) point({ quote: cell.textContent }).catch(report);
    });
    fill(node, view.node);
    finder.hidden = another.hidden = false;
    node.dispatchEvent(new Event("sample", { bubbles: true }));
    // Typing works without the offers.
    offerText(sample).catch(() => {});
  }

  /** @param {Sample} sample */
  async function offerText({ id }) {
    const { text } = await ask("GET /documents/{id}/text", { at: { id } });
    const cells = [...new Set(text.split(/[\t\n]+/))].filter((cell) => cell.trim() && cell.length < 80);
    fill(
      offered,
      cells.slice(0, MOST_OFFERED).map((value) => h("option", { value })),
    );
  }

  /** Fields are added in the order in which they were pointed at. @param {Partial<Api<"Pointing">>} body */
  function point(body) {
    const at = { id: String(shown.sample?.id) };
    const taken = pointings.then(async () =>
      take(await ask("POST /documents/{id}/suggestions", { at, body })),
    );
    pointings = taken.catch(() => {});
    return taken;
  }

  async function addSought() {
    const quote = sought.value.trim();
    sought.focus();
    if (!quote) return markFault(sought, "Type a few of the words that the sample prints.");
    sought.value = "";
    await point({ quote }).catch((error) => {
      sought.value ||= quote;
      markFault(sought, `${error.message}.`);
    });
  }

  /** @param {File[]} files */
  async function store([file, ...more]) {
    if (!file || more.length) throw new Error("A sample is one file");
    await refuseIfRead();
    const before = [...node.children];
    fill(node, h("div.card", loading(`Storing ${file.name}…`)));
    try {
      show(await storeBeside(file, SAMPLES));
    } catch (error) {
      fill(node, before);
      throw error;
    }
    if (document.activeElement === document.body && matchMedia("(hover: hover)").matches) sought.focus();
  }

  chooser.addEventListener("change", () => {
    const files = [...chooser.files];
    chooser.value = "";
    if (files.length) store(files).catch(report);
  });
  sought.addEventListener("input", () => markFault(sought));
  sought.addEventListener("keydown", (/** @type {KeyboardEvent} */ event) => {
    if (event.key === "Enter" && !event.isComposing) void addSought();
  });
  const drop = dropZone(SAMPLES, signal, (/** @type {{ file: File }[]} */ dropped) =>
    store(dropped.map(({ file }) => file)).catch(report),
  );

  finder.hidden = another.hidden = true;
  const record = kind?.name && (await ask("GET /records", { query: { kind: kind.name, limit: 1 } })).items[0];
  if (record) show({ id: record.document_id, key: record.key });
  else fill(node, await invitation(() => chooser.click(), show));
  return { node: [node, chooser, drop], finder, another, shown, settled: () => pointings };
}

/** @param {Error} error */
const report = (error) => say(error.message, "bad");

/** @param {() => void} choose @param {(sample: Sample) => void} show */
async function invitation(choose, show) {
  const { items } = await ask("GET /documents", { query: { prefix: SAMPLES } });
  const earlier = items
    .filter(({ derived }) => !derived)
    .toSorted((a, b) => String(b.updated_at).localeCompare(String(a.updated_at)))
    .slice(0, MOST_EARLIER)
    .map((sample) => button(nameOf(sample.key), () => show(sample), { look: "chip" }));
  const content = empty(
    "upload",
    "Drop a sample here",
    "One typical document: a PDF, a scan or an Office file. It is kept under Documents, in the folder “samples”.",
    button("Choose a sample", choose, { symbol: "upload", look: "primary" }),
  );
  if (earlier.length)
    content.append(h("div.row.kind-earlier", h("span.hint", "Or an earlier one:"), earlier));
  return h("div.card.kind-invitation", content);
}

/** A sample must not be read as whatever an automation takes all files for. */
async function refuseIfRead() {
  /** @type {Api<"Trigger">[]} */
  const triggers = await getAll("/triggers");
  const reader = triggers.find(
    ({ enabled, prefix, workflow }) =>
      enabled && SAMPLES.startsWith(prefix) && !workflow.startsWith("ingest"),
  );
  if (reader)
    throw new Error(
      `${reader.name ? `The automation “${reader.name}”` : "An automation"} reads ${reader.prefix || "every folder"}, and would take the sample for one of its own. Under Automations, give it another folder first`,
    );
}
