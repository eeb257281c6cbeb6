// As much of JSON Schema as it takes to choose a control. The API has the last word on what is valid.

import { isNumber, isObject, own } from "./json.js";

/** With $ref and allOf folded in, and of several alternatives the first that could hold `value`. */
export function resolve(schema, root, value, depth = 0) {
  if (!isObject(schema) || depth > 16) return { required: [] };
  const { $ref, allOf = [], anyOf, oneOf, ...rest } = schema;
  const inner = (each) => resolve(each, root, value, depth + 1);
  const choices = (anyOf ?? oneOf ?? []).map(inner).filter((each) => each.type !== "null");
  const chosen = choices.find((each) => each.type === typeOfValue(value)) ?? choices[0];
  const parts = [$ref && inner(pointedAt(root, $ref)), ...allOf.map(inner), chosen, rest].filter(Boolean);
  const merged = Object.assign({}, ...parts);
  if (merged.properties) merged.properties = Object.assign({}, ...parts.map((part) => part.properties));
  merged.required = parts.flatMap((part) => (part === chosen && choices[1] ? [] : (part.required ?? [])));
  merged.type = [merged.type ?? []].flat().sort((a, b) => (a === "null") - (b === "null"))[0];
  merged.type ??= merged.properties ? "object" : merged.items && "array";
  return merged;
}

export function typeOfValue(value) {
  if (value == null) return undefined;
  return isNumber(value) ? "number" : Array.isArray(value) ? "array" : typeof value;
}

const pointedAt = (root, pointer) =>
  pointer
    .split("/")
    .slice(1)
    .reduce(
      (at, step) => own(at, decodeURIComponent(step).replaceAll("~1", "/").replaceAll("~0", "~")),
      root,
    );
