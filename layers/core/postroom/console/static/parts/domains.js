// @ts-check
// The mail domains whose people join the team by signing in through the provider.

import { post, remove } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { labelOf } from "../lib/words.js";
import { button, card, iconButton, item } from "./basics.js";
import { ROLES } from "./credentials.js";
import { confirmDialog, field, formDialog, input, select } from "./forms.js";
import { pagedList } from "./pages.js";

/** @typedef {{ id: string, role: string }} Domain */

/**
 * @param {string} provider its name
 * @param {AbortSignal} signal
 */
export async function domainsCard(provider, signal) {
  const list = await pagedList({ signal, path: "/domains", draw: row, empty: () => null });
  const about = `Anyone with a verified address at one of these joins the team by signing in with ${provider}.`;
  const add = button("Allow a domain", allow, { symbol: "plus" });
  return card("Allowed domains", add, h("p.about", about), list.node);
}

/** @param {Domain} domain */
const row = (domain) =>
  item(
    domain.id,
    `Join as ${labelOf(domain.role)}`,
    iconButton(`Remove ${domain.id}`, "trash", () => askToRemove(domain)),
  );

function allow() {
  const domain = input({ required: true, placeholder: "acme.example" });
  const role = select(
    Object.entries(ROLES).filter(([each]) => each !== "owner" && each !== "auditor"),
    "viewer",
  );
  const hint = "Even a viewer reads every document that is open to the team.";
  formDialog(
    "Allow a domain",
    [field("Domain", domain), field("They join as", role, hint)],
    "Allow",
    async () => {
      await post("/domains", { domain: domain.value, role: role.value });
    },
  );
}

/** @param {Domain} domain */
const askToRemove = (domain) =>
  confirmDialog(
    `Remove ${domain.id}?`,
    "Nobody else joins by it. Those who have joined stay.",
    "Remove",
    async () => {
      await remove(`/domains/${domain.id}`);
    },
  );
