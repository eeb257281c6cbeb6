import { may, post, remove } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { say } from "../../lib/feedback.js";
import { languageName } from "../../lib/words.js";
import { button, card, empty, iconButton, item } from "../../parts/basics.js";
import { confirmDialog, field, formDialog, input } from "../../parts/forms.js";
import { pagedList } from "../../parts/pages.js";
import { languageChoice } from "../../parts/pickers.js";

export default async function glossary({ signal }) {
  const list = await pagedList({
    signal,
    path: "/glossary",
    draw: row,
    empty: () =>
      empty(
        "file",
        "No terms yet",
        "A term makes every translation use your word for a product or a department.",
      ),
  });
  const add = may("workflows:write") && button("Add term", create, { symbol: "plus", look: "primary" });
  return card("Glossary", add, list.node);
}

const row = (term) =>
  item(
    [term.source, h("span.muted", " → "), h("span", { lang: term.locale }, term.target)],
    term.locale ? languageName(term.locale) : "Every language",
    may("workflows:write") && iconButton(`Remove ${term.source}`, "trash", () => askToRemove(term)),
  );

function create() {
  const [source, target, locale] = [
    input({ required: true }),
    input({ required: true }),
    languageChoice("", "Every language"),
  ];
  const content = [
    field("Term", source),
    field("Translate it as", target, "Type the term again to keep it as it is."),
    field("Language", locale),
  ];
  formDialog("Add term", content, "Add", async () => {
    const { warning } = await post("/glossary", {
      source: source.value,
      target: target.value,
      locale: locale.value || null,
    });
    if (warning) say(warning, "bad");
  });
}

const askToRemove = (term) =>
  confirmDialog(`Remove ${term.source}?`, "Translations that exist stay as they are.", "Remove", async () => {
    await remove(`/glossary/${term.id}`);
  });
