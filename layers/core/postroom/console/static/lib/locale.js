// @ts-check
// Amounts and days as the person's browser writes them. Digits go in as text, so no float rounds them.

import { isNumber, spell } from "./json.js";

const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });
const LONG_DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "long", timeZone: "UTC" });

/** @param {unknown} amount @param {unknown} [currency] */
export function money(amount, currency) {
  const known = typeof currency === "string" && /^[A-Z]{3}$/.test(currency);
  return figure(amount, known ? { style: "currency", currency } : { minimumFractionDigits: 2 });
}

/** @param {unknown} rate 19 for 19% */
export const percent = (rate) => figure(rate, { style: "unit", unit: "percent" });

/** @param {unknown} number @param {Intl.NumberFormatOptions} [style] */
export function figure(number, style = { useGrouping: "min2" }) {
  const digits = spell(number ?? "");
  if (!/^-?\d+(\.\d+)?$/.test(digits)) return digits;
  const format = new Intl.NumberFormat(undefined, { ...style, maximumFractionDigits: 20 });
  return format.format(/** @type {`${number}`} */ (digits));
}

/** The exact sum, as digits. @param {unknown[]} amounts */
export function sumOf(amounts) {
  const parts = amounts.filter(isNumber).map((amount) => spell(amount).split("."));
  const places = Math.max(1, ...parts.map(([, fraction = ""]) => fraction.length));
  const total = parts.reduce((sum, [whole, part = ""]) => sum + BigInt(whole + part.padEnd(places, "0")), 0n);
  const digits = String(total < 0n ? -total : total).padStart(places + 1, "0");
  return `${total < 0n ? "-" : ""}${digits.slice(0, -places)}.${digits.slice(-places)}`;
}

/** What is no ISO date stays as it is. @param {unknown} iso */
export function day(iso, long = false) {
  const text = spell(iso ?? "");
  const date = new Date(text);
  return /^\d{4}-\d\d-\d\d$/.test(text) && date.toJSON() ? (long ? LONG_DAY : DAY).format(date) : text;
}

/** @param {string} yearMonth such as 2026-03 @param {Intl.DateTimeFormatOptions} [style] */
export const month = (yearMonth, style = { month: "long", year: "numeric" }) =>
  new Date(`${yearMonth}-01`).toLocaleDateString(undefined, { ...style, timeZone: "UTC" });

export const today = () => new Date().toLocaleDateString("sv");

/** In groups of four, between which a line may break. @param {unknown} iban */
export const spacedIban = (iban) => spell(iban ?? "").replace(/(\w{4})(?=\w)/g, "$1 ");
