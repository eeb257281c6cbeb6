import { getAll, may, patch, post, remove, session } from "../../lib/api.js";
import { labelOf } from "../../lib/words.js";
import { accountButton, accountNote } from "../../parts/account-link.js";
import { badge, button, card, dotted, iconButton, item } from "../../parts/basics.js";
import { ROLES, showSecret, withinRank } from "../../parts/credentials.js";
import { domainsCard } from "../../parts/domains.js";
import { confirmDialog, field, formDialog, input, select } from "../../parts/forms.js";
import { pagedList } from "../../parts/pages.js";
import { providerName } from "../../parts/provider.js";

export default async function members({ signal }) {
  const names = new Map();
  const onPage = ({ items }) => {
    items.sort((a, b) => a.name.localeCompare(b.name));
    for (const { id, name } of items) names.set(id, name);
  };
  const provider = await providerName();
  const draw = (member) => row(member, provider, names);
  const list = await pagedList({ signal, path: "/members", draw, onPage, empty: () => null });
  if (!may("team:manage")) return card("Members", null, list.node);
  const add = button("Add member", () => edit(null, provider), { symbol: "plus", look: "primary" });
  return [card("Members", add, list.node), provider && (await domainsCard(provider, signal))];
}

function row(member, provider, names) {
  const isMe = member.id === session.me.id;
  const inCharge = may("team:manage") && withinRank(member.role);
  return item(
    [member.name, " ", isMe && badge("You"), member.email && !member.joined && badge("Invited")],
    dotted(labelOf(member.role), member.email, accountNote(member, names)),
    provider && inCharge && accountButton(member, provider),
    (inCharge || isMe) && button("Sign-in link", () => showLink(member), { look: "small" }),
    inCharge && iconButton(`Edit ${member.name}`, "edit", () => edit(member, provider)),
    inCharge && !isMe && iconButton(`Remove ${member.name}`, "trash", () => askToRemove(member)),
  );
}

function edit(member, provider) {
  const name = input({ value: member?.name, required: true });
  const role = select(
    Object.entries(ROLES).filter(([each]) => withinRank(each)),
    member?.role ?? "member",
  );
  const email = input({ value: member?.email, inputmode: "email" });
  const save = async () => {
    const [body, address] = [{ name: name.value, role: role.value }, email.value.trim() || null];
    const isTaken = (other) => other.id !== member?.id && other.name.toLowerCase() === name.value.trim().toLowerCase();
    if (name.value !== member?.name && (await getAll("/members")).some(isTaken))
      throw new Error("another member has that name; add a surname or an initial");
    if (!member) {
      await post("/members", { ...body, email: address });
      return address
        ? "Added. Postroom sends no mail, so tell them where to sign in"
        : "Added. Give them a sign-in link to let them in";
    }
    await patch(`/members/${member.id}`, body);
    if ((address?.toLowerCase() ?? null) !== member.email) {
      const path = `/members/${member.id}/invitation`;
      await (address ? post(path, { email: address }) : remove(path));
    }
    if (member.id === session.me.id) location.reload();
    return "Saved";
  };
  const hint = `Whoever first signs in with ${provider} under this address becomes this member.`;
  formDialog(
    member ? `Edit ${member.name}` : "Add member",
    [field("Name", name), provider && field("Mail address", email, hint), field("Role", role)],
    member ? "Save" : "Add",
    save,
  );
}

async function showLink(member) {
  const { code } = await post("/sign-in-codes", { member_id: member.id });
  const hint =
    "It works once, within ten minutes. Whoever opens it is signed in as this member for twelve hours, but cannot approve what you uploaded or corrected.";
  showSecret(
    `Sign-in link for ${member.name}`,
    "Link",
    `${location.origin}${location.pathname}#code=${code}`,
    hint,
  );
}

const askToRemove = (member) =>
  confirmDialog(
    `Remove ${member.name}?`,
    "They are signed out, and their tokens stop working. Their documents stay.",
    "Remove",
    async () => {
      await remove(`/members/${member.id}`);
    },
  );
