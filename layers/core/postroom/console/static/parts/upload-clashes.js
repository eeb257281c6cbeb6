// @ts-check
// Before a file becomes a new version of a document that has its name, the person is asked.

import { h } from "../lib/dom.js";
import { ask } from "../lib/routes.js";
import { count, folderOf, nameOf, when } from "../lib/words.js";
import { dotted, item } from "./basics.js";
import { field, formDialog, select } from "./forms.js";
import { upload, uploadsUnderWay } from "./upload-tray.js";

const AT_ONCE = 8;
const MOST_LISTED = 5;
const CHOICES = [
  ["both", "Keep both"],
  ["replace", "Upload as a new version"],
];
const HINT =
  "A new version replaces a record only if it is the same document. Otherwise the earlier one is kept beside it, with “earlier” in its name.";

/** @typedef {{ file: File, key: string }} Chosen */
/** @typedef {Chosen & { holder?: Api<"Document"> }} Clash with no holder, another upload is about to take its name */

/** @param {string} key */
const documentAt = async (key) => (await ask("GET /documents", { query: { key } })).items.at(0);

/** @param {Chosen[]} chosen @param {string} [visibility] */
export async function uploadAsking(chosen, visibility) {
  // Both before and after asking, since an upload that arrives meanwhile may be in neither answer.
  const before = uploadsUnderWay();
  /** @type {(Api<"Document"> | undefined)[]} */
  const found = [];
  for (let at = 0; at < chosen.length; at += AT_ONCE)
    found.push(...(await Promise.all(chosen.slice(at, at + AT_ONCE).map(({ key }) => documentAt(key)))));
  const coming = new Set([...before, ...uploadsUnderWay()]);
  /** @type {Clash[]} */
  const taken = [];
  for (const [at, { file, key }] of chosen.entries()) {
    if (found[at] || coming.has(key)) taken.push({ file, key, holder: found[at] });
    else upload(file, key, visibility, true);
    coming.add(key);
  }
  // Once the dialog that asked where has closed.
  if (taken.length) setTimeout(() => askAbout(taken, visibility));
}

/** @param {Clash[]} taken @param {string} [visibility] */
function askAbout(taken, visibility) {
  const choice = select(CHOICES, "both");
  const row = (/** @type {Clash} */ { key, holder }) =>
    item(
      nameOf(key),
      holder
        ? dotted(
            holder.owner_name,
            when(holder.updated_at),
            !visibility && holder.visibility !== "team" && `a new version stays ${holder.visibility}`,
          )
        : "Being uploaded",
    );
  const content = [
    h("ul.list.boxed", taken.slice(0, MOST_LISTED).map(row)),
    field("What to do", choice, HINT),
  ];
  formDialog(`${count(taken.length, "name")} already taken`, content, "Upload", async () => {
    // After a failure, a second press goes on with the rest.
    for (; taken.length; taken.shift()) {
      const { file, key } = taken[0];
      const keepsBoth = choice.value === "both";
      upload(file, keepsBoth ? await freeKey(key) : key, visibility, keepsBoth);
    }
  });
}

/** @param {string} key */
async function freeKey(key) {
  const isComing = (/** @type {string} */ other) => uploadsUnderWay({ orFailed: true }).includes(other);
  for (let number = 2; ; number++) {
    const other = folderOf(key) + nameOf(key).replace(/(\.[^.]*)?$/, ` (${number})$1`);
    if (!isComing(other) && !(await documentAt(other)) && !isComing(other)) return other;
  }
}
