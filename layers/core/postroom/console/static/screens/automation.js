import { get, getAll, may, remove, request } from "../lib/api.js";
import { h, live } from "../lib/dom.js";
import { sentence } from "../lib/messages.js";
import { leaveFor, underWay, watch } from "../lib/watch.js";
import { count, nameOf, when } from "../lib/words.js";
import {
  badge,
  button,
  card,
  empty,
  heading,
  iconButton,
  item,
  link,
  linkButton,
  runBadge,
} from "../parts/basics.js";
import { confirmDialog, formDialog } from "../parts/forms.js";
import { pagedList } from "../parts/pages.js";
import { editTrigger } from "../parts/trigger-form.js";
import { triggerName, triggerSummary, triggerSwitch } from "../parts/triggers.js";

export default async function automation({ id, signal }) {
  const [top, kinds] = [live(header), await getAll("/kinds")];
  const [fires] = await Promise.all([
    pagedList({
      signal,
      path: `/triggers/${id}/fires`,
      draw: fireRow,
      busy: (fire) => underWay({ status: fire.run_status }),
      empty: () =>
        empty(
          "clock",
          "Nothing has landed yet",
          "Each file that arrives is listed here, with its run or the reason that it had none.",
        ),
    }),
    watch(signal, async () => top.show(await get(`/triggers/${id}`), kinds)),
  ]);
  return [top.node, card("History", null, fires.node)];
}

const header = (trigger, kinds) =>
  heading(triggerName(trigger), {
    trail: [["Automations", "#/automations"]],
    beside: triggerSwitch(trigger),
    about: triggerSummary(trigger, kinds),
    actions: may("workflows:write") && [
      iconButton("Delete", "trash", () => askToDelete(trigger)),
      trigger.enabled && button("Run on earlier files…", () => askToBackfill(trigger)),
      wordingButton(trigger.input),
      button("Edit", () => editTrigger(trigger), { symbol: "edit" }),
    ],
  });

function wordingButton({ template, locales }) {
  const [locale] = [locales ?? []].flat();
  const href = `#/settings/wording?${new URLSearchParams({ template, locale })}`;
  return Boolean(template && locale) && linkButton("Form wording", href);
}

const fireRow = (fire) =>
  item(
    link(nameOf(fire.key), `#/documents/${fire.document_id}`),
    [fire.reason && h("p.reason", sentence(fire.reason)), when(fire.created_at)],
    fire.reason && badge("Did not run", "warn", "alert"),
    fire.run_status && runBadge({ status: fire.run_status }),
    fire.run_id && linkButton("See the run", `#/runs/${fire.run_id}`, { look: "small" }),
  );

const askToDelete = (trigger) =>
  confirmDialog(`Delete ${triggerName(trigger)}?`, "Its runs and their results stay.", "Delete", async () => {
    await remove(`/triggers/${trigger.id}`);
    await leaveFor("#/automations");
    return "The automation is deleted";
  });

function askToBackfill(trigger) {
  const text =
    "It runs, as you, on each file that is already in its folder and that it has not run on, or on which it failed. Its limits apply, and it can use the day's budget.";
  formDialog("Run on earlier files?", h("p", text), "Run", async () => {
    let [cursor, started] = [null, 0];
    do {
      const page = await (
        await request("POST", `/triggers/${trigger.id}/backfill`, { query: { cursor, failed: true } })
      ).json();
      [cursor, started] = [page.next, started + page.items.filter((fire) => fire.run_id).length];
    } while (cursor);
    return started ? `${count(started, "run")} queued` : "Nothing in its folder is left to run";
  });
}
