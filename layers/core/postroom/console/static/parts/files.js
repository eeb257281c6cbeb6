// What is shown of a document, and done with it, on more than one screen.

import { downloadUrl, getAll } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { underWay } from "../lib/watch.js";
import { nameOf, outputName, size } from "../lib/words.js";
import { badge, dotted, iconButton, item, link, notice, statusBadge } from "./basics.js";
import { STATUSES } from "./records.js";

export async function download(file, version) {
  h("a", { href: await downloadUrl(file.id, version), download: nameOf(file.key) }).click();
}

/** With `runId`, the version that this run wrote, though a later one has replaced it. */
export const downloadButton = (file, runId) =>
  iconButton(`Download ${nameOf(file.key)}`, "download", async () => {
    const versions = runId && runId !== file.run_id ? await getAll(`/documents/${file.id}/versions`) : [];
    await download(file, versions.find((version) => version.run_id === runId)?.id);
  });

/** A warning, if automations have the document as their form or schema. */
export async function automationsUsing(file) {
  const triggers = await getAll("/triggers");
  const users = triggers.filter(({ input }) => JSON.stringify(input).includes(JSON.stringify(file.key)));
  const names = users.map(({ name }) => name || "an automation").join(", ");
  return names && notice("warn", `It is used by ${names}`, "Uploads will fail for anyone who cannot read it.");
}

export const documentLink = (file, text = nameOf(file.key)) => link(text, `#/documents/${file.id}`);

/** Its one status: its record's, and its run's only while that is under way or there is no record. */
export const documentStatus = ({ latest_run: run, record_status }, status = record_status) =>
  status && !underWay(run) ? badge(...STATUSES[status]) : run && statusBadge(run.status);

export const documentBadges = (file) => [
  file.visibility === "private" && badge("Private", "quiet", "lock"),
  file.visibility === "shared" && badge("Shared", "quiet", "people"),
  file.on_hold && badge("Legal hold", "quiet", "lock"),
  file.stale && badge("Out of date", "warn", "clock"),
  documentStatus(file),
];

export const outputItem = (file, runId) =>
  item(
    documentLink(file, outputName(file)),
    dotted(nameOf(file.key), size(file.size)),
    file.stale && badge("Out of date", "warn", "clock"),
    file.is_part && documentStatus(file),
    downloadButton(file, runId),
  );
