// @ts-check
// The one way to pay: a preview, and then the files of exactly what it shows.

import { fill, h } from "../lib/dom.js";
import { say } from "../lib/feedback.js";
import { money, today } from "../lib/locale.js";
import { forPeople } from "../lib/messages.js";
import { ask, statusOf } from "../lib/routes.js";
import { changed } from "../lib/watch.js";
import { count } from "../lib/words.js";
import { button, link, loading, notice } from "./basics.js";
import { dialog, field, input } from "./forms.js";
import { hindranceNotice } from "./payment-hindrance.js";
import { filesOf, idsToPay, makeFiles, planFor } from "./payment-plan.js";
import { planSummary, planView } from "./payment-preview.js";
import { withFlagNames } from "./reasons.js";
import { fileTitle } from "./transfers.js";

/** @typedef {import("./payment-plan.js").Plan} Plan */

const HINT = "Nothing is paid until you give the file to your bank.";

/** `onMade` is called when a file has been made. @param {Invoice[]} records @param {() => void} [onMade] */
export function askToPay(records, onMade) {
  let [ids, looks] = [idsToPay(records), 0];
  /** What is on screen, if it can be paid. @type {Plan | null} */
  let shown = null;
  /** @type {Api<"PaymentDetail">[]} */
  const made = [];
  const on = input({ type: "date", value: today(), min: today(), required: true, oninput: look });
  const [outcome, view] = [h("div.live", { role: "alert" }), h("div.live")];
  const [summary, make] = [h("strong.grow", { role: "status" }), button(null, pay, { look: "primary" })];
  // Not a form, so that Enter in the day or on a tick pays nothing.
  const controls = h("fieldset.stack.preview", outcome, field("The bank is to pay on", on, HINT), view);
  const content = (/** @type {() => void} */ close) => [
    h("div.stack", controls),
    h("footer.row", summary, button("Cancel", close), make),
  ];
  const node = dialog("Pay invoices", content, { wide: true });
  look();

  async function look() {
    const mine = ++looks;
    offer(null);
    if (!on.validity.valid) return fill(view, h("p.form-fault", "Choose today or a later day."));
    fill(view, loading());
    try {
      const plan = await planFor(ids, on.value);
      const policy = plan.hindrance ? await ask("GET /policy") : null;
      if (mine !== looks) return;
      const hindrance = policy && (hindranceNotice(policy) ?? forPeople(String(plan.hindrance)));
      fill(view, hindrance, planView(plan, leaveOut));
      offer(plan);
      // Payments may be resumed from here.
      if (hindrance) addEventListener("changed", () => node.open && look(), { once: true });
    } catch (error) {
      if (mine !== looks) return;
      const isGone = statusOf(error) === 404;
      fill(view, notice("bad", "No preview", causeOf(error), !isGone && button("Try again", look)));
      if (isGone) changed();
    }
  }

  /** @param {Plan | null} plan */
  function offer(plan) {
    const files = plan ? filesOf(plan).length : 0;
    shown = files && !plan?.hindrance ? plan : null;
    make.disabled = !shown;
    fill(make, files > 1 ? `Make ${files} files` : "Make the file");
    fill(summary, plan && planSummary(plan));
  }

  /** @param {{ record_ids: string[] }} account */
  function leaveOut({ record_ids }) {
    forget(record_ids);
    on.focus();
    return look();
  }

  /** @param {string[]} gone */
  function forget(gone) {
    ids = [...new Set(ids).difference(new Set(gone))];
  }

  /** @param {MouseEvent} click */
  async function pay(click) {
    // The second click of two must not pay the preview that follows a refusal of the first.
    if (!shown || click.detail > 1) return;
    const unticked = view.querySelector("[type=checkbox]:not(:checked)");
    if (unticked) {
      fill(outcome, h("p.form-fault", "Confirm each account, or leave it out."));
      outcome.scrollIntoView();
      return unticked.focus();
    }
    fill(outcome);
    controls.disabled = true;
    try {
      for await (const file of makeFiles(shown)) {
        made.push(file);
        forget([...file.transfers, ...file.covered].map((each) => each.record_id));
        onMade?.();
      }
      node.close();
      location.hash = made.length > 1 ? "#/payments" : `#/payments/${made[0].id}`;
      if (made.length > 1) say(`${made.length} files were made. Give each of them to your bank`);
    } catch (error) {
      controls.disabled = false;
      const [title, cause] = [failureTitle(error, made.length), causeOf(error)];
      if (!node.open) return say(`${title}. ${cause}`, "bad");
      fill(outcome, notice("bad", title, [cause, h("ul", made.map(fileLink)), "Below is what is left now."]));
      outcome.scrollIntoView();
      await look();
    } finally {
      changed();
    }
  }
}

/** @param {unknown} error */
const causeOf = (error) =>
  statusOf(error) === 404
    ? "One of these invoices has been deleted meanwhile. Close this, and choose again."
    : forPeople(withFlagNames(Object(error).message.replace(/^no file was made[.:] /, "")));

/** Only a refusal is sure to have made nothing. @param {unknown} error @param {number} made */
function failureTitle(error, made) {
  const isRefusal = statusOf(error) >= 400 && statusOf(error) < 500;
  const before = `${count(made, "file")} made`;
  if (isRefusal) return made ? `${before}, but not the rest` : "No file was made";
  return `${made ? `${before}, and perhaps one more` : "The file may have been made"}: look under Payments`;
}

/** @param {Api<"Payment">} file */
const fileLink = (file) =>
  h("li", "Made: ", link(`${fileTitle(file)}, ${money(file.total, "EUR")}`, `#/payments/${file.id}`));
