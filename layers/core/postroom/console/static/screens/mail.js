// @ts-check
// One waiting mail: what it says, what is proven of it, and the decision.

import { fill, h, live } from "../lib/dom.js";
import { say } from "../lib/feedback.js";
import { sentence } from "../lib/messages.js";
import { ask } from "../lib/routes.js";
import { changed, leaveFor, watch } from "../lib/watch.js";
import { count, when } from "../lib/words.js";
import { button, card, dotted, heading, linkButton, loading, notice } from "../parts/basics.js";
import { formDialog } from "../parts/forms.js";
import { viewer } from "../parts/viewer.js";
import { findings } from "../parts/waiting-mail.js";

/** @typedef {Api<"MailDetail">} Mail */

const YOURS =
  "It becomes your upload, so approving it, or confirming a changed account, takes another admin.";
const VERDICTS = new Map([
  ["PASS", "passed"],
  ["FAIL", "failed"],
  ["GRAY", "shows nothing"],
]);

/** @param {Visit} visit */
export default async function mailScreen({ id = "", signal }) {
  const decision = live(decisionCard);
  const look = () => ask("GET /mail/{id}", { at: { id } });
  const mail = await look();
  await watch(signal, async () => decision.show(await look()));
  const top = heading(mail.subject, {
    trail: [["Mail", "#/mail"]],
    about: dotted(mail.sender, when(mail.received_at)),
  });
  if (mail.status === "turned_away") return [top, decision.node];
  const preview = viewer(mail, undefined, signal).node;
  return [top, h("div.split", preview, h("div.stack", decision.node, wording(id)))];
}

/** @param {Mail} mail */
function decisionCard(mail) {
  if (mail.status === "turned_away")
    return notice("quiet", "Turned away", "Restored, it waits again.", linkButton("Trash", "#/trash"));
  if (mail.status === "let_in")
    return notice("quiet", "Let in", null, linkButton("Open the document", `#/documents/${mail.id}`));
  const checks = ["spf", "dkim", "dmarc"]
    .filter((name) => name in mail.checks)
    .map((name) => `${name.toUpperCase()} ${VERDICTS.get(mail.checks[name]) ?? "was not checked"}`);
  const mayBeKnown = mail.is_clean && mail.later_mail && !mail.is_sender_known;
  const content = h(
    "div.stack.decision",
    h("div.row", findings(mail)),
    h("p", mail.proof),
    h("p.muted", dotted(`It waits because ${mail.reason}`, ...checks)),
    h("p", mail.is_clean ? YOURS : "It cannot be let in. Ask its sender to send it again."),
    h(
      "div.row",
      mail.is_clean && button("Let in once", () => letIn(mail), { look: "primary" }),
      mayBeKnown && button("Let in this sender", () => askAboutSender(mail)),
      button("Turn away", () => turnAway(mail)),
    ),
  );
  return card("Decision", null, content);
}

/** The preview has only the attachments' pages, if there are any. @param {string} id */
function wording(id) {
  const body = h("div.mail-text", { tabindex: 0 }, loading());
  ask("GET /documents/{id}/text", { at: { id } }).then(
    ({ text, warnings }) => fill(body, [...warnings.map(sentence), text].join("\n\n")),
    (error) => fill(body, sentence(error.message)),
  );
  return card("Text", null, body);
}

/** @param {Mail} mail @param {boolean} [for_sender] */
async function letIn({ id }, for_sender = false) {
  const others = new Set();
  let done;
  do {
    done = await ask("POST /mail/{id}/let-in", { at: { id }, body: { for_sender } });
    for (const other of done.also_let_in) others.add(other);
  } while (done.has_more);
  const left = Number(done.still_waiting);
  const clauses = [
    others.size ? `let in, with ${count(others.size, "other mail")}` : "let in",
    !done.run_id && "no automation watches its folder, so nothing ran",
    left && `${count(left, "mail")} of this sender must be decided singly`,
  ];
  await finish(clauses.filter(Boolean).join("; "), done.run_id ? "good" : "bad");
}

/** @param {Mail} mail */
function askAboutSender(mail) {
  const content = [
    !mail.is_proven && notice("warn", "Not proven", mail.proof),
    h("p", mail.later_mail),
    h("p", "The same goes for their mail that waits now. All that comes in counts as your upload."),
    h("p.muted", "To undo this, remove the sender under Settings → Connections → Upload identities."),
  ];
  formDialog("Let in this sender?", content, "Let in", () => letIn(mail, true));
}

/** @param {Mail} mail */
async function turnAway({ id }) {
  await ask("POST /mail/{id}/turn-away", { at: { id } });
  await finish("turned away; it stays in the trash for 30 days", "good");
}

/** @param {string} outcome @param {string} tone */
async function finish(outcome, tone) {
  say(outcome, tone);
  await leaveFor("#/mail");
  changed();
}
