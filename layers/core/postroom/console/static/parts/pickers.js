// @ts-check
// Choosing a folder, a template and languages by their names. Each picker gives `{node, control, read}`.

import { getAll, may } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { ask } from "../lib/routes.js";
import { labelOf, languageName } from "../lib/words.js";
import { button } from "./basics.js";
import { field, input, markFault, select, suggestions } from "./forms.js";
import { storeBeside } from "./stored-files.js";

const TEMPLATES = "templates/";
const TEMPLATE_ENDINGS = [".docx", ".dotx", ".html", ".htm", ".md", ".markdown", ".txt"];
const LANGUAGES =
  `af sq am ar hy az eu be bn bs bg ca zh-Hans zh-Hant hr cs da nl en en-GB en-US et fil fi fr fr-CA
  gl ka de de-CH el gu he hi hu is id ga it ja kn kk km ko lv lt lb mk ms ml mt mr mn ne nb fa pl pt pt-BR pa ro
  ru sr si sk sl es es-MX sw sv ta te th tr uk ur uz vi cy zu`.split(/\s+/);

/**
 * Offers the folders that exist, and takes a new one. `read` gives it with its last slash, or "" for the top.
 * @param {string} label @param {string} [value] @param {string | Node} [hint]
 */
export function folderPicker(label, value = "", hint = "Choose a folder, or type a new one.") {
  const control = input({ value, spellcheck: "false", autocapitalize: "none" });
  const [node, offered] = [field(label, control, hint), suggestions(control, [])];
  /** @type {Set<string>[]} */
  const [folders, opened] = [new Set(), new Set()];

  /** @param {string} prefix */
  async function offerUnder(prefix) {
    if (opened.has(prefix)) return;
    opened.add(prefix);
    // Typing works without the offers.
    const page = await ask("GET /browse", { query: { prefix } }).catch(() => null);
    for (const { type, key } of page?.items ?? []) if (type === "folder") folders.add(key);
    fill(
      offered,
      [...folders].toSorted().map((each) => h("option", { value: each })),
    );
  }

  const offer = () => ["", control.value.replace(/[^/]*$/, "")].forEach((each) => void offerUnder(each));
  control.addEventListener("focus", offer);
  control.addEventListener("input", () => {
    markFault(control);
    offer();
  });
  node.append(offered);
  // A prefix that was set by hand need not end in a slash.
  return { node, control, read: () => (control.value === value ? value : asFolder(control.value)) };
}

/** @param {string} typed */
const asFolder = (typed) =>
  typed
    .normalize()
    .split(/[/\\]/)
    .map((name) => name.trim() && `${name.trim()}/`)
    .join("");

/** A shipped form's name, or a template's file name. @param {string} template */
export const templateName = (template) =>
  /[./]/.test(template) ? template.replace(TEMPLATES, "") : labelOf(template);

/**
 * The shipped forms and the team's templates, or a new one from a file. `read` gives "" for none,
 * and `add` stores a file and chooses it.
 * @param {string} label @param {string} [value] @param {string | Node} [hint]
 */
export function templatePicker(label, value = "", hint = "") {
  const control = select([["", "None"], ...(value ? [[value, templateName(value)]] : [])], value);
  const chooser = h("input", { type: "file", hidden: true, accept: TEMPLATE_ENDINGS.join() });
  const upload = may("files:write") && button("Upload a template", () => chooser.click(), { look: "inline" });
  const node = field(label, control, [hint, " ", upload, chooser]);
  /** @param {Error} error */
  const report = (error) => markFault(control, error.message);

  /** @param {string} [chosen] */
  async function offer(chosen) {
    const groups = await templates();
    const current = chosen ?? control.value;
    const isListed = !current || groups.some(([, names]) => names.includes(current));
    fill(
      control,
      h("option", { value: "" }, "None"),
      !isListed && templateOption(current),
      groups.map(
        ([name, names]) => names.length > 0 && h("optgroup", { label: name }, names.map(templateOption)),
      ),
    );
    control.value = current;
  }

  /** @param {File} file */
  async function add(file) {
    if (!isTemplate(file.name)) throw new Error("A template is a Word (.docx), HTML or Markdown file.");
    control.setCustomValidity("The template is still being uploaded.");
    try {
      await offer((await storeBeside(file, TEMPLATES)).key);
    } finally {
      control.setCustomValidity("");
    }
    control.dispatchEvent(new Event("input", { bubbles: true }));
  }

  chooser.addEventListener("change", () => {
    const [file] = chooser.files;
    chooser.value = "";
    if (file) add(file).catch(report);
  });
  control.addEventListener("input", () => markFault(control));
  offer().catch(report);
  return { node, control, add, read: () => /** @type {string} */ (control.value) };
}

