// @ts-check

import { may } from "../lib/api.js";
import { heading, tabs } from "../parts/basics.js";
import { waitingLines } from "../parts/waiting-lines.js";

// Each is a module in books/, with the permission that it takes to see it.
const TABS = [
  ["open", "Open items", "files:read"],
  ["statements", "Statements", "team:manage"],
  ["vat", "VAT", "files:read"],
  ["accountant", "Accountant", "books:read"],
];

/** @param {Visit} visit */
export default async function books({ id, query, signal }) {
  const offered = TABS.filter(([, , permission]) => may(permission));
  const [name] = offered.find(([each]) => each === id) ?? offered[0];
  const { default: tab } = await import(`./books/${name}.js`);
  const links = offered.map(([each, text]) => [text, `#/books/${each}`]);
  return [
    heading("Books", { about: !may("books:read") && "Only the invoices that you can read are counted." }),
    tabs("Books", links, `#/books/${name}`),
    name !== "statements" && may("team:manage") && waitingLines.banner,
    await tab({ query, signal }),
  ];
}
