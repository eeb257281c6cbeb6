// @ts-check
// Why a team can pay nothing at all, and what to do about it.

import { h } from "../lib/dom.js";
import { ask } from "../lib/routes.js";
import { when } from "../lib/words.js";
import { button, linkButton, notice } from "./basics.js";
import { formDialog } from "./forms.js";

/** @param {Api<"Policy">} policy */
export function hindranceNotice({ restored_from, company }) {
  if (restored_from)
    return notice(
      "warn",
      "Payments are stopped after a restore",
      `Postroom was restored from a backup of ${when(restored_from)}, and knows of no later payment. Compare with your bank's statements, and dismiss each invoice that was paid since.`,
      button("I have compared with the bank", askToResume),
    );
  if (company.name && company.iban) return null;
  return notice(
    "warn",
    "The account to pay from is not set",
    "A payment file needs your company's name and IBAN.",
    linkButton("Open the policy", "#/settings/policy"),
  );
}

function askToResume() {
  const text = h("p", "An invoice that was paid since the backup, and is not dismissed, will be paid again.");
  formDialog("Resume payments?", text, "Resume payments", async () => {
    await ask("POST /payments/resume");
    return "Payments can be made again";
  });
}
