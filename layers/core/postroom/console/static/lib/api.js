// The HTTP API, and who is signed in to it.

import { lasting } from "./feedback.js";
import { parse } from "./json.js";

// Local stacks share an origin, and differ in their path.
const STORED = `postroom-session:${location.pathname}`;
const PAUSES = [0.5, 1, 2, 4, 8];
// The gateway's throttle answers 429, and has done nothing. The function's arrives as a 5xx, like a fault.
const PASSING = [429, 500, 502, 503, 504];
const JOB_PAUSE = 2;
const HARMLESS_TWICE = /^\/(uploads|explain|payments\/preview|sessions|sign-in-codes)$|^\/statements|\/(cancel|backfill|paid|coding)$/;

class ApiError extends Error {
  constructor(status, message, code) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

export const session = {
  me: null,
  token: () => localStorage.getItem(STORED),
  keep: (token) => localStorage.setItem(STORED, token),
  forget: () => localStorage.removeItem(STORED),
};

export const may = (permission) => session.me.permissions.includes(permission);

export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

/** Sends again, after ever longer pauses, while the answer's status is one of these. */
export async function patiently(statuses, send) {
  for (const seconds of PAUSES) {
    const response = await send();
    if (!statuses.includes(response.status)) return response;
    await pause(seconds * (1 + Math.random()));
  }
  return send();
}

/** A request that goes on as a job is followed to its end, with its progress on the screen. */
export async function request(method, path, options) {
  let response = await requestOnce(method, path, options);
  if (response.status !== 202 || !(await json(response.clone()))?.job) return response;
  const note = lasting();
  try {
    while (response.status === 202) {
      const { job, records } = await response.json();
      note.textContent = `Working: ${records.toLocaleString("en")} records so far…`;
      await pause(JOB_PAUSE);
      response = await requestOnce("GET", path, { token: options?.token, query: { job } });
    }
    return response;
  } finally {
    note.remove();
  }
}

async function requestOnce(method, path, { query = {}, body, token = session.token() } = {}) {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  const repeatable = method !== "POST" || body?.idempotency_key || HARMLESS_TWICE.test(path);
  const response = await patiently(repeatable ? PASSING : [429], () =>
    reach(`api${path}${search.size ? `?${search}` : ""}`, {
      method,
      headers: {
        "Content-Type": "application/json",
        Prefer: "respond-async",
        ...(token && { Authorization: `Bearer ${token}` }),
      },
      body: body && JSON.stringify(body),
    }),
  );
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({}));
  const error = new ApiError(response.status, refusal.message ?? `the server answered ${response.status}`, refusal.code);
  if (response.status === 401 && session.me) dispatchEvent(new Event("session-ended"));
  throw error;
}

async function reach(url, options) {
  try {
    return await fetch(url, options);
  } catch {
    throw new ApiError(0, "Postroom cannot be reached. Check your connection.");
  }
}

async function json(response) {
  const text = await (await response).text();
  return text ? parse(text) : null;
}

export const get = (path, query) => json(request("GET", path, { query }));
export const post = (path, body = {}, token) => json(request("POST", path, { body, token }));
export const patch = (path, body) => json(request("PATCH", path, { body }));
export const remove = (path) => json(request("DELETE", path));

/** Every item of a list that is known to be short. */
export async function getAll(path, query) {
  const items = [];
  let cursor;
  do {
    const page = await get(path, { ...query, limit: 1000, cursor });
    items.push(...page.items);
    cursor = page.next;
  } while (cursor);
  return items;
}

/** For `.catch`: what is missing or not ours to see becomes null. */
export function ifAbsent(error) {
  if (error.status === 404 || error.status === 403) return null;
  throw error;
}

export const downloadUrl = async (id, version) =>
  (await get(`/documents/${id}/content`, { version, redirect: "false" })).url;

/** Sent with a request that starts a run, so that a second click starts no second run. */
export const idempotencyKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
