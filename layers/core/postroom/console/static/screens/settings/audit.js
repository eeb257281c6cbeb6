import { spell } from "../../lib/json.js";
import { labelOf, when } from "../../lib/words.js";
import { card, dotted, item } from "../../parts/basics.js";
import { pagedList } from "../../parts/pages.js";

export default async function audit({ signal }) {
  const list = await pagedList({ signal, path: "/audit", draw: row, empty: () => null });
  return card("Activity", null, list.node);
}

function row({ action, actor, actor_name, created_at, detail }) {
  const what = action
    .replace("trigger.", "automation ")
    .replace("fire.failed", "automation did not run")
    .replace(".", " ");
  const details = Object.entries(detail).filter(([name, value]) => value !== null && !name.endsWith("_id"));
  const who = actor_name ?? (actor ? "A former member" : "Postroom");
  return item(
    labelOf(what),
    dotted(who, when(created_at), ...details.map(([name, value]) => `${labelOf(name)}: ${spell(value)}`)),
  );
}
