// @ts-check
// What a document is, its one status, and what can be done with it.

import { may } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { ask } from "../lib/routes.js";
import { changed } from "../lib/watch.js";
import { folderOf, labelOf, nameOf, size, when } from "../lib/words.js";
import { button, dotted, folderHref, heading, link, linkButton } from "../parts/basics.js";
import { menu, trailTo } from "../parts/basics.js";
import { documentStatus, download } from "../parts/files.js";
import { decideAll } from "../parts/record-actions.js";
import { askToPay } from "../parts/paying.js";
import { amountOf, titleOf } from "../parts/records.js";
import { correctingHref, mayWorkOn } from "../review/desk.js";
import { askToDelete, askToDismiss, chooseNewVersion } from "./questions.js";

/**
 * With no `correct`, the record is being worked on, and the desk has its buttons.
 * @param {Api<"Document">} file @param {InvoiceDetail | undefined} record
 * @param {{ hasOutputs: boolean, correct?: () => unknown, position?: string | false }} options
 */
export function header(file, record, { hasOutputs, correct, position }) {
  const [run, folder] = [file.latest_run, folderOf(file.key)];
  const about = record
    ? dotted(
        position && link(position, `#/${record.payable ? "invoices" : "records"}?attention=true&sort=date`),
        (record.payable || record.currency) && record.amount != null && h("strong", amountOf(record)),
        [nameOf(file.key), " in ", link(nameOf(folder.slice(0, -1)) || "Documents", folderHref(folder))],
        `received ${when(record.created_at)}`,
        record.vendor_id && record.payable && link("About this vendor", `#/vendors/${record.vendor_id}`),
      )
    : dotted(when(file.updated_at), file.owner_name, size(file.size));
  const mayRun = file.permissions.includes("workflows:run");
  const isUnread = !record || record.outdated;
  const start = async () => (await import("../parts/run-dialog.js")).runWorkflow(file);
  const runButton =
    mayRun &&
    button("Run workflow…", start, {
      symbol: "play",
      look: isUnread && !run && !file.derived ? "primary" : "plain",
    });
  return heading(record ? titleOf(record) : nameOf(file.key), {
    trail: record ? [listOf(record)] : trailTo(folder),
    beside: documentStatus(file, record?.status),
    about,
    actions: [
      button("Download", () => download(file), { symbol: "download" }),
      record && correct && decisions(record, correct),
      isUnread && runButton,
      menu("More actions", [!isUnread && runButton, ...rareActions(file, hasOutputs)]),
    ],
  });
}

/** @param {Invoice} record */
const listOf = ({ payable, kind }) =>
  payable
    ? ["Invoices", "#/invoices"]
    : [labelOf(kind) || "Records", `#/records${kind ? `?${new URLSearchParams({ kind })}` : ""}`];

/** @param {InvoiceDetail} record @param {() => unknown} correct */
function decisions(record, correct) {
  const can = (/** @type {string} */ action) => record.actions.includes(action);
  const isHeld = can("accept") || record.draft;
  const verb = !Object.keys(record.fields).length ? "Enter by hand" : isHeld ? "Review" : "Correct";
  // In place, so that the pages stay where they are.
  const onclick = (/** @type {Event} */ event) => {
    event.preventDefault();
    correct();
  };
  const look = isHeld ? { look: "primary" } : { symbol: "edit" };
  return [
    can("dismiss") && button("Dismiss", () => askToDismiss(record)),
    mayWorkOn(record) && linkButton(verb, correctingHref(record), { ...look, onclick }),
    can("approve") &&
      button("Approve", () => decideAll([record], "approve", "approved"), { look: "primary" }),
    can("pay") && button("Pay", () => askToPay([record]), { look: "primary" }),
  ];
}

/** @param {Api<"Document">} file @param {boolean} hasOutputs */
function rareActions(file, hasOutputs) {
  const can = (/** @type {string} */ permission) => file.permissions.includes(permission);
  const hold = async () => {
    await ask(`${file.on_hold ? "DELETE" : "POST"} /documents/{id}/hold`, { at: { id: file.id } });
    changed();
  };
  return [
    can("files:write") && button("Upload a new version…", () => chooseNewVersion(file), { symbol: "upload" }),
    may("team:manage") &&
      button(file.on_hold ? "Lift the legal hold" : "Put under a legal hold", hold, { symbol: "lock" }),
    can("files:delete") &&
      !file.on_hold &&
      button("Delete", () => askToDelete(file, hasOutputs), { symbol: "trash" }),
  ];
}
