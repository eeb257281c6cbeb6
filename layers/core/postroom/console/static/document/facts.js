// @ts-check
// All that the screen of a document shows. A look asks again only for what can have changed.

import { getAll } from "../lib/api.js";
import { ask } from "../lib/routes.js";

export const MOST_LISTED = 20;

/** @typedef {Awaited<ReturnType<ReturnType<typeof factsOf>>>} Facts */

/** Gives the function that looks. With no record in that lane, it takes the main one or else any. @param {string} id @param {string | null} [lane] */
export function factsOf(id, lane) {
  const [at, query] = [{ id }, { limit: MOST_LISTED }];
  const [ofVersion, ofRun, ofRecord, ofName] = [remembering(), remembering(), remembering(), remembering()];

  return async () => {
    // First, so that a run that is over has all its outputs listed.
    const file = await ask("GET /documents/{id}", { at });
    const [processing, listed, versions, [parts, run], grants] = await Promise.all([
      ask("GET /documents/{id}/processing", { at, query }),
      ask("GET /records", { query: { key: file.key } }),
      ofVersion(file.version_id, () => ask("GET /documents/{id}/versions", { at, query })),
      ofRun([file.version_id, file.latest_run, file.part_count], () =>
        Promise.all([
          ask("GET /documents/{id}/parts", { at }),
          file.latest_run && ask("GET /runs/{id}", { at: { id: file.latest_run.id } }),
        ]),
      ),
      /** @type {Promise<Api<"Grant">[]>} */ (
        file.visibility === "shared" ? getAll(`/documents/${id}/grants`) : Promise.resolve([])
      ),
    ]);
    // The parts of a file that was split stand for the record that it had.
    const lanes = listed.items
      .filter((each) => !(file.part_count && each.status === "dismissed"))
      .toSorted((one, other) => Number(other.lane === "main") - Number(one.lane === "main"));
    const chosen = lanes.find((each) => each.lane === lane) ?? lanes.at(0);
    const [record, events, approval] = chosen
      ? await ofRecord([chosen, file.latest_run], () => detailsOf(chosen))
      : [];
    const warnings = run?.warnings ?? [];
    const earlier = versions.items.length > 1 ? await ofName([file, versions], () => setApartFrom(file)) : [];
    return { file, processing, versions, parts, grants, warnings, lanes, record, events, approval, earlier };
  };
}

/** @param {Invoice} record */
const detailsOf = ({ id, status }) =>
  Promise.all([
    ask("GET /records/{id}", { at: { id } }),
    ask("GET /records/{id}/history", { at: { id }, query: { limit: MOST_LISTED } }),
    status === "awaiting_approval" ? ask("GET /records/{id}/approval", { at: { id } }) : undefined,
  ]);

/** The other documents that once had its name. @param {Api<"Document">} file */
async function setApartFrom({ key }) {
  const { items } = await ask("GET /documents", { query: { prefix: `${key}.earlier-`, limit: MOST_LISTED } });
  return items.filter(({ derived }) => !derived);
}

/** Loads again only once the state is another. */
function remembering() {
  /** @type {{ json: string, value: any } | undefined} */
  let kept;
  /** @template T @param {unknown} state @param {() => Promise<T>} load @returns {Promise<T>} */
  return async (state, load) => {
    const json = JSON.stringify(state);
    if (kept?.json !== json) kept = { json, value: await load() };
    return kept.value;
  };
}
