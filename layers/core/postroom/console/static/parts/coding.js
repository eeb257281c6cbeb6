// @ts-check
// The account, cost centre and tax key of one invoice or of many.

import { h } from "../lib/dom.js";
import { say } from "../lib/feedback.js";
import { forPeople } from "../lib/messages.js";
import { ask } from "../lib/routes.js";
import { changed } from "../lib/watch.js";
import { count, nameOf } from "../lib/words.js";
import { badge, button, card, item } from "./basics.js";
import { field, formDialog, input } from "./forms.js";

const AT_A_TIME = 100;

/** @param {Api<"NewCoding"> | Api<"Coding">} coding */
export const codingText = ({ account, cost_centre, tax_key }) =>
  [`Account ${account}`, cost_centre && `cost centre ${cost_centre}`, tax_key && `tax key ${tax_key}`]
    .filter(Boolean)
    .join(", ");

/** For a row of a list. @param {Invoice} record */
export const codingLabel = ({ coding }) =>
  coding &&
  h(
    "span.flag",
    { title: codingText(coding) },
    `${coding.suggested ? "Suggested:" : "Account"} ${coding.account}`,
  );

/** @param {Invoice} record */
export function codingCard(record) {
  const { id, coding } = record;
  const mayCode = record.actions.includes("code");
  if (!coding && !mayCode) return null;
  const confirm = async () => {
    const { account, cost_centre, tax_key } = coding ?? {};
    await ask("PUT /records/{id}/coding", { at: { id }, body: { account, cost_centre, tax_key } });
    changed();
  };
  const remove = async () => {
    await ask("DELETE /records/{id}/coding", { at: { id } });
    changed();
  };
  const actions = mayCode && [
    coding && button(coding.suggested ? "Confirm" : "Remove", coding.suggested ? confirm : remove),
    button(coding ? "Change" : "Code", () => askToCode([record]), { symbol: "edit" }),
  ];
  const content = coding
    ? [
        h("p.row", h("span.name", codingText(coding)), coding.suggested && badge("Suggested", "warn")),
        coding.suggested && h("p.hint", "This vendor's last coding. It counts once it is confirmed."),
      ]
    : h("p.muted", "It has no account yet, which the accountant needs.");
  return card("Coding", actions, h("div.padded", content));
}

/** For the bar over a selection. @param {Invoice[]} chosen @param {() => void} done */
export function codingButtons(chosen, done) {
  const able = chosen.filter((record) => record.actions.includes("code"));
  const suggested = able.filter((record) => record.coding?.suggested);
  const look = { look: "small" };
  return [
    able.length > 0 && button(`Code ${able.length}`, () => askToCode(able, done), look),
    suggested.length > 0 &&
      button(`Confirm ${count(suggested.length, "suggestion")}`, () => askToConfirm(suggested, done), look),
  ];
}

/** Begins with the coding that they all show. @param {Invoice[]} records @param {() => void} [done] */
export function askToCode(records, done) {
  const isShared = new Set(records.map(({ coding }) => coding && codingText(coding))).size === 1;
  const now = isShared ? records[0].coding : null;
  const account = input({ value: now?.account, required: true, maxlength: 50 });
  const [centre, key] = [now?.cost_centre, now?.tax_key].map((value) => input({ value, maxlength: 50 }));
  const replaced = records.filter(({ coding }) => coding && !coding.suggested).length;
  const content = [
    field("Account", account, "In your chart of accounts, such as 4930."),
    h(
      "div.columns",
      field("Cost centre (optional)", centre),
      field("Tax key (optional)", key, "DATEV's key, such as 9, or the rate's name in Xero."),
    ),
    records.length > 1 &&
      replaced > 0 &&
      h("p", `This replaces the coding of ${count(replaced, "invoice")}.`),
  ];
  formDialog(`Code ${count(records.length, "invoice")}`, content, "Save", async () => {
    if (!account.value.trim()) throw Object.assign(new Error("type an account"), { control: account });
    await codeAll(records, { account: account.value, cost_centre: centre.value, tax_key: key.value });
    done?.();
  });
}

/** @param {Invoice[]} records @param {() => void} done */
function askToConfirm(records, done) {
  const alike = Map.groupBy(records, ({ coding }) => coding && codingText(coding));
  const rows = [...alike].map(([text, some]) => item(text, null, count(some.length, "invoice")));
  const title = `Confirm ${count(records.length, "suggestion")}?`;
  formDialog(title, h("ul.list.boxed", rows), "Confirm", async () => {
    await codeAll(records);
    done();
  });
}

/** With no coding, each gets what is suggested for it. @param {Invoice[]} records @param {Api<"NewCoding">} [coding] */
async function codeAll(records, coding) {
  const leftOut = [];
  for (let start = 0; start < records.length; start += AT_A_TIME) {
    const record_ids = records.slice(start, start + AT_A_TIME).map(({ id }) => id);
    try {
      leftOut.push(...(await ask("POST /records/coding", { body: { record_ids, coding } })).left_out);
    } catch (error) {
      if (!start) throw error;
      changed();
      throw new Error(`${start - leftOut.length} are coded, but not the rest. ${causeOf(error)}`, {
        cause: error,
      });
    }
  }
  if (leftOut.length < records.length) say(`${count(records.length - leftOut.length, "invoice")} coded`);
  if (leftOut.length)
    say(
      `${leftOut.length} could not be coded. ${nameOf(leftOut[0].key)}: ${forPeople(leftOut[0].reason)}`,
      "bad",
    );
}

/** @param {unknown} error */
const causeOf = (error) => forPeople(Object(error).message);
