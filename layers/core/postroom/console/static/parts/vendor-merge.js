// @ts-check
// Making a vendor a part of another, which is found by typing.

import { fill, h } from "../lib/dom.js";
import { forPeople } from "../lib/messages.js";
import { ask } from "../lib/routes.js";
import { leaveFor } from "../lib/watch.js";
import { loading } from "./basics.js";
import { formDialog } from "./forms.js";
import { aboutVendor, vendorFinder, vendorHref } from "./vendors.js";

const MOST_OFFERED = 8;

/** @param {Api<"Vendor">} vendor */
export function askToMerge(vendor) {
  const choices = h("div.live");
  let looks = 0;

  /** @param {string} q */
  async function offer(q) {
    const mine = ++looks;
    fill(choices, loading());
    const found = await choicesFor(vendor, q).catch((error) => h("p.form-fault", forPeople(error.message)));
    if (mine === looks) fill(choices, found);
  }

  const content = [
    h("fieldset.stack", h("legend", "It is the same as"), vendorFinder("", offer), choices),
    h(
      "p",
      `The one that you choose keeps its name, and gets the invoices and accounts of ${vendor.name}. An account that is confirmed for one is then confirmed for both. This cannot be undone.`,
    ),
  ];
  offer("");
  formDialog(`Merge ${vendor.name}`, content, "Merge", async () => {
    const id = choices.querySelector(":checked")?.value;
    if (!id) throw new Error("Choose the vendor that it is the same as.");
    const kept = await ask("POST /vendors/{id}/merge", { at: { id }, body: { vendor_id: vendor.id } });
    await leaveFor(vendorHref(kept));
    return `${vendor.name} is now a part of ${kept.name}`;
  });
}

/** @param {Api<"Vendor">} vendor @param {string} q */
async function choicesFor(vendor, q) {
  const { items, next } = await ask("GET /vendors", { query: { q, limit: MOST_OFFERED } });
  const others = items.filter(({ id }) => id !== vendor.id);
  const choice = (/** @type {Api<"Vendor">} */ other) =>
    h(
      "label.item",
      h("input", { type: "radio", name: "kept", value: other.id }),
      h("div.grow", h("div.name", other.name), h("div.muted", aboutVendor(other))),
    );
  return [
    others.length > 0 && h("div.boxed.vendor-choices", others.map(choice)),
    next
      ? h("p.hint", "There are more. Type to find them.")
      : !others.length && h("p.muted", "No other vendor was found."),
  ];
}
