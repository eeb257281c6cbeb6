import { h } from "../lib/dom.js";
import { folderOf, nameOf, when } from "../lib/words.js";
import { card, dotted, empty, heading, item, link } from "../parts/basics.js";
import { pagedList } from "../parts/pages.js";
import { nextSteps, reasonOf } from "../parts/runs.js";

export default async function attention({ signal }) {
  const sections = [card("To check", null), card("Could not be processed", null)];
  const allClear = h(
    "div.card",
    empty(
      "check",
      "Nothing needs you",
      "When Postroom is not sure of a document it does not guess. It puts it here, with the reason.",
    ),
  );
  const shown = [];
  const section = async (status, at) => {
    const onPage = ({ items }) => {
      const ids = items.map((run) => run.id).join();
      if (shown[at] !== undefined && shown[at] !== ids) dispatchEvent(new Event("settled"));
      shown[at] = ids;
      sections[at].hidden = !items.length;
      allClear.hidden = shown.some(Boolean);
    };
    const list = await pagedList({
      signal,
      path: "/runs",
      query: { attention: true, status },
      draw: row,
      empty: () => null,
      onPage,
    });
    sections[at].append(list.node);
  };
  await Promise.all(["refused", "failed"].map(section));
  dispatchEvent(new Event("settled"));
  return [
    heading("Needs attention", { about: "Documents that stopped short of their results." }),
    sections,
    allClear,
  ];
}

const row = (run) =>
  item(
    link(nameOf(run.key), `#/documents/${run.document_id}`),
    [h("p.reason", reasonOf(run)), dotted(folderOf(run.key), when(run.created_at))],
    nextSteps(run, "plain"),
  );
