// @ts-check
// A record's flags, each with what it takes to judge it: a copy's twin, or a vendor's known accounts.

import { ifAbsent, may } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { spacedIban } from "../lib/locale.js";
import { forPeople } from "../lib/messages.js";
import { ask } from "../lib/routes.js";
import { wordingOf } from "../lib/values.js";
import { nameOf, when } from "../lib/words.js";
import { button, link, notice } from "./basics.js";
import { dialog } from "./forms.js";
import { STATUSES, amountOf, flagName, recordLink } from "./records.js";
import { viewer } from "./viewer.js";

/** What tells two records apart, by the fields' own labels. @param {InvoiceDetail} record @returns {[string, (each: InvoiceDetail) => string][]} */
function compared(record) {
  const { label } = wordingOf(record);
  return ["party", "number", "date", "amount", "account"].flatMap((part) => {
    const fieldOf = (/** @type {Invoice} */ each) =>
      part === "account" ? each.payable && "iban" : each.roles[part];
    /** @param {InvoiceDetail} each */
    const text = (each) => {
      const name = fieldOf(each);
      if (!name) return "";
      return part === "amount" && each.payable
        ? amountOf(each)
        : wordingOf(each).text(each.fields[name], [name], each.fields);
    };
    const name = fieldOf(record);
    return name ? [[label([name]), text]] : [];
  });
}

/** @param {InvoiceDetail} record @param {InvoiceFlag[]} flags @param {AbortSignal} signal */
export function flagNotices(record, flags, signal) {
  const kinds = Map.groupBy(flags, (flag) => `${flag.code} ${flag.accepted}`);
  const notices = [...kinds.values()].map(async (alike) => {
    const [flag] = alike;
    const title = flag.accepted ? `${flagName(flag)}: overruled` : flagName(flag);
    const messages = h(
      "ul",
      alike.map(({ message, key }) =>
        h("li", forPeople(key ? message.replace(key, () => nameOf(key)) : message)),
      ),
    );
    const twin = flag.record_id && (await besideTwin(record, flag.record_id, signal));
    const accounts = flag.vendor_id && !flag.accepted && (await besideKnownAccounts(record, flag.vendor_id));
    const lines =
      flag.code === "paid_twice" && may("team:manage") && link("See the bank's line", "#/books/statements");
    return notice(flag.holds ? "warn" : "quiet", title, [messages, twin, accounts, lines]);
  });
  return Promise.all(notices);
}

/** @param {Invoice} record @param {string} id */
async function besideKnownAccounts(record, id) {
  const vendor = await ask("GET /vendors/{id}", { at: { id } }).catch(ifAbsent);
  const row = (/** @type {string} */ name, /** @type {unknown} */ value) =>
    h("tr", h("th", { scope: "row" }, name), h("td", value));
  const own = spacedIban(record.fields.iban);
  const others = (/** @type {string} */ name, /** @type {string[]} */ accounts = []) =>
    accounts.map(spacedIban).map((account) => account !== own && row(name, account));
  const known = [others("Confirmed", vendor?.accounts), others("Seen, not confirmed", vendor?.seen_accounts)];
  return [
    h("table.compared", h("tbody", row("On this invoice", h("mark", own)), known)),
    h("p", "Accepting the invoice does not confirm the account. An admin does that when paying."),
  ];
}

/** @param {InvoiceDetail} record @param {string} id @param {AbortSignal} signal */
async function besideTwin(record, id, signal) {
  const twin = await ask("GET /records/{id}", { at: { id } }).catch(ifAbsent);
  if (!twin) return null;
  const both = [record, twin];
  /** @param {string} name @param {unknown[]} values */
  const row = (name, values, differs = false) =>
    h(
      "tr",
      h("th", { scope: "row" }, name),
      values.map((value) => h("td", differs ? h("mark", value) : value)),
    );
  const rows = [
    ...compared(record).map(([name, of]) => row(name, both.map(of), of(record) !== of(twin))),
    row(
      "Received",
      both.map((each) => when(each.created_at)),
    ),
    row(
      "Status",
      both.map((each) => STATUSES[each.status][0]),
    ),
  ];
  const head = h(
    "tr",
    h("td"),
    h("th", { scope: "col" }, "This one"),
    h("th", { scope: "col" }, recordLink(twin, "The other one")),
  );
  const pages = () =>
    dialog(
      "Side by side",
      () =>
        h(
          "div.stack",
          h(
            "div.twins",
            both.map((each) => pagesOf(each, signal)),
          ),
        ),
      { wide: true },
    );
  return [
    h("table.compared", h("thead", head), h("tbody", rows)),
    button("Compare the pages", pages, { look: "small" }),
  ];
}

/** @param {Invoice} record @param {AbortSignal} signal */
const pagesOf = (record, signal) =>
  viewer({ id: record.document_id, key: record.key }, record.version_id, signal, {
    title: nameOf(record.key),
  }).node;
