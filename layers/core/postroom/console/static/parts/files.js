// What is shown of a document, and done with it, on more than one screen.

import { downloadUrl } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { nameOf, outputName, size } from "../lib/words.js";
import { badge, dotted, iconButton, item, link, statusBadge } from "./basics.js";

export async function download(file, version) {
  h("a", { href: await downloadUrl(file.id, version), download: nameOf(file.key) }).click();
}

export const downloadButton = (file) =>
  iconButton(`Download ${nameOf(file.key)}`, "download", () => download(file));

export const documentLink = (file, text = nameOf(file.key)) => link(text, `#/documents/${file.id}`);

export const documentBadges = (file) => [
  file.visibility === "private" && badge("Private", "quiet", "lock"),
  file.visibility === "shared" && badge("Shared", "quiet", "people"),
  file.stale && badge("Out of date", "warn", "clock"),
  file.latest_run && statusBadge(file.latest_run.status),
];

export const outputItem = (file) =>
  item(
    documentLink(file, outputName(file)),
    dotted(nameOf(file.key), size(file.size)),
    file.stale && badge("Out of date", "warn", "clock"),
    downloadButton(file),
  );
