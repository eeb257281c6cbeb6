import { may, patch, post, remove, session } from "../../lib/api.js";
import { labelOf } from "../../lib/words.js";
import { badge, button, card, iconButton, item } from "../../parts/basics.js";
import { ROLES, showSecret, withinRank } from "../../parts/credentials.js";
import { confirmDialog, field, formDialog, input, select } from "../../parts/forms.js";
import { pagedList } from "../../parts/pages.js";

export default async function members({ signal }) {
  const onPage = ({ items }) => items.sort((a, b) => a.name.localeCompare(b.name));
  const list = await pagedList({ signal, path: "/members", draw: row, onPage, empty: () => null });
  const add = may("team:manage") && button("Add member", () => edit(), { symbol: "plus", look: "primary" });
  return card("Members", add, list.node);
}

function row(member) {
  const isMe = member.id === session.me.id;
  const inCharge = may("team:manage") && withinRank(member.role);
  return item(
    [member.name, " ", isMe && badge("You")],
    labelOf(member.role),
    (inCharge || isMe) && button("Sign-in link", () => showLink(member), { look: "small" }),
    inCharge && iconButton(`Edit ${member.name}`, "edit", () => edit(member)),
    inCharge && !isMe && iconButton(`Remove ${member.name}`, "trash", () => askToRemove(member)),
  );
}

function edit(member) {
  const name = input({ value: member?.name, required: true });
  const role = select(
    Object.entries(ROLES).filter(([each]) => withinRank(each)),
    member?.role ?? "member",
  );
  const save = async () => {
    const body = { name: name.value, role: role.value };
    await (member ? patch(`/members/${member.id}`, body) : post("/members", body));
    if (member?.id === session.me.id) location.reload();
    return member ? "Saved" : "Added. Give them a sign-in link to let them in";
  };
  formDialog(
    member ? `Edit ${member.name}` : "Add member",
    [field("Name", name), field("Role", role)],
    member ? "Save" : "Add",
    save,
  );
}

async function showLink(member) {
  const { code } = await post("/sign-in-codes", { member_id: member.id });
  const hint =
    "It works once, within ten minutes. Whoever opens it is signed in as this member for twelve hours.";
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
