// Sending files to the bucket, a few at a time, with their progress in a tray that outlasts the screen.

import { get, patiently, pause, post, session } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { say } from "../lib/feedback.js";
import { sentence } from "../lib/messages.js";
import { changed } from "../lib/watch.js";
import { count, nameOf } from "../lib/words.js";
import { badge, button, iconButton, link } from "./basics.js";

const AT_ONCE = 3;
const MOST_BYTES = 100_000_000;
const ARRIVAL_SECONDS = 60;
const LINGER_SECONDS = 6;
const STORED = `postroom-uploads:${location.pathname}`;

const [summary, list] = [h("strong", { role: "status" }), h("ul.list")];
const dismiss = iconButton("Dismiss", "close", clear);
const tray = h("section.card.tray", { "aria-label": "Uploads" }, h("header", summary, dismiss), list);
const waiting = [];
// Those that have yet to arrive, and those that failed and may be tried again.
const unfinished = new Set();
let tally = { all: 0, done: 0, failed: 0 };
let sending = 0;
let arrivals = Promise.resolve();
let lingering;
let lastRefresh = 0;

/** `wasFree` says that no document had the name, so that nobody has agreed to a new version. */
export const upload = (file, key, visibility, wasFree) => enqueue(listed({ file, key, visibility, wasFree }));

/** The keys that this tab is about to fill. The API knows of none of them yet. */
export const uploadsUnderWay = ({ orFailed = false } = {}) =>
  [...unfinished].filter((job) => orFailed || !job.failed).map((job) => job.key);

function listed(given) {
  const [name, state] = [h("div.grow.name", nameOf(given.key)), h("div.row.end")];
  const job = { ...given, name, state, row: h("li.item", name, state) };
  unfinished.add(job);
  tally.all++;
  list.append(job.row);
  if (!tray.isConnected) document.getElementById("corner").append(tray);
  return job;
}

function enqueue(job) {
  fill(job.state, h("span.muted", "Waiting"));
  waiting.push(job);
  advance();
}

function advance() {
  // Two versions of one document go in turn, or the earlier could end up current.
  const isNext = (job) => unfinished.values().find((each) => each.key === job.key && !each.failed) === job;
  for (let at; sending < AT_ONCE && (at = waiting.findIndex(isNext)) >= 0; ) send(...waiting.splice(at, 1));
  const { all, done, failed } = tally;
  const over = done + failed === all;
  const outcome = `${count(done, "file")} uploaded${failed ? `, ${failed} failed` : ""}`;
  fill(summary, over ? outcome : `Uploading: ${done + failed} of ${all} done`);
  dismiss.hidden = !over;
  clearTimeout(lingering);
  if (done === all)
    lingering = setTimeout(() => tray.matches(":hover, :focus-within") || clear(), LINGER_SECONDS * 1000);
}

async function send(job) {
  const bar = h("progress", { "aria-label": `Progress of ${nameOf(job.key)}` });
  fill(job.state, bar);
  sending++;
  try {
    const { file, key, visibility } = job;
    if (!file.size) throw new Error("the file is empty");
    if (file.size > MOST_BYTES) throw new Error("the file is over 100 MB, which is more than Postroom reads");
    const ticket = await post("/uploads", { key, visibility, content_type: file.type || undefined });
    // Only S3's "slow down" is sure to have stored nothing.
    const { status } = await patiently([503], () => put(ticket, file, (share) => (bar.value = share)));
    if (status >= 300) throw new Error(`storage answered ${status}`);
    awaitArrival(job, ticket.id);
  } catch (error) {
    fail(job, error);
  }
  sending--;
  advance();
}

function awaitArrival(job, ticket) {
  const deadline = Date.now() + ARRIVAL_SECONDS * 1000;
  job.ticket = ticket;
  // One question at a time, however many files there are.
  arrivals = arrivals
    .then(() => arrival(job, deadline))
    .then(
      (id) => succeed(job, id),
      (error) => fail(job, error),
    );
}

// fetch cannot report an upload's progress.
const put = ({ url, headers }, file, onProgress) =>
  new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("PUT", url);
    for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
    request.upload.onprogress = (event) => event.total && onProgress(event.loaded / event.total);
    request.onerror = () => reject(new Error("the file could not be read, or the connection was lost"));
    request.onload = () => resolve(request);
    request.send(file);
  });

/** The document's id; null if the bytes are stored and it is slow to appear. */
async function arrival(job, deadline) {
  for (let seconds = 0.3; ; seconds = Math.min(seconds * 1.5, 3)) {
    // Uploading again would make a second version, so a question that fails is no failure of the upload.
    const { status, reason, document_id, runs } = await get(`/uploads/${job.ticket}`).catch(() => ({}));
    if (status === "refused") throw new Error(reason);
    // A run would set the other file apart as a document of its own.
    if (status === "stored" && job.wasFree && !runs.length) await tellOfOtherFile(job, document_id);
    if (status === "stored") return document_id;
    if (Date.now() > deadline) return null;
    await pause(seconds);
  }
}

/** Someone else may have found the name free at the same time. */
async function tellOfOtherFile({ key }, id) {
  const { items = [] } = await get(`/documents/${id}/versions`, { limit: 2 }).catch(() => ({}));
  const other = items.find(({ member_id }) => member_id !== session.me.id);
  const who = other?.member_name ?? "Someone else";
  if (other) say(`${who} has also uploaded ${nameOf(key)}. Both files are kept, as versions under its History`, "bad");
}

function succeed(job, id) {
  tally.done++;
  unfinished.delete(job);
  if (id) fill(job.name, link(nameOf(job.key), `#/documents/${id}`));
  fill(job.state, id ? badge("Uploaded", "good", "check") : badge("Sent, not listed yet", "quiet", "clock"));
  list.append(job.row);
  advance();
  if (dismiss.hidden && Date.now() - lastRefresh < 3000) return;
  lastRefresh = Date.now();
  changed();
}

function fail(job, error) {
  const retry = () => {
    tally.failed--;
    job.failed = false;
    fill(job.name, nameOf(job.key));
    enqueue(job);
  };
  tally.failed++;
  Object.assign(job, { failed: true, ticket: null });
  fill(job.name, nameOf(job.key), h("div.fault", sentence(error.message)));
  fill(job.state, job.file && button("Try again", retry, { look: "small" }));
  list.prepend(job.row);
  advance();
}

function clear() {
  tally = { all: 0, done: 0, failed: 0 };
  unfinished.clear();
  fill(list);
  tray.remove();
}

addEventListener("beforeunload", (event) => (sending || waiting.length) && event.preventDefault());

// What is sent and has yet to arrive is still waited for after a reload.
addEventListener("pagehide", () => {
  const sent = [...unfinished].filter((job) => job.ticket).map(({ key, ticket }) => ({ key, ticket }));
  sessionStorage.setItem(STORED, JSON.stringify({ member: session.me?.id, sent }));
});
const before = JSON.parse(sessionStorage.getItem(STORED));
sessionStorage.removeItem(STORED);
if (before?.sent.length && before.member === session.me?.id) {
  for (const { key, ticket } of before.sent) awaitArrival(listed({ key }), ticket);
  advance();
}
