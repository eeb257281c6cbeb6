import { post, session } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { sentence } from "../lib/messages.js";
import { loading, notice } from "../parts/basics.js";
import { linkOffer, staySignedIn } from "../parts/account-link.js";
import { field, form, input, submitButton } from "../parts/forms.js";
import { comeBack, isComingBack, providerButton, providerName } from "../parts/provider.js";
import { brand } from "../parts/shell.js";

export default function signIn(reason, link) {
  const main = h("main.alone", loading());
  const show = (content) => fill(main, h("div.card.sign-in", content));
  // Links work whatever is wrong with the provider.
  const ask = async (why) => show(signInForm(why, await providerName().catch(() => null)));
  if (link) linkOffer(link).then(show, (error) => ask(error.message));
  else if (!isComingBack()) ask(reason);
  else
    comeBack(show).then(
      () => location.reload(),
      (error) => ask(error.message),
    );
  return main;
}

function signInForm(reason, provider) {
  const secret = input({ type: "password", required: true });

  // A token is exchanged for a session, so that the browser keeps nothing that lasts.
  async function submit() {
    const typed = secret.value.trim();
    if (/[^!-~]/.test(typed)) throw new Error("that is neither a sign-in link nor a token");
    if (typed.includes("#link=")) return location.replace(typed.slice(typed.indexOf("#")));
    const code = typed.match(/#code=(.+)$/)?.[1] ?? (await post("/sign-in-codes", {}, typed)).code;
    session.keep((await post("/sessions", { code })).token);
    location.reload();
  }

  const help = `${provider ? "Or open" : "Open"} a sign-in link. An admin of your team makes one under Settings, and whoever runs Postroom can too.`;
  const content = [
    brand(),
    h("h1", "Sign in"),
    reason && notice("warn", null, sentence(reason)),
    provider && providerButton(provider),
    h("p.muted", help),
    field("Or paste a link or a token", secret),
    staySignedIn(),
  ];
  return form(content, submit, submitButton("Sign in", provider ? "plain" : "primary"));
}
