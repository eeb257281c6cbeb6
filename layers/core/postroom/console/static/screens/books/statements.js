// @ts-check

import { h, live } from "../../lib/dom.js";
import { say } from "../../lib/feedback.js";
import { day } from "../../lib/locale.js";
import { ask } from "../../lib/routes.js";
import { changed, watch } from "../../lib/watch.js";
import { count, when } from "../../lib/words.js";
import { STATES, lineRow } from "../../parts/bank-lines.js";
import { button, card, dotted, item, link } from "../../parts/basics.js";
import { select } from "../../parts/forms.js";
import { pagedList } from "../../parts/pages.js";
import { hindranceNotice } from "../../parts/payment-hindrance.js";
import { countsText, statementImport } from "../../parts/statement-import.js";
import { dropZone } from "../../parts/uploads.js";

/** @param {Visit} visit */
export default async function statements({ query, signal }) {
  const id = query.get("line");
  if (id) return oneLine(id, signal);
  const [hindrance, importing] = [live(hindranceNotice), statementImport(signal)];
  const chooser = h("input", { type: "file", hidden: true, multiple: true });
  chooser.addEventListener("change", () => {
    importing.take([...chooser.files]);
    chooser.value = "";
  });
  const [lines, files] = await Promise.all([
    linesCard(query, signal),
    pagedList({ signal, path: "/statements", draw: fileRow, empty: () => h("p.padded.muted", "None yet.") }),
    watch(signal, async () => hindrance.show(await ask("GET /policy"))),
  ]);
  const about = "Drop your bank's statements here: camt, MT940 or a ZIP of them. A repeat changes nothing.";
  const choose = button("Import statements", () => chooser.click(), { symbol: "upload", look: "primary" });
  const dropped = (/** @type {{ file: File }[]} */ found) => importing.take(found.map(({ file }) => file));
  return [
    hindrance.node,
    h("div.row", h("p.grow.muted.lead", about), chooser, choose),
    importing.node,
    lines,
    card("Files imported", null, files.node),
    dropZone("", signal, dropped),
  ];
}

/** @param {URLSearchParams} address @param {AbortSignal} signal */
async function linesCard(address, signal) {
  const query = { state: address.get("state") ?? "waiting" };
  const nothing = () => h("p.padded.muted", query.state === "waiting" ? "No line waits for you." : "None.");
  const list = await pagedList({ signal, path: "/statements/lines", query, draw: lineRow, empty: nothing });
  const onchange = () => {
    query.state = state.value;
    history.replaceState(history.state, "", `#/books/statements?${new URLSearchParams(query)}`);
    list.restart();
  };
  const choices = [...Object.entries(STATES).map(([name, [text]]) => [name, text]), ["", "All"]];
  const state = select(choices, query.state, { "aria-label": "Show", onchange });
  const title = "Try the open lines on invoices that have come or been accepted since";
  return card("Lines", [state, button("Match again", matchAgain, { title })], list.node);
}

async function matchAgain() {
  const { matched, waiting } = await ask("POST /statements/match");
  changed();
  say(
    matched || waiting ? `${count(matched, "line")} matched, ${waiting} to decide` : "Nothing more was found",
  );
}

/** @param {string} id @param {AbortSignal} signal */
async function oneLine(id, signal) {
  const view = live((/** @type {Api<"Line">} */ line) => h("ul.list", lineRow(line)));
  await watch(signal, async () => view.show(await ask("GET /statements/lines/{id}", { at: { id } })));
  return card("The bank's line", link("All lines", "#/books/statements?state="), view.node);
}

/** @param {Api<"Statement">} file */
const fileRow = (file) =>
  item(
    file.name || "A statement",
    [dotted(when(file.created_at), file.created_by_name), h("div", `At the time, ${countsText(file)}`)],
    file.first_day && [...new Set([file.first_day, file.last_day])].map((each) => day(each)).join(" – "),
  );
