import { post, remove, session } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { when } from "../../lib/words.js";
import { badge, button, card, dotted, item } from "../../parts/basics.js";
import { credentialFields, membersInCharge, scopesText, showSecret } from "../../parts/credentials.js";
import { confirmDialog, endOfDay, field, formDialog, input } from "../../parts/forms.js";
import { pagedList } from "../../parts/pages.js";

export default async function tokens({ signal }) {
  const members = await membersInCharge();
  const draw = (token) =>
    row(
      token,
      members.some(({ id }) => id === token.member_id),
    );
  const list = await pagedList({ signal, path: "/tokens", draw, empty: () => null });
  const add = button("New token", () => create(members), { symbol: "plus", look: "primary" });
  return card(
    "Tokens",
    add,
    h("p.about", "A token lets a program act as a member. Each browser that is signed in has one too."),
    list.node,
  );
}

const row = (token, inCharge) =>
  item(
    token.name || "Unnamed",
    dotted(
      token.member_name,
      scopesText(token.scopes),
      token.expires_at ? `until ${when(token.expires_at)}` : "no end date",
    ),
    token.id === session.me.token_id
      ? badge("This browser")
      : inCharge && button("Revoke", () => askToRevoke(token), { look: "small" }),
  );

function create(members) {
  const [fields, until] = [credentialFields(members), input({ type: "date" })];
  formDialog("New token", [fields.nodes, field("Until (optional)", until)], "Create", async () => {
    const { token } = await post("/tokens", { ...fields.read(), expires_at: endOfDay(until) });
    // Once this dialog has closed and given the focus back.
    setTimeout(() => showSecret("Your new token", "Token", token, "Copy it now: it is not shown again."));
  });
}

const askToRevoke = (token) =>
  confirmDialog(
    `Revoke ${token.name || "this token"}?`,
    "Whatever uses it stops working at once.",
    "Revoke",
    async () => {
      await remove(`/tokens/${token.id}`);
    },
  );
