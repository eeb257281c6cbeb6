// What members, tokens and upload identities have in common.

import { getAll, may, session } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { SCOPES } from "../lib/messages.js";
import { button } from "./basics.js";
import { dialog, field, input, select } from "./forms.js";

export const ROLES = {
  viewer: "Viewer: reads and downloads",
  auditor: "Auditor: also reads payments, the books and the activity; changes nothing",
  member: "Member: reads, uploads, runs and corrects",
  admin: "Admin: also manages people and automations",
  owner: "Owner: also sets the budget",
};

/** Nobody makes, changes or acts as a member above themselves. */
export const withinRank = (role) =>
  Object.keys(ROLES).indexOf(role) <= Object.keys(ROLES).indexOf(session.me.role);

export const scopesText = (scopes) =>
  scopes ? scopes.map((scope) => SCOPES[scope]).join(", ") || "Can do nothing" : "All that the role allows";

export async function membersInCharge() {
  return may("team:manage")
    ? (await getAll("/members")).filter(({ role }) => withinRank(role))
    : [session.me];
}

/** Whose it is, what it is for and what it may do. */
export function credentialFields(members) {
  const name = input({ required: true });
  const member = select(
    members.map((each) => [each.id, each.name]),
    session.me.id,
  );
  const ticks = Object.keys(SCOPES)
    .filter(may)
    .map((scope) => input({ type: "checkbox", value: scope }));
  const nodes = [
    field("What it is for", name),
    members.length > 1 && field("Acts as", member),
    h(
      "fieldset",
      h("legend", "Limit it to"),
      h("p.hint", "With nothing ticked, it may do all that the member may."),
      h(
        "div.ticks",
        ticks.map((tick) => field(SCOPES[tick.value], tick)),
      ),
    ),
  ];
  const read = () => {
    const scopes = ticks.filter((tick) => tick.checked).map((tick) => tick.value);
    return { name: name.value, member_id: member.value, scopes: scopes.length ? scopes : null };
  };
  return { nodes, read };
}

export function showSecret(title, label, secret, hint) {
  const box = input({ value: secret, readonly: true, class: "code", onfocus: () => box.select() });
  const outcome = h("span.muted.grow", { role: "status" });
  const copy = () =>
    navigator.clipboard.writeText(secret).then(
      () => fill(outcome, "Copied."),
      () => (box.focus(), fill(outcome, "Copy it from the box.")),
    );
  dialog(title, (close) => [
    h("div.stack", field(label, box, hint)),
    h("footer.row", outcome, button("Done", close), button("Copy", copy, { look: "primary" })),
  ]);
}
