import { get, may, session } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { heading, linkButton, tabs } from "../parts/basics.js";

// Each page is a module in settings/, with the permission that it takes to see it.
const GROUPS = Object.entries({
  People: [["members", "Members", "files:read"]],
  Company: [
    ["policy", "Policy", "files:read"],
    ["budget", "Budget", "workflows:read"],
  ],
  Languages: [
    ["wording", "Form wording", "workflows:read"],
    ["glossary", "Glossary", "workflows:read"],
    ["memory", "Translation memory", "workflows:read"],
  ],
  Connections: [
    ["tokens", "Tokens", "tokens:own"],
    ["identities", "Upload identities", "team:manage"],
    ["webhooks", "Webhooks", "team:manage"],
  ],
  Activity: [["audit", "Activity", "books:read"]],
});

const hrefOf = ([name]) => `#/settings/${name}`;

export default async function settings({ id, query, signal }) {
  // Someone may have given this member another role since the page was opened.
  if ((await get("/me")).role !== session.me.role) location.reload();
  const groups = GROUPS.map(([title, pages]) => [
    title,
    pages.filter(([, , permission]) => may(permission)),
  ]).filter(([, pages]) => pages.length > 0);
  const offered = groups.flatMap(([, pages]) => pages);
  const page = offered.find(([name]) => name === id) ?? offered[0];
  const [title, siblings] = groups.find(([, pages]) => pages.includes(page));
  const { default: content } = await import(`./settings/${page[0]}.js`);
  const groupLinks = groups.map(([text, [first]]) => [text, hrefOf(first)]);
  const pageLinks = siblings.map((each) => [each[1], hrefOf(each)]);
  return [
    heading("Settings", { actions: linkButton("Kinds of document", "#/kinds", { symbol: "file" }) }),
    h("div.setting-groups", tabs("Settings", groupLinks, hrefOf(siblings[0]))),
    siblings.length > 1 && h("div.pills", tabs(title, pageLinks, hrefOf(page))),
    await content({ query, signal }),
  ];
}
