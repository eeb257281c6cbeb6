// @ts-check

import { documentView } from "../document/view.js";

/** @param {Visit} visit */
export default function documentScreen({ id = "", query, signal }) {
  return documentView(id, { lane: query.get("lane"), correcting: query.has("correct"), signal });
}
