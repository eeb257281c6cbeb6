// @ts-check

import { h } from "../lib/dom.js";
import { when } from "../lib/words.js";
import { dotted, empty, heading, item, link, linkButton } from "../parts/basics.js";
import { pagedList } from "../parts/pages.js";
import { findings } from "../parts/waiting-mail.js";

/** @param {Visit} visit */
export default async function mails({ signal }) {
  const list = await pagedList({
    signal,
    path: "/mail",
    draw: row,
    empty: () => empty("mail", "No mail waits", "Mail that was turned away is in the trash for 30 days."),
  });
  const about = "Mail from a sender who is unknown or not proven waits here until an admin decides.";
  const actions = linkButton("Known senders", "#/settings/identities");
  return [heading("Mail", { about, actions }), h("div.card", list.node)];
}

/** @param {Api<"Mail">} mail */
const row = (mail) =>
  item(
    link(mail.subject, `#/mail/${mail.id}`),
    dotted(mail.sender || "No single sender", when(mail.received_at)),
    findings(mail),
  );
