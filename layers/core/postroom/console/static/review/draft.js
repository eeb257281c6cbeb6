// @ts-check
// A correction that is not yet saved. It outlasts a reload, and takes in what a colleague saves meanwhile.

import { session } from "../lib/api.js";
import { own, parse } from "../lib/json.js";
import { ask, statusOf } from "../lib/routes.js";
import { changedNames, copyOf, same } from "../lib/typing.js";
import { changed } from "../lib/watch.js";

export class Draft {
  /** @param {InvoiceDetail} record */
  constructor(record) {
    this.record = record;
    // By its ref, so that it follows a record whose name another file takes.
    this.storedAs = `postroom-draft:${Object(session.me).id}:${record.ref}`;
    const stored = sessionStorage.getItem(this.storedAs);
    const kept = stored ? parse(stored) : {};
    /** What the typing began from. @type {Fields} */
    this.base = kept.base ?? record.fields;
    /** @type {Fields} */
    this.work = kept.work ?? copyOf(record.fields);
    /** Whether a save was sent, and no answer came. */
    this.unanswered = Boolean(kept.unanswered);
    /** What someone else has changed since. @type {{ field: string, from: unknown, to: unknown }[]} */
    this.theirs = [];
    /** The names among those to which this draft gives another value. @type {string[]} */
    this.clashes = [];
    this.rebase(record);
  }

  /** What has been typed. */
  get changes() {
    const { base, work } = this;
    return changedNames(base, work).map((field) => ({ field, from: own(base, field), to: own(work, field) }));
  }

  keep() {
    const { base, work, unanswered } = this;
    if (this.changes.length)
      sessionStorage.setItem(this.storedAs, JSON.stringify({ base, work, unanswered }));
    else sessionStorage.removeItem(this.storedAs);
  }

  discard() {
    Object.assign(this, { work: copyOf(this.base), unanswered: false, theirs: [], clashes: [] });
    sessionStorage.removeItem(this.storedAs);
  }

  /** @param {InvoiceDetail} record */
  rebase(record) {
    const { base, work } = this;
    const ownSave = this.unanswered && record.corrected_by === Object(session.me).id;
    const names = ownSave ? [] : changedNames(base, record.fields);
    const mine = changedNames(base, work);
    this.theirs = names.map((field) => ({ field, from: own(base, field), to: record.fields[field] }));
    this.clashes = names.filter((name) => mine.includes(name) && !same(work[name], record.fields[name]));
    for (const name of names) if (!mine.includes(name)) work[name] = copyOf(record.fields[name] ?? null);
    Object.assign(this, { record, base: record.fields, unanswered: false });
    this.keep();
  }

  /** False if someone else came first: their changes are then in the draft, to be looked at. @param {Fields} fields @returns {Promise<boolean>} */
  async save(fields) {
    const { id, ref, revision, version_id } = this.record;
    const changes = Object.fromEntries(
      changedNames(this.base, fields).map((name) => [name, own(fields, name) ?? null]),
    );
    const lostBefore = this.unanswered;
    this.unanswered = true;
    this.keep();
    try {
      const saved = await ask("PATCH /records/{id}", { at: { id }, body: { revision, fields: changes } });
      this.record = { ...this.record, ...saved };
    } catch (error) {
      if (statusOf(error) >= 400 && statusOf(error) < 500) this.unanswered = lostBefore;
      if (statusOf(error) !== 409) throw error;
      const now = await ask("GET /records/{id}", { at: { id } });
      if (now.revision === revision) throw error;
      if (now.version_id !== version_id) {
        changed();
        const next = now.ref === ref ? "Reload to see both" : "Open the earlier document, named above";
        throw new Error(`Not saved, since the file has been replaced. What you typed is kept. ${next}`, {
          cause: error,
        });
      }
      const wasOurs = lostBefore && now.corrected_by === Object(session.me).id;
      this.rebase(now);
      return wasOurs && this.save(fields);
    }
    this.base = this.record.fields;
    this.discard();
    return true;
  }
}
