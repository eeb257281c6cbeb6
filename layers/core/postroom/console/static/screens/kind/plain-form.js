// @ts-check
// A kind's fields in the syntax of templates.

/** @typedef {import("./field-row.js").Draft} Draft */

/** @param {Draft} field @returns {string} */
export const placeholderOf = ({ name, columns }) =>
  columns ? `{{#each ${name}}} ${columns.map(placeholderOf).join(" ")} {{/each}}` : `{{${name}}}`;

/** A Markdown template that prints every field. @param {string} name @param {Draft[]} fields */
export function plainForm(name, fields) {
  const lines = fields.filter(isSingle).map((each) => `- **${literal(each.title)}**: ${orDash(each)}`);
  const tables = fields.filter(({ columns }) => columns).map(table);
  return `${[`# ${literal(name)}`, lines.join("\n"), ...tables].join("\n\n")}\n`;
}

/** @param {Draft} field */
function table({ name, title, columns = [] }) {
  /** @param {(column: Draft) => string} cell */
  const row = (cell) => `| ${columns.filter(isSingle).map(cell).join(" | ")} |`;
  const head = [row((column) => literal(column.title)), row(() => "---")];
  const rows = [`{{#each ${name}}}`, row(orDash), "{{/each}}"];
  return [`{{#if ${name}}}`, `## ${literal(title)}`, "", ...head, ...rows, "{{/if}}"].join("\n");
}

/** @param {Draft} field */
const isSingle = ({ type }) => type !== "list" && type !== "other";

/** A "no" fails an `if` as an absent value does, so it is asked for by value. @param {Draft} field */
function orDash({ name, type }) {
  const otherwise = type === "boolean" ? `{{#if ${name} = false}}{{${name}}}{{else}}–{{/if}}` : "–";
  return `{{#if ${name}}}{{${name}}}{{else}}${otherwise}{{/if}}`;
}

/** @param {string} text */
const literal = (text) =>
  text
    .trim()
    .replace(/[{}]/g, "")
    .replace(/[\\`*_|<>[\]#]/g, "\\$&");

/** A template that does not fit is refused with a line for each tag, of which the first says enough. @param {string} message */
export function withFirstFault(message) {
  const [head, first, ...more] = message.split(/\n\s+/);
  if (!first) return message;
  const said = `${head} ${first}${more.length ? `, and ${more.length} more` : ""}`;
  return `${said.replaceAll("the schema", "this kind")}. Choose another template, or make one from the fields`;
}
