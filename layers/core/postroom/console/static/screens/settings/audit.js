// @ts-check

import { h } from "../../lib/dom.js";
import { sentence } from "../../lib/messages.js";
import { when } from "../../lib/words.js";
import { card, dotted, link } from "../../parts/basics.js";
import { pagedList } from "../../parts/pages.js";

/** @param {Visit} visit */
export default async function audit({ signal }) {
  const list = await pagedList({ signal, path: "/audit", draw: row, empty: () => null });
  return card("Activity", null, list.node);
}

/** @param {Api<"AuditEntry">} entry */
const row = ({ sentence: told, cause, created_at, document_id }) =>
  h(
    "li.item.told",
    h(
      "div.grow",
      h("p", told),
      cause && h("p.reason", sentence(cause)),
      h(
        "div.muted",
        dotted(when(created_at), document_id && link("Open the document", `#/documents/${document_id}`)),
      ),
    ),
  );
