// @ts-check
// What an automation or a run was given, in words, and the picker for a kind of document.

import { h } from "../lib/dom.js";
import { labelOf, languageName, nameOf } from "../lib/words.js";
import { link } from "./basics.js";
import { field, select } from "./forms.js";
import { templateName } from "./pickers.js";

/** @typedef {string | { title?: string }} Schema a shipped name, a document's path, or the schema itself */

/** @param {Schema} schema @param {Api<"Kind">[]} kinds */
function kindName(schema, kinds) {
  if (typeof schema !== "string") return schema.title ? labelOf(schema.title) : "Its own fields";
  const kind = kinds.find(({ key, id }) => (key ?? id) === schema);
  return kind?.name ? labelOf(kind.name) : /[./]/.test(schema) ? nameOf(schema) : labelOf(schema);
}

/**
 * What was not chosen is falsy.
 * @param {Record<string, any>} input @param {Api<"Kind">[]} kinds
 */
export function choicesOf({ schema, template, locales }, kinds) {
  const languages = [locales ?? []].flat().map(languageName);
  return {
    kind: schema && kindName(schema, kinds),
    form: template && templateName(template),
    languages: languages.length > 0 && new Intl.ListFormat("en").format(languages.map(String)),
  };
}

/**
 * Offers the team's kinds and the `shipped` ones.
 * @param {string} label @param {Schema} value @param {Api<"Kind">[]} kinds @param {string[]} shipped
 */
export function kindPicker(label, value, kinds, shipped) {
  const schemas = [...new Set([...kinds.flatMap(({ key }) => key ?? []), ...shipped, value])];
  const names = schemas.map((each) => kindName(each, kinds));
  /** Two schemas may have one title. @param {number} at */
  const told = (at) => {
    const [schema, name] = [schemas[at], names[at]];
    const isTwin = names.indexOf(name) !== names.lastIndexOf(name);
    return isTwin && typeof schema === "string" && !shipped.includes(schema)
      ? `${name} (${nameOf(schema)})`
      : name;
  };
  const control = select(
    schemas.map((_, at) => [String(at), told(at)]),
    String(schemas.indexOf(value)),
  );
  const hint = h("span", "It decides which fields are found. ", link("See the kinds", "#/kinds"));
  return { node: field(label, control, hint), control, read: () => schemas[Number(control.value)] };
}
