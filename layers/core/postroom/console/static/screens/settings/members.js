import { get, getAll, may, patch, post, remove, session } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { say } from "../../lib/feedback.js";
import { sentence } from "../../lib/messages.js";
import { labelOf } from "../../lib/words.js";
import { accountButton, accountNote } from "../../parts/account-link.js";
import { badge, button, card, dotted, iconButton, item, notice } from "../../parts/basics.js";
import { consequenceNotices, consequencesOf } from "../../parts/consequences.js";
import { ROLES, showSecret, withinRank } from "../../parts/credentials.js";
import { domainsCard } from "../../parts/domains.js";
import { field, formDialog, input, select } from "../../parts/forms.js";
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
  const [list, me] = await Promise.all([
    pagedList({ signal, path: "/members", draw, onPage, empty: () => null }),
    get(`/members/${session.me.id}`),
  ]);
  const behind = me.role !== session.me.role && oldRoleNotice(me);
  if (!may("team:manage")) return [behind, card("Members", null, list.node)];
  const add = button("Add member", () => edit(null, provider), { symbol: "plus", look: "primary" });
  return [behind, card("Members", add, list.node), provider && (await domainsCard(provider, signal))];
}

const oldRoleNotice = (me) =>
  notice(
    "warn",
    `Your role is now ${me.role}, but this browser is still signed in as ${session.me.role}`,
    "A link that an admin made keeps the role of that time. Ask for a new sign-in link.",
  );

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
  const warnings = h("div.stack.warnings", { role: "status" });
  let warnedOf = member?.role;

  /** Gives the consequences of the chosen role, and shows them. */
  async function warn() {
    const chosen = role.value;
    const found = chosen === member.role ? null : await consequencesOf(member, chosen);
    if (chosen !== role.value) return found;
    fill(warnings, found && consequenceNotices(member, found));
    warnedOf = chosen;
    return found;
  }

  if (member)
    role.addEventListener("input", () =>
      warn().catch((error) => fill(warnings, h("p.fault", sentence(error.message)))),
    );
  const save = async () => {
    const [body, address] = [{ name: name.value, role: role.value }, email.value.trim() || null];
    const isTaken = (other) =>
      other.id !== member?.id && other.name.toLowerCase() === name.value.trim().toLowerCase();
    if (name.value !== member?.name && (await getAll("/members")).some(isTaken))
      throw new Error("another member has that name; add a surname or an initial");
    if (!member) {
      await post("/members", { ...body, email: address });
      return address
        ? "Added. Postroom sends no mail, so tell them where to sign in"
        : "Added. Give them a sign-in link to let them in";
    }
    const wasWarned = warnedOf === role.value;
    const consequences = await warn();
    if (!wasWarned && consequences?.ends.length) throw new Error("see what this ends, and then save again");
    await patch(`/members/${member.id}`, body);
    if ((address?.toLowerCase() ?? null) !== member.email) {
      const path = `/members/${member.id}/invitation`;
      await (address ? post(path, { email: address }) : remove(path));
    }
    if (member.id === session.me.id) location.reload();
    if (!consequences) return "Saved";
    if (!consequences.keeps_old_role.length)
      return `Saved. ${body.name} has the new role once they reload the page`;
    const needed = `Saved. To use the new role, ${body.name} needs this new link.`;
    // Once this dialog has closed.
    setTimeout(() => showLink({ ...member, ...body }, needed).catch((error) => say(error.message, "bad")));
  };
  const hint = `Whoever first signs in with ${provider} under this address becomes this member.`;
  formDialog(
    member ? `Edit ${member.name}` : "Add member",
    [field("Name", name), provider && field("Mail address", email, hint), field("Role", role), warnings],
    member ? "Save" : "Add",
    save,
  );
}

async function showLink(member, why) {
  const { code } = await post("/sign-in-codes", { member_id: member.id });
  const hint =
    "It works once, within ten minutes. Whoever opens it is signed in as this member for twelve hours, but cannot approve what you uploaded or corrected.";
  showSecret(
    `Sign-in link for ${member.name}`,
    "Link",
    `${location.origin}${location.pathname}#code=${code}`,
    [why && h("strong", why, " "), hint],
  );
}

async function askToRemove(member) {
  const content = [
    h("p", "They can no longer sign in, and their runs stop. Their documents stay."),
    consequenceNotices(member, await consequencesOf(member)),
  ];
  const removeThem = async () => {
    await remove(`/members/${member.id}`);
  };
  formDialog(`Remove ${member.name}?`, content, "Remove", removeThem, { look: "danger" });
}
