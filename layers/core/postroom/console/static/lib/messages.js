// @ts-check
// The API's refusals and flags, reworded for a bookkeeper. Nothing is decided by their words.

import { spacedIban } from "./locale.js";
import { languageName, plainly } from "./words.js";

/** @type {Record<string, string>} */
export const SCOPES = {
  "files:read": "Read documents",
  "files:write": "Upload documents",
  "files:delete": "Delete documents",
  "files:manage": "Share documents",
  "workflows:read": "See runs and automations",
  "workflows:run": "Run workflows",
  "workflows:write": "Change automations",
};
const FOR_A_MODEL = "Whoever runs Postroom can set one up";
const FIELD_FIRST =
  /^(?![^:]*\.(?:pdf|xml|txt|csv|eml|sta|png|jpe?g|docx|xlsx): )[a-z_]\w*(?:\.\w+|\[\d+\])*: /;

/**
 * What the console calls by another name, or has a place for. Runs keep their messages, so older wording is here too.
 * @type {[RegExp, any][]}
 */
const IN_THE_CONSOLE = [
  [/: set POSTROOM_MODEL, since/g, ", and"],
  [/[.;,:]? ?(A model would read it: )?set POSTROOM_\w+/g, ""],
  [/ ?Install Postroom with its .*? layer\./g, ""],
  [/: the fields marked x-translate stay as they are/, ", so the fields' own words are left untranslated"],
  [/no model configured to translate a document to ([\w-]+).*/s, (/** @type {string[]} */ ...[, code]) =>
    `translating a whole document into ${languageName(code)} takes a model. ${FOR_A_MODEL}`],
  [/no model configured to translate (.*) to ([\w-]+)/s, (/** @type {string[]} */ ...[, lines, code]) =>
    `there is no wording in ${languageName(code)} for ${lines.replaceAll(/<x\d+\/>/g, "…")}, and no model to translate it. Add it under Settings → Languages`],
  [/no model configured, and (.*?)\.?$/s, `this takes a model, since $1. ${FOR_A_MODEL}`],
  [/no model configured/, "no model is set up"],
  [/the model answered \d+:.*/s, "the model's provider refused to read it. If this goes on, tell whoever runs Postroom"],
  [/the model could not be reached:.*/s, "the model could not be reached. If this goes on, tell whoever runs Postroom"],
  [/(?:the scope|(?<=does not )allow) ((?:files|workflows):[a-z]+)/g, (/** @type {string[]} */ ...[words, scope]) =>
    `${words.startsWith("allow") ? "give " : ""}the right to ${SCOPES[scope].toLowerCase()}`],
  [/^the role (\w+) may not (.*)/, "as $1, you may not $2. Ask an admin or an owner of your team"],
  [/enter it in the policy/g, "enter it under Settings → Company"],
  [/the policy needs the company's name and IBAN first/g, "an admin must first enter the company's name and IBAN, under Settings → Company"],
  [/(?<=That one is ).*\//, ""],
  [/(?<=\bdocument )(['"])(?:(?!\1).)*?([^/]*?)\1/g, "“$2”"],
  [/there is no document (“.*?”) that the member for whom this run acts may read/, "$1 is missing, or is not shared with the person for whom this ran"],
  [/(?<=\baccount |EUR to |company's is )[A-Z]{2}\d\d[A-Z\d]{11,30}\b/g, spacedIban],
  [/ in payment [0-9a-f]{16}\b| \([0-9a-f]{32}-[\w-]+\)(?=: )/g, ""],
  [/\b(?:a|(the|such|\d+)) trigger/g, (/** @type {string[]} */ ...[, word]) => `${word ?? "an"} automation`],
]; // prettier-ignore

/** @type {[RegExp, string][]} */
const ABOUT_FIELDS = [
  [/expected greater than or equal to/g, "must be at least"],
  [/expected less than or equal to/g, "must be at most"],
  [/String should have at least 1 character|Field required/g, "must be filled in"],
  [/String should have at most (\d+) characters/g, "may have $1 characters at most"],
  [/\S+ does not meet pattern: "\^\[A-Z\]\{3\}\$"|String should match pattern '.*\{3\}.*'/g, "must be a three-letter code, such as EUR"],
  [/(\S+) does not meet pattern: "[^;]*"/g, "$1 is not written in the form that it needs"],
  [/\S+ does not meet minimum: /g, "must be at least "],
  [/\S+ does not meet maximum: /g, "must be at most "],
  [/expected an IBAN with valid check digits, got \S+/g, "is no IBAN: a character is wrong or missing"],
  [/\bhas_(\w+) is false/g, "the document has no $1"],
  [/\bhas_(\w+) is true/g, "the document has $1"],
]; // prettier-ignore

/** @param {[RegExp, any][]} rules @param {string} message */
const reworded = (rules, message) =>
  rules.reduce((text, [pattern, words]) => text.replace(pattern, words), message);

/**
 * Every message passes through here. The API's are clauses; one that opens with a file's name keeps its spelling.
 * @param {string} message
 */
export function sentence(message) {
  const text = reworded(IN_THE_CONSOLE, message).replaceAll("`", "");
  const opened = text.replace(/^[a-z](?=[a-z']*[ ,])/, (letter) => letter.toUpperCase());
  return /[.!?]$/.test(opened) ? opened : `${opened}.`;
}

/** A sentence in which fields are called as they are on screen. @param {string} message */
export function forPeople(message) {
  const clauses = reworded(ABOUT_FIELDS, message)
    .split("; ")
    .map((clause) => (FIELD_FIRST.test(clause) ? `$.${clause}` : clause));
  return sentence(plainly(clauses.join("; ")).replace(/: (?=must |may )/g, " "));
}

/** To stand under its field, which needs no naming there. @param {string} message @param {string} [name] */
export function aboutField(message, name) {
  const bare = message.startsWith(`${name}: `) ? message.slice(`${name}: `.length) : message;
  return forPeople(bare)
    .replace(/^(Is|Must) /, (/** @type {string} */ verb) => `This ${verb.toLowerCase()}`)
    .replace(/^missing\b/i, "This is missing");
}