/** @param {string} name */
const isTemplate = (name) => TEMPLATE_ENDINGS.some((ending) => name.toLowerCase().endsWith(ending));

/** @param {string} value */
const templateOption = (value) => h("option", { value }, templateName(value));

/** @returns {Promise<[string, string[]][]>} */
async function templates() {
  /** @type {[Api<"Workflow">, Api<"Document">[], Api<"Trigger">[]]} */
  const [workflow, documents, triggers] = await Promise.all([
    ask("GET /workflows/{name}", { at: { name: "process-upload" } }),
    getAll("/documents", { prefix: TEMPLATES }),
    getAll("/triggers"),
  ]);
  const own = documents.filter(({ derived, key }) => !derived && isTemplate(key));
  const inUse = triggers.map(({ input }) => String(input.template ?? "")).filter(isTemplate);
  return [
    ["Your team's templates", [...new Set([...own.map(({ key }) => key), ...inUse])]],
    ["Built-in forms", Object(workflow.parameters).properties.template.examples],
  ];
}

/** Each one's code and name, by name. @param {string[]} more codes that were set by hand */
const languages = (more) =>
  [...new Set([...LANGUAGES, ...more])]
    .map((code) => [code, languageName(code) ?? code])
    .toSorted((a, b) => a[1].localeCompare(b[1], "en"));

/** One language. It is required, unless `none` words the empty choice. @param {string} value @param {string} [none] */
export function languageChoice(value, none) {
  const control = select([["", none ?? "Choose…"], ...languages(value ? [value] : [])], value);
  control.required = !none;
  return control;
}

/**
 * `read` gives the languages' codes, in the order in which they were chosen.
 * @param {string} label @param {string[]} [value] @param {string | Node} [hint]
 */
export function languagesPicker(label, value = [], hint = "") {
  const chosen = new Set([value ?? []].flat());
  const control = select([["", "Add a language…"], ...languages([...chosen])], "");
  const [chips, node] = [h("div.row.chosen"), field(label, control, hint)];
  let isBrowsing = false;

  /** @param {string} code */
  function drop(code) {
    chosen.delete(code);
    control.focus();
    show();
    control.dispatchEvent(new Event("input", { bubbles: true }));
  }

  /** @param {string} code */
  const chip = (code) =>
    button([languageName(code), icon("close")], () => drop(code), {
      look: "chip",
      "aria-label": `Remove ${languageName(code)}`,
    });
  const show = () => fill(chips, [...chosen].map(chip));

  function take() {
    if (control.value) chosen.add(control.value);
    control.value = "";
    show();
  }

  // Keys walk through a closed list one change at a time, so then it takes Enter, or moving on, to choose.
  control.addEventListener("keydown", (/** @type {KeyboardEvent} */ event) => {
    isBrowsing = event.key !== "Enter";
    if (isBrowsing || !control.value) return;
    event.preventDefault();
    take();
  });
  control.addEventListener("pointerdown", () => (isBrowsing = false));
  control.addEventListener("change", () => isBrowsing || take());
  control.addEventListener("blur", () => control.value && take());
  control.after(chips);
  show();
  return { node, control, read: () => [...new Set([...chosen, control.value])].filter(Boolean) };
}
