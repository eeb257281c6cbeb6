// @ts-check
// Storing a file that a form needs before it can go on, such as a template or a sample.

import { patiently, pause } from "../lib/api.js";
import { ask } from "../lib/routes.js";

const MOST_BYTES = 100_000_000;
const ARRIVAL_SECONDS = 60;

/** Gives the new document. It never replaces one: a name that is taken gets a number. @param {File} file @param {string} folder */
export async function storeBeside(file, folder) {
  if (!file.size) throw new Error("The file is empty.");
  if (file.size > MOST_BYTES) throw new Error("The file is over 100 MB, which is more than Postroom reads.");
  const key = await freeKey(folder, file.name.normalize());
  const { id, url, headers } = await ask("POST /uploads", { body: { key, content_type: file.type || null } });
  const sent = await patiently([503], () => fetch(url, { method: "PUT", headers, body: file }));
  if (!sent.ok) throw new Error("The file could not be stored. Try again.");
  for (const deadline = Date.now() + ARRIVAL_SECONDS * 1000; Date.now() < deadline;) {
    await pause(0.3);
    const { reason, document_id } = await ask("GET /uploads/{id}", { at: { id } });
    if (reason) throw new Error(reason);
    if (document_id) return ask("GET /documents/{id}", { at: { id: document_id } });
  }
  throw new Error("The file was sent, but is not listed yet. Look for it in a minute.");
}

/** @param {string} folder @param {string} name */
async function freeKey(folder, name) {
  for (let number = 1; ; number++) {
    const key = folder + (number > 1 ? name.replace(/(\.[^.]*)?$/, ` (${number})$1`) : name);
    if (!(await ask("GET /documents", { query: { key } })).items.length) return key;
  }
}
