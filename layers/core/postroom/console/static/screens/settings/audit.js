import { spell } from "../../lib/json.js";
import { labelOf, when } from "../../lib/words.js";
import { card, dotted, item } from "../../parts/basics.js";
import { bookEvent } from "../../parts/book-events.js";
import { pagedList } from "../../parts/pages.js";

export default async function audit({ signal }) {
  const list = await pagedList({ signal, path: "/audit", draw: row, empty: () => null });
  return card("Activity", null, list.node);
}

function row({ action, actor, actor_name, subject, subject_name, member_name, created_at, detail }) {
  const what = action
    .replace("trigger.", "automation ")
    .replace("fire.failed", "automation did not run")
    .replace("mail.refused", "mail held back")
    .replace(".", " ");
  const details = Object.entries(detail).filter(([name, value]) => value !== null && value !== subject_name && !/_ids?$/.test(name));
  const who = actor_name ?? (actor ? "A former member" : "Postroom");
  const [told, ...more] = bookEvent(action, detail, subject) ?? [labelOf(what), ...details.map(([name, value]) => detailOf(name, value))];
  return item(
    [told, subject_name && `: ${subject_name}`, member_name && `, for ${member_name}`],
    dotted(`By ${who}`, when(created_at), ...more),
  );
}

function detailOf(name, value) {
  if (name === "enabled") return value ? "Switched on" : "Switched off";
  if (name !== "changes") return `${labelOf(name)}: ${spell(value)}`;
  return value.map((each) => `${labelOf(each.field)}: ${spell(each.from ?? "none")} → ${spell(each.to ?? "none")}`).join("; ");
}
