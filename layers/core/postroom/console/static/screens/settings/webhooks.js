// @ts-check

import { h } from "../../lib/dom.js";
import { say } from "../../lib/feedback.js";
import { spell } from "../../lib/json.js";
import { sentence } from "../../lib/messages.js";
import { ask } from "../../lib/routes.js";
import { changed } from "../../lib/watch.js";
import { labelOf, when } from "../../lib/words.js";
import { badge, button, card, dotted, empty, iconButton, item, link } from "../../parts/basics.js";
import { showSecret } from "../../parts/credentials.js";
import { confirmDialog, field, formDialog, input, select } from "../../parts/forms.js";
import { pagedList } from "../../parts/pages.js";

const EVENTS = [
  ["", "Everything"],
  ["record.*", "Changes to records"],
  ["run.*", "The end of each run"],
];
const TONES = new Map([
  ["delivered", "good"],
  ["failed", "bad"],
]);

/** @param {string} event */
const eventName = (event) =>
  EVENTS.find(([pattern]) => pattern === event)?.[1] ??
  labelOf(event.replace("*", "everything").replace(".", " "));

/** @param {Visit} visit */
export default async function webhooks({ query, signal }) {
  const id = query.get("hook");
  if (id) return deliveries(id, signal);
  const list = await pagedList({
    signal,
    path: "/webhooks",
    draw: row,
    empty: () => empty("bolt", "No webhooks", "A webhook tells another system when a record changes."),
  });
  return card("Webhooks", button("Add webhook", add, { symbol: "plus", look: "primary" }), list.node);
}

/** @param {Api<"Webhook">} hook */
function row(hook) {
  const at = { id: hook.id };
  const flip = async () => {
    await ask("PATCH /webhooks/{id}", { at, body: { enabled: !hook.enabled } });
    changed();
  };
  const remove = () =>
    confirmDialog("Delete this webhook?", "What it has not sent yet is never sent.", "Delete", () =>
      ask("DELETE /webhooks/{id}", { at }),
    );
  return item(
    link(hook.url, `#/settings/webhooks?hook=${hook.id}`),
    [
      hook.problem && h("p.reason", sentence(hook.problem)),
      dotted(hook.description, hook.events?.map(eventName).join(", ") ?? "Everything"),
    ],
    !hook.enabled && badge("Paused"),
    button(hook.enabled ? "Pause" : "Resume", flip, { look: "small" }),
    iconButton(`Delete ${hook.url}`, "trash", remove),
  );
}

function add() {
  const [url, events] = [input({ type: "url", required: true, placeholder: "https://" }), select(EVENTS, "")];
  formDialog("Add a webhook", [field("Address", url), field("Tell it of", events)], "Add", async () => {
    const body = { url: url.value, events: events.value ? [events.value] : null };
    const { secret } = await ask("POST /webhooks", { body });
    // Once this dialog has closed.
    setTimeout(() =>
      showSecret("The webhook's secret", "Secret", secret, "It signs each delivery, and is shown this once."),
    );
  });
}

/** @param {string} id @param {AbortSignal} signal */
async function deliveries(id, signal) {
  /** @param {() => Promise<unknown>} send */
  const sending = (send) => async () => {
    await send();
    say("It is on its way");
    changed();
  };
  /** @param {Api<"Delivery">} delivery */
  const draw = (delivery) => {
    const last = delivery.attempts.at(-1);
    const again = sending(() =>
      ask("POST /webhooks/{id}/deliveries/{delivery_id}/resend", { at: { id, delivery_id: delivery.id } }),
    );
    return item(
      eventName(delivery.event),
      dotted(when(delivery.created_at), last && (last.error ?? `answered ${spell(last.status_code)}`)),
      badge(labelOf(delivery.status), TONES.get(delivery.status)),
      button("Send again", again, { look: "small" }),
    );
  };
  const [hook, list] = await Promise.all([
    ask("GET /webhooks/{id}", { at: { id } }),
    pagedList({
      signal,
      path: `/webhooks/${encodeURIComponent(id)}/deliveries`,
      draw,
      busy: (/** @type {Api<"Delivery">} */ delivery) => !delivery.attempts.length,
      empty: () => h("p.muted.padded", "Nothing has been sent yet."),
    }),
  ]);
  const test = sending(() => ask("POST /webhooks/{id}/test", { at: { id } }));
  return card("Deliveries", button("Send a test", test), h("p.about", hook.url), list.node);
}
