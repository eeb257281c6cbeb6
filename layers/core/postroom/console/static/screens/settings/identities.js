import { post, remove } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { button, card, dotted, empty, iconButton, item } from "../../parts/basics.js";
import { credentialFields, membersInCharge, scopesText } from "../../parts/credentials.js";
import { confirmDialog, field, formDialog, input } from "../../parts/forms.js";
import { pagedList } from "../../parts/pages.js";

export default async function identities({ signal }) {
  const members = await membersInCharge();
  const list = await pagedList({
    signal,
    path: "/identities",
    draw: (identity) =>
      row(
        identity,
        members.some(({ id }) => id === identity.member_id),
      ),
    empty: () =>
      empty(
        "upload",
        "No upload identities",
        "Files put straight into the bucket are stored, but start nothing.",
      ),
  });
  const add = button("Add identity", () => create(members), { symbol: "plus", look: "primary" });
  const about =
    "A scanner or program that writes straight to the bucket is known by its AWS identity, and a sender of mail by their address. Their files count as a member's.";
  return card("Upload identities", add, h("p.about", about), list.node);
}

const row = (identity, inCharge) =>
  item(
    identity.name || identity.id,
    dotted(h("code", identity.id), `as ${identity.member_name}`, scopesText(identity.scopes)),
    inCharge && iconButton(`Remove ${identity.name || identity.id}`, "trash", () => askToRemove(identity)),
  );

function create(members) {
  const [fields, id] = [
    credentialFields(members),
    input({ required: true, placeholder: "AIDA…, AROA… or name@supplier.example" }),
  ];
  const hint = "A mail address, @ and a domain, or the unique id of an AWS user or role.";
  formDialog(
    "Add upload identity",
    [field("AWS identity or sender", id, hint), fields.nodes],
    "Add",
    async () => {
      await post("/identities", { ...fields.read(), principal_id: id.value.trim() });
    },
  );
}

const askToRemove = (identity) =>
  confirmDialog(
    `Remove ${identity.name || identity.id}?`,
    identity.id.includes("@")
      ? "Their mail will wait for an admin again."
      : "What it uploads from now on starts nothing.",
    "Remove",
    async () => {
      await remove(`/identities/${encodeURIComponent(identity.id)}`);
    },
  );
