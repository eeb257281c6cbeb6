import { may } from "../lib/api.js";
import { heading, tabs } from "../parts/basics.js";

// Each is a module in settings/, with the permission that it takes to see it.
const TABS = [
  ["members", "Members", "files:read"],
  ["policy", "Policy", "files:read"],
  ["webhooks", "Webhooks", "team:manage"],
  ["tokens", "Tokens", "tokens:own"],
  ["identities", "Upload identities", "team:manage"],
  ["budget", "Budget", "workflows:read"],
  ["glossary", "Glossary", "workflows:read"],
  ["wording", "Form wording", "workflows:read"],
  ["memory", "Translation memory", "workflows:read"],
  ["audit", "Activity", "books:read"],
];

export default async function settings({ id, query, signal }) {
  const offered = TABS.filter(([, , permission]) => may(permission));
  const [name] = offered.find(([each]) => each === id) ?? offered[0];
  const { default: tab } = await import(`./settings/${name}.js`);
  const links = offered.map(([each, text]) => [text, `#/settings/${each}`]);
  return [heading("Settings"), tabs("Settings", links, `#/settings/${name}`), await tab({ query, signal })];
}
