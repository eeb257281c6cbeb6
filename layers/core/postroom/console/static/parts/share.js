// The sharing dialog. Each change takes effect at once.

import { get, getAll, may, patch, post, remove, session } from "../lib/api.js";
import { fill, h, live } from "../lib/dom.js";
import { sentence } from "../lib/messages.js";
import { changed } from "../lib/watch.js";
import { nameOf, when } from "../lib/words.js";
import { button, dotted, iconButton, item, notice } from "./basics.js";
import { automationsUsing } from "./files.js";
import { dialog, endOfDay, field, form, input, select, submitButton } from "./forms.js";

const VISIBILITIES = [
  ["team", "Everyone in the team"],
  ["shared", "Only the people listed below"],
  ["private", "Only its owner"],
];
const CAPABILITIES = { view: "Can view", edit: "Can view and replace", manage: "Can also share and delete" };

export async function share(file) {
  const path = `/documents/${file.id}`;
  const look = () => Promise.all([get(path), getAll(`${path}/grants`)]);
  const [members, sharing] = await Promise.all([getAll("/members"), look()]);
  const visibility = select(VISIBILITIES, file.visibility, { onchange: () => change(setVisibility) });
  const outcome = h("p.muted", { role: "status" });
  const users = may("workflows:read") && (await automationsUsing(file));
  const narrow = () => ((visibility.value = "shared"), change(setVisibility));
  const openToAll = live(
    (applies) =>
      applies &&
      notice("warn", "Everyone in the team can still edit it", null, button("Share with these alone", narrow, { look: "small" })),
  );
  const people = live(
    (given, isPrivate) =>
      given.length > 0 &&
      !isPrivate &&
      h(
        "ul.list.boxed",
        given.map((grant) => grantItem(grant, change, path)),
      ),
  );
  const setVisibility = () => patch(path, { visibility: visibility.value });
  let changes = Promise.resolve();

  function show([now, given]) {
    people.show(given, (visibility.value = now.visibility) === "private");
    openToAll.show(now.visibility === "team" && given.some((grant) => grant.capability !== "manage"));
  }

  // In order, since the arrow keys change a choice once for each press.
  function change(work) {
    fill(outcome, "Saving…");
    const saved = changes.then(work).then(
      () => "Saved.",
      (error) => h("span.fault", sentence(error.message)),
    );
    const mine = (changes = saved.then(async (result) => {
      // Someone who has given their own access away can read it no more.
      const now = await look().catch(() => null);
      if (mine !== changes) return;
      if (now) show(now);
      fill(outcome, result);
      changed();
    }));
    return mine;
  }

  show(sharing);
  const others = members.filter(({ id }) => id !== session.me.id && id !== file.owner_id);
  const hint =
    "Owners and admins always can. If the whole team can, its members can also replace it. Results follow their document.";
  dialog(`Share ${nameOf(file.key)}`, (close) => [
    h(
      "div.stack",
      field("Who can see it", visibility, hint),
      users,
      people.node,
      openToAll.node,
      others.length
        ? grantForm(others, change, path)
        : h("p.muted", "Add members in Settings to share with them."),
    ),
    h("footer.row", h("div.grow", outcome), button("Done", close)),
  ]);
}

const grantItem = (grant, change, path) =>
  item(
    grant.member_name ?? "A former member",
    dotted(CAPABILITIES[grant.capability], grant.expires_at && `until ${when(grant.expires_at)}`),
    iconButton(`Stop sharing with ${grant.member_name}`, "close", () =>
      change(() => remove(`${path}/grants/${grant.id}`)),
    ),
  );

function grantForm(members, change, path) {
  const member = select([["", "Choose…"], ...members.map(({ id, name }) => [id, name])], "", {
    required: true,
    autofocus: true,
  });
  const capability = select(Object.entries(CAPABILITIES), "view");
  const until = input({ type: "date" });
  const grant = async () => {
    await post(`${path}/grants`, {
      member_id: member.value,
      capability: capability.value,
      expires_at: endOfDay(until),
    });
    member.value = "";
  };
  const controls = [field("Person", member), field("Access", capability), field("Until (optional)", until)];
  return h(
    "div.inset",
    form(h("div.columns", controls), () => change(grant), submitButton("Add person")),
  );
}
