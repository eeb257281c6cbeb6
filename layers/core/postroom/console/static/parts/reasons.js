// @ts-check
// Why a record is left out of a payment or a hand-over, with its flags called as they are on screen.

import { labelOf } from "../lib/words.js";
import { FLAGS } from "./records.js";

/** @param {string} reason */
export const withFlagNames = (reason) =>
  reason.replace(/(?<=needs review \()[^)]+/g, (codes) =>
    codes
      .split(", ")
      .map((code) => FLAGS.get(code) ?? labelOf(code))
      .join(", "),
  );
