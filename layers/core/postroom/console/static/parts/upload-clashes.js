// @ts-check
// Before a file becomes a new version of a document that has its name, the person is asked.

import { h } from "../lib/dom.js";
import { ask } from "../lib/routes.js";
import { count, folderOf, nameOf, when } from "../lib/words.js";
import { dotted, item } from "./basics.js";
import { field, formDialog, select } from "./forms.js";
import { upload } from "./upload-tray.js";

const AT_ONCE = 8;
const MOST_LISTED = 5;
const CHOICES = [
  ["both", "Keep both"],
  ["replace", "Upload as a new version"],
];
const HINT =
  "A new version replaces a record only if it is the same invoice. Otherwise the earlier one is kept beside it, as NAME.earlier-DATE-xxxxxx.ext.";

/** @typedef {{ file: File, key: string }} Chosen */

/** @param {string} key */
const documentAt = async (key) => (await ask("GET /documents", { query: { key } })).items.at(0);

/** @param {Chosen[]} chosen @param {string} [visibility] */
export async function uploadAsking(chosen, visibility) {
  /** @type {(Api<"Document"> | undefined)[]} */
  const found = [];
  for (let at = 0; at < chosen.length; at += AT_ONCE)
    found.push(...(await Promise.all(chosen.slice(at, at + AT_ONCE).map(({ key }) => documentAt(key)))));
  for (const { file, key } of chosen.filter((_, at) => !found[at])) upload(file, key, visibility);
  const taken = chosen.flatMap((each, at) => (found[at] ? [{ ...each, holder: found[at] }] : []));
  // Once the dialog that asked where has closed.
  if (taken.length) setTimeout(() => askAbout(taken, visibility));
}

/** @param {(Chosen & { holder: Api<"Document"> })[]} taken @param {string} [visibility] */
function askAbout(taken, visibility) {
  const choice = select(CHOICES, "both");
  const row = (/** @type {typeof taken[0]} */ { holder }) =>
    item(
      nameOf(holder.key),
      dotted(
        holder.owner_name,
        when(holder.updated_at),
        !visibility && holder.visibility !== "team" && `a new version stays ${holder.visibility}`,
      ),
    );
  const content = [
    h("ul.list.boxed", taken.slice(0, MOST_LISTED).map(row)),
    field("What to do", choice, HINT),
  ];
  formDialog(`${count(taken.length, "name")} already taken`, content, "Upload", async () => {
    for (const { file, key } of taken)
      upload(file, choice.value === "both" ? await freeKey(key) : key, visibility);
  });
}

/** @param {string} key */
async function freeKey(key) {
  for (let number = 2; ; number++) {
    const other = folderOf(key) + nameOf(key).replace(/(\.[^.]*)?$/, ` (${number})$1`);
    if (!(await documentAt(other))) return other;
  }
}
