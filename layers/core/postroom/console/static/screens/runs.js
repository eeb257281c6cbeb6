import { h } from "../lib/dom.js";
import { underWay } from "../lib/watch.js";
import { empty, heading, tabs } from "../parts/basics.js";
import { pagedList } from "../parts/pages.js";
import { runItem } from "../parts/runs.js";

const FILTERS = {
  All: "",
  Waiting: "queued",
  Running: "running",
  Done: "succeeded",
  Refused: "refused",
  Failed: "failed",
  Cancelled: "cancelled",
};

export default async function runs({ query, signal }) {
  const [status, document_id] = [query.get("status") ?? "", query.get("document") ?? ""];
  const href = (each) =>
    `#/runs?${new URLSearchParams({ status: each, ...(document_id && { document: document_id }) })}`;
  const list = await pagedList({
    signal,
    path: "/runs",
    query: { status, document_id },
    draw: runItem,
    busy: underWay,
    empty: () =>
      status
        ? empty("pulse", "No such runs", "No run has this status now.")
        : empty(
            "pulse",
            "No runs yet",
            "A run starts when a file lands in a watched folder, or when someone chooses “Run workflow…” on a document.",
          ),
  });
  return [
    heading("Runs", {
      about: document_id
        ? "The runs of one document, newest first."
        : "Every time a workflow ran on a document, newest first.",
    }),
    tabs(
      "Status",
      Object.entries(FILTERS).map(([text, each]) => [text, href(each)]),
      href(status),
    ),
    h("div.card", list.node),
  ];
}
