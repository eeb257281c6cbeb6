import { get, may, patch, post, remove } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { say } from "../../lib/feedback.js";
import { languageName } from "../../lib/words.js";
import { badge, button, card, dotted, empty, iconButton, item, link } from "../../parts/basics.js";
import { documentLink } from "../../parts/files.js";
import { confirmDialog, field, formDialog, input } from "../../parts/forms.js";
import { pagedList } from "../../parts/pages.js";
import { languageChoice } from "../../parts/pickers.js";

const KEEP_TAGS = "Keep tags such as <x1/>: they stand for figures and formatting.";

export default async function memory({ query, signal }) {
  const id = query.get("document");
  const file = id && (await get(`/documents/${encodeURIComponent(id)}`));
  const editable = file ? file.permissions.includes("files:write") : may("workflows:write");
  const list = await pagedList({
    signal,
    path: "/memory",
    query: { document_id: id },
    draw: (entry) => row(entry, editable),
    empty: () =>
      empty(
        "file",
        "Nothing is remembered yet",
        "What a model translates is kept here, to be used again. Built-in forms come translated.",
      ),
  });
  const about = file
    ? ["The wording of ", documentLink(file), " alone. Run it again to apply a correction."]
    : "The wording of your forms. A correction wins in every later run. A document's own text is reached from that document.";
  const add = editable && button("Add wording", () => create(id), { symbol: "plus", look: "primary" });
  return card("Translation memory", add, h("p.about", about), list.node);
}

const row = (entry, editable) =>
  item(
    h("span", { lang: entry.locale }, entry.translation),
    dotted(languageName(entry.locale), entry.source),
    entry.corrected && badge("Corrected", "good", "check"),
    editable && iconButton(`Correct ${entry.source}`, "edit", () => correct(entry)),
    editable && iconButton(`Forget ${entry.source}`, "trash", () => askToForget(entry)),
  );

function correct(entry) {
  const translation = h("textarea", {
    rows: 3,
    required: true,
    lang: entry.locale,
    value: entry.translation,
  });
  const content = [
    h("p.inset", entry.source),
    field(`In ${languageName(entry.locale)}`, translation, KEEP_TAGS),
  ];
  formDialog("Correct a translation", content, "Save", async () => {
    await patch(`/memory/${entry.id}`, { translation: translation.value });
  });
}

function create(document_id) {
  const [source, translation] = [1, 2].map(() => input({ required: true }));
  const locale = languageChoice("");
  const content = [
    field("Original wording", source, [
      "As it stands in the form. ",
      link("Pick from a form's lines", "#/settings/wording"),
    ]),
    field("Language", locale),
    field("Translation", translation),
  ];
  formDialog("Add wording", content, "Add", async () => {
    const { warning } = await post("/memory", {
      document_id,
      source: source.value,
      locale: locale.value,
      translation: translation.value,
    });
    if (warning) say(warning, "bad");
  });
}

const askToForget = (entry) =>
  confirmDialog(
    "Forget this translation?",
    `“${entry.source}” is translated afresh next time.`,
    "Forget",
    async () => {
      await remove(`/memory/${entry.id}`);
    },
  );
