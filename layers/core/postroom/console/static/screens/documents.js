import { may } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { underWay } from "../lib/watch.js";
import { count, folderOf, nameOf, size, when } from "../lib/words.js";
import { dotted, empty, folderHref, heading, link, linkButton, trailTo } from "../parts/basics.js";
import { documentBadges, documentLink, downloadButton, outputItem } from "../parts/files.js";
import { input } from "../parts/forms.js";
import { pagedList } from "../parts/pages.js";
import { dropZone, uploadButtons } from "../parts/uploads.js";

const TYPING_SECONDS = 0.3;
const AS_PEOPLE_SORT = new Intl.Collator(undefined, { numeric: true });

export default async function documents({ query, signal }) {
  const folder = folderOf(query.get("prefix") ?? "");
  const sought = query.get("find") ?? nameOf(query.get("prefix") ?? "");
  const filter = { prefix: folder, find: sought };
  const list = await pagedList({
    signal,
    path: "/browse",
    query: filter,
    draw: (entry) => (entry.document ? documentRow(entry, folder) : folderRow(entry.key, folder)),
    keyOf: (entry) => entry.key,
    onPage: ({ items }) => items.sort((one, other) => AS_PEOPLE_SORT.compare(one.key, other.key)),
    busy: (entry) => [entry.document, ...entry.outputs].some((file) => underWay(file?.latest_run)),
    empty: () => nothingHere(folder, filter.find.trim()),
  });
  const label = "Find by name…";
  const find = input({
    type: "search",
    value: sought,
    placeholder: label,
    "aria-label": label,
  });
  let timer;
  find.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      if (signal.aborted) return;
      filter.find = find.value;
      history.replaceState(null, "", `#/documents?${new URLSearchParams({ prefix: folder, find: find.value })}`);
      list.restart();
    }, TYPING_SECONDS * 1000);
  });
  const trash = linkButton("Trash", "#/trash", { symbol: "trash" });
  const trail = trailTo(folder);
  const [title] = trail.pop();
  return [
    heading(title, { trail: folder ? trail : null, actions: may("files:write") && [trash, uploadButtons(folder)] }),
    h("div.card", h("header.find", find), list.node),
    may("files:write") && dropZone(folder, signal),
  ];
}

/** Where something was found, if that is deeper than the folder in view. */
const placeOf = (key, folder) => folderOf(key) !== folder && `in ${folderOf(key).slice(folder.length, -1)}`;

const folderRow = (key, folder) =>
  h(
    "li.item.folder",
    icon("folder"),
    h("div.grow.name", link(nameOf(key.slice(0, -1)) || "/", folderHref(key))),
    h("span.muted", placeOf(key.slice(0, -1), folder)),
    icon("forward"),
  );

const documentRow = ({ document: file, outputs }, folder) =>
  h(
    "li.item.file",
    icon("file"),
    h(
      "div.grow",
      h("div.name", documentLink(file)),
      h("div.muted", dotted(placeOf(file.key, folder), when(file.updated_at), file.owner_name, size(file.size))),
    ),
    h("div.row.end", documentBadges(file), downloadButton(file)),
    outputs.length > 0 &&
      h(
        "details.outputs",
        h("summary", count(outputs.length, "result")),
        h("ul.list.boxed", outputs.map((output) => outputItem(output))),
      ),
  );

function nothingHere(folder, sought) {
  if (sought)
    return empty("zoom", "Nothing found", `No name here, or in a folder below, has “${sought}” in it. The search box looks inside documents.`);
  const title = folder ? "This folder is empty" : "No documents yet";
  if (!may("files:write"))
    return empty("file", title, "What your team uploads or shares with you appears here.");
  return empty(
    "upload",
    title,
    "Drag files, or a whole folder, onto this page. PDFs, scans, e-mails and Office files all work.",
  );
}
