// @ts-check
// Before a member gets another role or is removed: whose access ends, and what keeps the old role.

import { h } from "../lib/dom.js";
import { ask } from "../lib/routes.js";
import { notice } from "./basics.js";

/**
 * With no `role`, of removing them.
 * @param {Api<"Member">} member @param {Api<"Member">["role"]} [role]
 */
export const consequencesOf = (member, role) =>
  ask("GET /members/{id}/consequences", { at: { id: member.id }, query: { role } });

/** @param {Api<"Member">} member @param {Api<"Consequences">} consequences */
export function consequenceNotices({ name }, { ends, keeps_old_role }) {
  const othersEnd = ends.some((each) => each.member_name !== name);
  return [
    ends.length > 0 &&
      notice("warn", "This stops working at once", [
        listOf(ends),
        othersEnd && h("p", `${name} made the others' links and tokens, so they will need new ones.`),
      ]),
    keeps_old_role.length > 0 &&
      notice("warn", `${name} will need a new sign-in link or token`, [
        h("p", "An admin made these, so they keep the old role:"),
        listOf(keeps_old_role),
      ]),
  ];
}

/** @param {Api<"Access">[]} accesses */
function listOf(accesses) {
  const lines = accesses.map(described).toSorted((a, b) => a.localeCompare(b));
  return h(
    "ul.bulleted",
    [...new Set(lines)].map((line) => {
      const times = lines.filter((each) => each === line).length;
      return h("li", line, times > 1 && ` (${times})`);
    }),
  );
}

/** @param {Api<"Access">} access */
function described({ kind, name, member_name }) {
  const what = {
    session: "signed-in browser",
    token: name ? `token “${name}”` : "token",
    account_link: "account link",
    identity: `uploads from ${name}`,
    webhook: `webhook to ${name}`,
  };
  return `${member_name}'s ${what[kind]}`;
}
