import { post, session } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { sentence } from "../lib/feedback.js";
import { notice } from "../parts/basics.js";
import { field, form, input, submitButton } from "../parts/forms.js";
import { brand } from "../parts/shell.js";

export default function signIn(reason) {
  const secret = input({ type: "password", required: true });

  // A token is exchanged for a session, so that the browser keeps nothing that lasts.
  async function submit() {
    const typed = secret.value.trim();
    if (/[^!-~]/.test(typed)) throw new Error("that is neither a sign-in link nor a token");
    const code = typed.match(/#code=(.+)$/)?.[1] ?? (await post("/sign-in-codes", {}, typed)).code;
    session.keep((await post("/sessions", { code })).token);
    location.reload();
  }

  const help = [
    "Open the link that an admin of your team made for you, or that ",
    h("code", "postroom console"),
    " prints.",
  ];
  const content = [
    brand(),
    h("h1", "Sign in"),
    reason && notice("warn", null, sentence(reason.replaceAll("`", ""))),
    h("p.muted", help),
    field("Or paste a link or a token", secret),
  ];
  return h("main.alone", h("div.card.sign-in", form(content, submit, submitButton("Sign in"))));
}
