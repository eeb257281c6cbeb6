// @ts-check
// Signing in through the company's provider: the way there, and the way back.

import { get, post, session } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { button } from "./basics.js";
import { brand } from "./shell.js";

/** @typedef {{ team: string, code: string }} TeamCode */

const HOME = `${location.origin}${location.pathname}`;
// Kept for this tab alone, so the provider's answer is of no use in any other.
const STORED = `postroom-sign-in:${location.pathname}`;

/** @returns {Promise<string | null>} null if the stack has none */
export const providerName = async () => (await get("/sign-in")).provider;

/**
 * @param {string} name
 * @param {string} [link] an account link's code
 */
export const providerButton = (name, link) =>
  button(`Sign in with ${name}`, () => leave(link), { look: "primary" });

export const isComingBack = () => new URLSearchParams(location.search).has("state");

/** @param {string} [link] */
async function leave(link) {
  const { url, verifier } = await post("/sign-in/start", { redirect_uri: HOME });
  sessionStorage.setItem(STORED, JSON.stringify({ verifier, link, wanted: location.hash }));
  location.assign(url);
}

/**
 * Takes the provider's answer from the address, and keeps the session that it gives.
 * @param {(screen: HTMLElement) => void} show for asking someone who is in several teams
 */
export async function comeBack(show) {
  const answer = new URLSearchParams(location.search);
  const begun = JSON.parse(sessionStorage.getItem(STORED) ?? "null");
  sessionStorage.removeItem(STORED);
  history.replaceState(null, "", `${location.pathname}${begun?.wanted ?? ""}`);
  if (!begun) throw new Error("this sign-in was begun in another tab or browser; try again");
  if (!answer.has("code")) {
    const cause = answer.get("error_description") ?? answer.get("error");
    throw new Error(`your provider did not sign you in (${cause})`);
  }
  const { teams } = await post("/sign-in/finish", {
    redirect_uri: HOME,
    code: answer.get("code"),
    state: answer.get("state"),
    verifier: begun.verifier,
    link: begun.link,
  });
  const { code } = teams.length > 1 ? await chooseTeam(teams, show) : teams[0];
  session.keep((await post("/sessions", { code })).token);
}

/**
 * @param {TeamCode[]} teams
 * @param {(screen: HTMLElement) => void} show
 * @returns {Promise<TeamCode>}
 */
function chooseTeam(teams, show) {
  return new Promise((resolve) => {
    const choices = teams.map((each) => button(each.team, () => resolve(each)));
    show(h("form", h("div.stack", brand(), h("h1", "Choose a team"), choices)));
  });
}
