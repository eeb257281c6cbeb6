// @ts-check
// The API's refusals and flags, reworded for a bookkeeper. Nothing is decided by their words.

import { sentence } from "./feedback.js";
import { plainly } from "./words.js";

const FIELD_FIRST = /^[a-z_]\w*(?:\.\w+|\[\d+\])*: /;
/** @type {[RegExp, string][]} */
const REWORDED = [
  [/the model answered \d+:.*/s, "the model's provider refused to read it. If this goes on, tell whoever runs Postroom"],
  [/no model configured: set POSTROOM_MODEL(, since)?/, "this needs a model, and none is set up. Ask whoever runs Postroom:"],
  [/expected greater than or equal to/g, "must be at least"],
  [/expected less than or equal to/g, "must be at most"],
  [/String should have at least 1 character|Field required/g, "must be filled in"],
  [/String should have at most (\d+) characters/g, "may have $1 characters at most"],
  [/\S+ does not meet pattern: "\^\[A-Z\]\{3\}\$"|String should match pattern '.*\{3\}.*'/g, "must be a three-letter code, such as EUR"],
  [/(\S+) does not meet pattern: "[^;]*"/g, "$1 is not written in the form that it needs"],
  [/\S+ does not meet minimum: /g, "must be at least "],
  [/\S+ does not meet maximum: /g, "must be at most "],
  [/expected an IBAN with valid check digits, got \S+/g, "is no IBAN: a character is wrong or missing"],
  [/give it with `postroom policy [^`]*`/g, "enter it in the settings for DATEV"],
  [/; see `postroom [^`]*`| \(\w+-main\)(?=: )/g, ""],
  [/\bhas_(\w+) is false/g, "the document has no $1"],
  [/\bhas_(\w+) is true/g, "the document has $1"],
]; // prettier-ignore

/** @param {string} message */
export function forPeople(message) {
  const reworded = REWORDED.reduce((text, [pattern, words]) => text.replace(pattern, words), message);
  const clauses = reworded.split("; ").map((clause) => (FIELD_FIRST.test(clause) ? `$.${clause}` : clause));
  return sentence(plainly(clauses.join("; ")).replace(/: (?=must |may )/g, " "));
}

/** To stand under its field, which needs no naming there. @param {string} message @param {string} [name] */
export function aboutField(message, name) {
  const bare = message.startsWith(`${name}: `) ? message.slice(`${name}: `.length) : message;
  return forPeople(bare)
    .replace(/^(Is|Must) /, (/** @type {string} */ verb) => `This ${verb.toLowerCase()}`)
    .replace(/^missing\b/i, "This is missing");
}
