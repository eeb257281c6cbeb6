// The HTTP API, and who is signed in to it.

import { parse } from "./json.js";

// Local stacks share an origin, and differ in their path.
const STORED = `postroom-session:${location.pathname}`;
const BUSY = [429, 502, 503, 504];

export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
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

export async function request(method, path, { query = {}, body, token = session.token(), tries = 1 } = {}) {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  const response = await reach(`api${path}${search.size ? `?${search}` : ""}`, {
    method,
    headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
    body: body && JSON.stringify(body),
  });
  if (response.ok) return response;
  if (BUSY.includes(response.status) && method === "GET" && tries < 3) {
    await pause(tries);
    return request(method, path, { query, token, tries: tries + 1 });
  }
  const refusal = await response.json().catch(() => ({}));
  const error = new ApiError(response.status, refusal.message ?? `the server answered ${response.status}`);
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
export const remove = (path, query) => json(request("DELETE", path, { query }));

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

export async function readJson(file) {
  const response = await reach(await downloadUrl(file.id, file.version_id));
  if (!response.ok) throw new ApiError(response.status, `${file.key} could not be downloaded`);
  return json(response);
}

/** Sent with a request that starts a run, so that a second click starts no second run. */
export const idempotencyKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
