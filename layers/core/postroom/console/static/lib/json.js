// JSON in which money never passes through a float: a number with a fraction keeps the digits it was written in.

export const canKeepDigits = "rawJSON" in JSON;

/** JSON.stringify writes the result back as it was. */
export const parse = (text) =>
  JSON.parse(text, (_, value, context) => (typeof value === "number" ? exact(context.source) : value));

export const exact = (digits) => (/^\d{1,15}$/.test(digits) ? Number(digits) : JSON.rawJSON(digits));

export const isNumber = (value) => typeof value === "number" || JSON.isRawJSON(value);

export const isObject = (value) =>
  typeof value === "object" && value !== null && !Array.isArray(value) && !isNumber(value);

/** A value as the JSON spells it, and a string without its quotes. */
export const spell = (value) => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));

/** As a float: for seconds and coordinates, never for money. */
export const roughly = (value) => Number(spell(value));

export const own = (object, key) =>
  isObject(object) && Object.hasOwn(object, key) ? object[key] : undefined;

/** The JSONPath of a member, as the API writes it. */
export const pathTo = (parent, step) =>
  typeof step === "string" && /^[\p{XIDS}_]\p{XIDC}*$/u.test(step)
    ? `${parent}.${step}`
    : `${parent}[${JSON.stringify(step)}]`;
