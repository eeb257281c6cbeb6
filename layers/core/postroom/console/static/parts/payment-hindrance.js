// @ts-check
// Why a team can pay nothing at all, and what to do about it.

import { may } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { ask } from "../lib/routes.js";
import { when } from "../lib/words.js";
import { button, link, linkButton, notice } from "./basics.js";
import { formDialog } from "./forms.js";

/** @param {Api<"Policy">} policy */
export function hindranceNotice({ restored_from, company }) {
  if (restored_from)
    return notice(
      "warn",
      "Payments are stopped after a restore",
      [
        `Postroom was restored from a backup of ${when(restored_from)}, and knows of no later payment. `,
        may("team:manage") && [
          link("Import the bank's statements", "#/books/statements"),
          " since then, or mark each invoice that was paid since as paid.",
        ],
      ],
      may("team:manage") && button("I have compared with the bank", askToResume),
    );
  if (company.name && company.iban) return null;
  return notice(
    "warn",
    "The account to pay from is not set",
    [
      "A payment file needs your company's name and IBAN.",
      !may("team:manage") && " An admin can enter them.",
    ],
    may("team:manage") && linkButton("Enter them", "#/settings/policy"),
  );
}

function askToResume() {
  const text = h(
    "p",
    "An invoice that is not marked as paid will be paid again, even if it was paid since the backup or is in a file that waits at the bank.",
  );
  formDialog("Resume payments?", text, "Resume payments", async () => {
    await ask("POST /payments/resume");
    return "Payments can be made again";
  });
}
