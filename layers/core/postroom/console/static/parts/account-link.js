// @ts-check
// Account links, which tie an account at the provider to a member: making one, opening one, and untying.

import { session } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { ask } from "../lib/routes.js";
import { changed } from "../lib/watch.js";
import { when } from "../lib/words.js";
import { button } from "./basics.js";
import { showSecret } from "./credentials.js";
import { confirmDialog } from "./forms.js";
import { providerButton } from "./provider.js";
import { brand } from "./shell.js";

/** Anyone can send a link, so opening one only says what it would do. @param {string} link */
export async function linkOffer(link) {
  const { team, member_name, role, provider } = await ask("POST /sign-in/link", { body: { link } });
  const content = [
    brand(),
    h("h1", `Join ${team}`),
    h("p", `The account that you sign in with becomes `, h("strong", member_name), `, ${role} of ${team}.`),
    h("p.muted", "Go on only if that is you, and you expected this link from that team."),
    providerButton(provider, link),
    staySignedIn(),
  ];
  return h("form", h("div.stack", content));
}

export const staySignedIn = () =>
  session.token() && button("Stay signed in as before", () => location.reload());

/**
 * @param {Api<"Member">} member
 * @param {Map<string, string>} names by id
 */
export function accountNote({ joined, email, makers, link_expires_at }, names) {
  if (link_expires_at && new Date(link_expires_at) > new Date())
    return `Account link open until ${when(link_expires_at)}`;
  if (joined && makers.length)
    return `Account tied through ${makers.map((id) => names.get(id) ?? "another member").join(" and ")}`;
  return joined && !email && "Account tied";
}

/**
 * @param {Api<"Member">} member
 * @param {string} provider
 */
export function accountButton(member, provider) {
  const small = (/** @type {string} */ text, /** @type {Function} */ work) =>
    button(text, work, { look: "small", "aria-label": `${text}: ${member.name}` });
  return [
    !member.joined && small("Account link", () => showLink(member, provider)),
    (member.joined || member.link_expires_at) &&
      small(member.joined ? "Untie" : "Withdraw", () => askToUntie(member, provider)),
  ];
}

/**
 * @param {Api<"Member">} member
 * @param {string} provider
 */
async function showLink({ id, name, role }, provider) {
  const { code } = await ask("POST /members/{id}/account-link", { at: { id } });
  const isColleague = ["admin", "owner"].includes(role) && id !== Object(session.me).id;
  const hint = [
    `It works once, for three days. Whoever signs in with ${provider} through it is ${name} from then on, so send it to them alone.`,
    isColleague &&
      " They cannot then approve what you uploaded or corrected. For that, ask whoever runs Postroom for the link.",
  ];
  showSecret(`Account link for ${name}`, "Link", `${location.origin}${location.pathname}#link=${code}`, hint);
  changed();
}

/**
 * @param {Api<"Member">} member
 * @param {string} provider
 */
function askToUntie({ id, name, joined }, provider) {
  const effect = joined ? "They are signed out, and" : "Their link and invitation stop working, so they";
  confirmDialog(
    `Keep ${name} from signing in with ${provider}?`,
    `${effect} need a new link or invitation. They stay a member, and keep their tokens.`,
    joined ? "Untie" : "Withdraw",
    () => ask("DELETE /members/{id}/invitation", { at: { id } }),
  );
}
