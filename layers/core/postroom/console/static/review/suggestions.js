// @ts-check
// The details that were left out for being doubtful, each with a button that puts it into the draft.

import { h } from "../lib/dom.js";
import { spell } from "../lib/json.js";
import { copyOf } from "../lib/typing.js";
import { fieldName } from "../lib/words.js";
import { button } from "../parts/basics.js";

/** @param {import("./draft.js").Draft} draft @param {() => void} taken */
export function suggestionsFor({ record, work }, taken) {
  return Object.entries(record.suggestions).flatMap(([path, value]) => {
    const steps = path.split(/[.[\]]+/).filter(Boolean);
    const name = steps.pop() ?? "";
    const holder = steps.reduce((inner, step) => inner?.[step], /** @type {any} */ (work));
    if (!holder || (holder[name] != null && holder[name].length !== 0)) return [];
    const take = () => {
      holder[name] = copyOf(value);
      taken();
    };
    const what = Array.isArray(value) ? "the suggested rows" : `“${spell(value)}”`;
    return [h("div.row", `${fieldName(`$.${path}`)}:`, button(`Use ${what}`, take, { look: "chip" }))];
  });
}
