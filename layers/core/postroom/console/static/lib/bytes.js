// @ts-check
// Files on their way to the API, and from it.

import { h } from "./dom.js";

/** @param {Blob} blob */
export const base64Of = async (blob) =>
  btoa(Array.from(await blob.bytes(), (byte) => String.fromCharCode(byte)).join(""));

/** For a route's `redirect`, as text: a query leaves out what is false. */
export const NO_REDIRECT = /** @type {never} */ ("false");

/** Downloads an answer that is a file. A large one comes as its address. @param {Response} response @param {string} name */
export async function save(response, name) {
  if (response.headers.get("Content-Type") === "application/json")
    return void h("a", { href: (await response.json()).url }).click();
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
