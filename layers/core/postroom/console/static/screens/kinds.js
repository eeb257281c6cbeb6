// @ts-check
// The team's kinds of document, and the folder in which each is read.

import { getAll, may } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/words.js";
import { badge, dotted, empty, heading, item, link, linkButton } from "../parts/basics.js";
import { kindName, recordsOfKind, whereRead } from "./kind/summary.js";

export default async function kinds() {
  /** @type {Api<"Kind">[]} */
  const all = await getAll("/kinds");
  const isAdmin = may("workflows:write");
  const about = "A kind says which fields its documents have, and in which folder they are read.";
  const actions = isAdmin && linkButton("New kind", "#/kinds/new", { symbol: "plus", look: "primary" });
  const none = isAdmin
    ? "Choose New kind, drop a sample, and point at its values."
    : "An admin can set one up.";
  return [
    heading("Kinds of document", { trail: [["Other kinds", "#/records"]], about, actions }),
    h("div.card", all.length ? h("ul.list", all.map(row)) : empty("layers", "No kinds yet", none)),
  ];
}

/** @param {Api<"Kind">} kind */
function row(kind) {
  const [name, href] = [kindName(kind), `#/kinds/${kind.id}`];
  /** @param {string} text @param {string} to */
  const action = (text, to) => linkButton(text, to, { look: "small", "aria-label": `${text}: ${name}` });
  return item(
    link(name, href),
    dotted(whereRead(kind), count(kind.fields.length, "field")),
    kind.shipped && badge("Built in"),
    action("Documents", recordsOfKind(kind)),
    kind.editable && may("workflows:write") && action("Edit", href),
  );
}
