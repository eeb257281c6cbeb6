// @ts-check
// Bookmarks and mails still have `#/invoices/RECORD_ID`. It leads to the record's document.

import { ifAbsent } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { ask } from "../lib/routes.js";
import { leaveFor } from "../lib/watch.js";
import { empty, heading, linkButton } from "../parts/basics.js";
import { recordHref } from "../parts/records.js";

const WHY =
  "It may have been deleted, or not be shared with you. If another file took its name, it is now a document of its own, with “earlier” in its name.";

/** @param {Visit} visit */
export default async function oldLink({ id = "", signal }) {
  const record = await ask("GET /records/{id}", { at: { id } }).catch(ifAbsent);
  if (record) return signal.aborted || leaveFor(recordHref(record));
  const onward = linkButton("Go to Invoices", "#/invoices");
  return [
    heading("Not found"),
    h("div.card", empty("alert", "This invoice has moved or is gone", WHY, onward)),
  ];
}
