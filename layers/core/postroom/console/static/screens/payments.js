// @ts-check

import { getAll, may } from "../lib/api.js";
import { h, live } from "../lib/dom.js";
import { day, money, today } from "../lib/locale.js";
import { forPeople } from "../lib/messages.js";
import { ask } from "../lib/routes.js";
import { watch } from "../lib/watch.js";
import { count, when } from "../lib/words.js";
import {
  badge,
  button,
  card,
  dotted,
  empty,
  heading,
  item,
  link,
  linkButton,
  loading,
  notice,
} from "../parts/basics.js";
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

/** @typedef {import("../parts/payment-plan.js").Plan} Plan */

const READY = { status: "ready", lane: "main", payable: true, sort: "date", whole: true };
const MOST_UNFOLDED = 6; // so that the files are in sight below them

/** @param {Visit} visit */
export default async function payments({ id, signal }) {
  if (!may("books:read")) return notForYou();
  if (id) return oneFile(id, signal);
  const [hindrance, ready] = [live(hindranceNotice), live(readyCard)];
  const lookAtReady = async () => {
    try {
      // Those with `not_payable` too: the preview knows what can be paid together.
      const records = await getAll("/records", READY);
      ready.show(records, await planFor(idsToPay(records), today()));
    } catch (error) {
      ready.show([], Object(error).message);
    }
  };
  // Not waited for: it reads every invoice that is ready, and so is repeated seldom if they are many.
  const watching = may("team:manage") && (ready.show([], null), watch(signal, lookAtReady));
  let filesSeen = "";
  /** @param {Api<"Page_Payment_">} page */
  async function followFiles({ items }) {
    const before = filesSeen;
    filesSeen = JSON.stringify(items);
    if (watching && before && before !== filesSeen) (await watching)();
  }
  const [files] = await Promise.all([
    pagedList({
      signal,
      path: "/payments",
      draw: fileRow,
      onPage: followFiles,
      empty: () => empty("bank", "No payment files yet", "Each one that is made is kept here."),
    }),
    watch(signal, async () => hindrance.show(await ask("GET /policy"))),
  ]);
  return [heading("Payments"), hindrance.node, ready.node, card("Files", null, files.node)];
}

function notForYou() {
  const text = "Admins make payments, and auditors can look at them. Each invoice says whether it is paid.";
  const back = linkButton("Go to Invoices", "#/invoices");
  return [heading("Payments"), h("div.card", empty("lock", "This is for admins", text, back))];
}

/** @param {Invoice[]} records @param {Plan | string | null} plan or why there is none, or null while it is awaited */
function readyCard(records, plan) {
  if (plan === null) return card("Ready", null, loading());
  if (typeof plan === "string") return card("Ready", null, h("p.padded", forPeople(plan)));
  const transfers = plan.transfers.filter(movesMoney);
  const choose = link("Choose some", invoicesHref({ status: "ready" }));
  return card(
    "Ready",
    transfers.length > 0 &&
      button(`Pay ${count(transfers.length, "invoice")}…`, () => askToPay(records), { look: "primary" }),
    h(
      "div.stack.padded",
      h(
        "p",
        transfers.length ? [`${planSummary(plan)}, if paid today. `, choose] : "Nothing is ready to be paid.",
      ),
      records.length > MOST_PREVIEWED &&
        h("p", `That is of the first ${MOST_PREVIEWED.toLocaleString("en")}. Pay again for the others.`),
      forAnotherAdmin(plan.theirs),
      leftOutList(plan.left_out),
    ),
    transfers.length > 0 && soonestFirst(transfers, plan.unconfirmed),
  );
}

/** @param {Api<"PlannedTransfer">[]} transfers @param {Api<"Account">[]} unconfirmed */
function soonestFirst(transfers, unconfirmed) {
  const toConfirm = new Set(unconfirmed.flatMap((account) => account.record_ids));
  const order = (/** @type {Api<"PlannedTransfer">} */ each) =>
    `${each.due_date ?? "9999-12-31"} ${each.name} ${each.reference}`;
  const rows = transfers
    .toSorted((one, other) => order(one).localeCompare(order(other), "en", { numeric: true }))
    .map((each) =>
      transferRowWith(each, toConfirm.has(each.record_id) && badge("Account to confirm", "warn")),
    );
  const rest = rows.splice(MOST_UNFOLDED);
  return [
    h("ul.list.planned", rows),
    rest.length > 0 &&
      h(
        "details.planned",
        h("summary", `${rest.length.toLocaleString("en")} more`),
        h("ul.list.planned", rest),
      ),
  ];
}

/** @param {Api<"Payment">} file */
const fileRow = (file) =>
  item(
    link(fileTitle(file), `#/payments/${file.id}`),
    dotted(when(file.created_at), file.created_by_name),
    file.status === "cancelled" && badge("Cancelled", "quiet", "minus"),
    file.carried_out && badge("Carried out", "good", "check"),
    h("strong.number", money(file.total, "EUR")),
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
