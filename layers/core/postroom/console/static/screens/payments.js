// @ts-check

import { getAll, may } from "../lib/api.js";
import { h, live } from "../lib/dom.js";
import { day, money, today } from "../lib/locale.js";
import { forPeople } from "../lib/messages.js";
import { ask } from "../lib/routes.js";
import { watch } from "../lib/watch.js";
import { when } from "../lib/words.js";
import { badge, button, card, dotted, empty, heading, item, link, notice } from "../parts/basics.js";
import { download } from "../parts/files.js";
import { confirmDialog, field, formDialog, input } from "../parts/forms.js";
import { pagedList } from "../parts/pages.js";
import { filePaidButtons, refusedButton } from "../parts/paid.js";
import { askToPay } from "../parts/paying.js";
import { forAnotherAdmin } from "../parts/payment-accounts.js";
import { hindranceNotice } from "../parts/payment-hindrance.js";
import { MOST_PREVIEWED, idsToPay, movesMoney, planFor } from "../parts/payment-plan.js";
import { planSummary } from "../parts/payment-preview.js";
import { invoicesHref } from "../parts/records.js";
import { bankWarnings, fileTitle, leftOutList, transferRow, transferRowWith } from "../parts/transfers.js";

const READY = { status: "ready", lane: "main", sort: "date", whole: true };
// Each look reads every invoice that is ready.
const READY_SECONDS = 120;

/** @param {Visit} visit */
export default async function payments({ id, signal }) {
  if (id) return oneFile(id, signal);
  const [hindrance, ready] = [live(hindranceNotice), live(readyCard)];
  const look = async () => {
    hindrance.show(await ask("GET /policy"));
    if (!may("team:manage")) return;
    try {
      // Those with `not_payable` too: the preview knows what can be paid together.
      const records = (await getAll("/records", READY)).filter((record) => record.payable);
      ready.show(records, await planFor(idsToPay(records), today()));
    } catch (error) {
      // The files are shown all the same.
      ready.show([], Object(error).message);
    }
  };
  const [files] = await Promise.all([
    pagedList({
      signal,
      path: "/payments",
      draw: fileRow,
      empty: () => empty("bank", "No payment files yet", "Each one that you make is kept here."),
    }),
    watch(signal, look, READY_SECONDS),
  ]);
  return [heading("Payments"), hindrance.node, ready.node, card("Files", null, files.node)];
}

/** @param {Invoice[]} records @param {import("../parts/payment-plan.js").Plan | string} plan or why there is none */
function readyCard(records, plan) {
  if (typeof plan === "string") return card("Ready", null, h("p.padded", forPeople(plan)));
  const payable = plan.transfers.filter(movesMoney).length;
  const choose = link("Choose some", invoicesHref({ status: "ready" }));
  return card(
    "Ready",
    payable > 0 && button(`Pay ${payable}`, () => askToPay(records), { look: "primary" }),
    h(
      "div.stack.padded",
      h("p", payable ? [`${planSummary(plan)}. `, choose] : "Nothing is ready to be paid."),
      records.length > MOST_PREVIEWED &&
        h("p", `That is of the first ${MOST_PREVIEWED.toLocaleString("en")}. Pay again for the others.`),
      forAnotherAdmin(plan.theirs),
      leftOutList(plan.left_out),
    ),
  );
}

/** @param {Api<"Payment">} file */
const fileRow = (file) =>
  item(
    link(fileTitle(file), `#/payments/${file.id}`),
    dotted(when(file.created_at), file.created_by_name),
    file.status === "cancelled" && badge("Cancelled", "quiet", "minus"),
    file.carried_out && badge("Carried out", "good", "check"),
    h("strong", money(file.total, "EUR")),
  );

/** @param {string} id @param {AbortSignal} signal */
async function oneFile(id, signal) {
  const view = live((/** @type {Api<"PaymentDetail">} */ file) => [
    heading(fileTitle(file), {
      trail: [["Payments", "#/payments"]],
      about: dotted(money(file.total, "EUR"), `made ${when(file.created_at)}`, file.created_by_name),
      actions: file.document_id && [
        may("team:manage") && [
          !file.carried_out && button("Cancel the file", () => askToCancel(file)),
          filePaidButtons(file),
        ],
        button("Download", () => download({ id: file.document_id, key: file.key }), {
          symbol: "download",
          look: file.carried_out ? "plain" : "primary",
        }),
      ],
    }),
    !file.document_id && notice("quiet", "This file was cancelled", "Its invoices can be paid again."),
    bankWarnings(file),
    card(
      "Transfers",
      null,
      h(
        "ul.list",
        file.transfers.map((each) => transferRowWith(each, refusedButton(file, each))),
      ),
    ),
    file.covered.length > 0 &&
      card("Covered by credit notes", null, h("ul.list", file.covered.map(transferRow))),
  ]);
  await watch(signal, async () => view.show(await ask("GET /payments/{id}", { at: { id } })));
  return view.node;
}

/** @param {Api<"Payment">} file */
const askToCancel = (file) =>
  confirmDialog(
    "Cancel this file?",
    "Do this only if the bank has not carried it out: its invoices can then be paid again.",
    "Cancel the file",
    async () => {
      try {
        await ask("POST /payments/{id}/cancel", { at: { id: file.id } });
      } catch (error) {
        if (Object(error).code !== "day_has_passed") throw error;
        // Once this dialog has closed.
        setTimeout(() => askIfRefused(file));
      }
    },
  );

/** @param {Api<"Payment">} file */
function askIfRefused({ id, execution_date }) {
  const text = `The bank was to pay this file on ${day(execution_date)}. If it did, cancelling gets these invoices paid twice.`;
  const refused = input({ type: "checkbox", required: true });
  const content = [h("p", text), field("The bank refused this file, or never had it", refused)];
  const cancel = async () =>
    void (await ask("POST /payments/{id}/cancel", { at: { id }, body: { bank_refused: true } }));
  const options = { look: "danger", leave: "Keep the file" };
  formDialog("Did the bank refuse it?", content, "Cancel the file", cancel, options);
}
