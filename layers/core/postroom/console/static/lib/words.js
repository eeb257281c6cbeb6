// The API's names and figures in plain words.

import { roughly } from "./json.js";

const CAPITALS = /\b(iban|vat|pdf|bic|url)\b/gi;
const STEPS = new Map(
  Object.entries({
    probe: "Look at the file",
    text: "Read the text",
    chunk: "Split into parts",
    extract: "Find the fields",
    merge: "Join the parts",
    normalize: "Check the fields",
    fields: "Save the fields",
    form: "Fill the form",
    translate: "Translate",
  }),
);
const READERS = new Map(
  Object.entries({
    einvoice: "From the e-invoice data",
    model: "Read by the model",
    builtin: "Read by the built-in reader",
  }),
);
const PATH = /\$(?:\.[\p{L}\p{N}_]+|\[\d+\]|\["(?:[^"\\]|\\.)*"\])+/gu;
const STEP_OF_PATH = /\.([\p{L}\p{N}_]+)|\[(\d+)\]|\[("(?:[^"\\]|\\.)*")\]/gu;

export const labelOf = (name) =>
  name
    .replace(/[_-]+/g, " ")
    .replace(CAPITALS, (word) => word.toUpperCase())
    .replace(/^./, (letter) => letter.toUpperCase());

export const stepName = (name) => STEPS.get(name) ?? labelOf(name);

export const readBy = (run) =>
  run.asserted ? `Entered by ${run.member_name ?? "a former member"}` : READERS.get(run.reader);

/** "$.line_items[1].amount" gives "Line items, row 2, Amount". */
const fieldName = (path) =>
  [...path.matchAll(STEP_OF_PATH)]
    .map(([, name, row, quoted]) => (row ? `row ${Number(row) + 1}` : labelOf(name ?? quoted.slice(1, -1))))
    .join(", ");

/** A refusal or a warning, with fields called as they are on screen. */
export const plainly = (message) =>
  message
    .replace(/; (?=\$[.[])/g, ". ")
    .replace(new RegExp(`(${PATH.source}): (?:is |(?=missing))`, "gu"), "$1 is ")
    .replace(PATH, fieldName)
    .replace(/\b(\w+)\[\]\.(\w+)/g, (_, list, field) => `the ${field} of all ${list}`.replaceAll("_", " "))
    .replace(/\.'(?=$|\. )/g, "'") // a quoted label's own full stop, where the sentence is to end
    .replace(/^\$: /, "");

export function languageName(code) {
  try {
    return new Intl.DisplayNames("en", { type: "language" }).of(code);
  } catch {
    return code;
  }
}

export const nameOf = (key) => key.slice(key.lastIndexOf("/") + 1);
export const folderOf = (key) => key.slice(0, key.lastIndexOf("/") + 1);

/** What an output is, going by what its key adds to its source's. */
export function outputName({ key, source_key, step }) {
  if (!source_key || !key.startsWith(source_key)) return nameOf(key);
  const parts = key
    .slice(source_key.length + 1)
    .split(".")
    .slice(0, -1);
  if (parts[0] === "extracted") return ["Fields", ...parts.slice(1)].join(" · ");
  if (step === "form") return "Form";
  if (step !== "translate") return key.slice(source_key.length + 1);
  return `${parts[0] === "form" ? "Form" : "Text"} in ${languageName(parts.at(-1))}`;
}

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export function size(bytes) {
  if (bytes < 1000) return count(bytes, "byte");
  return bytes < 999_500 ? `${Math.round(bytes / 1000)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

export function duration(value) {
  const seconds = roughly(value);
  if (seconds < 60) return `${seconds.toFixed(seconds < 1 ? 2 : 1)} s`;
  return `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`;
}

export function when(moment) {
  if (!moment) return "";
  const date = new Date(moment);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return date.toLocaleString([], {
    year,
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "2-digit",
  });
}
