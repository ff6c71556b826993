// Money and chips.

import { el } from "/static/common/dom.js";
import { money } from "/static/common/money.js";

const STEPS = [1, 5, 25, 100, 500];
const MOST_IN_A_STACK = 6;
const USUAL_DECIMALS = 2; // for a table of the first release, which does not say

/** @typedef {{ decimals?: number, currency?: string } | undefined} Unit */

/**
 * @param {number} minor
 * @param {Unit} unit
 */
export function amount(minor, unit, { signed = false, brief = false } = {}) {
  const sign = minor < 0 ? "−" : signed ? "+" : "";
  const currency = unit?.currency?.replace(/\p{L}$/u, "$&\u00a0") ?? "";
  return sign + currency + money(Math.abs(minor), unit?.decimals ?? USUAL_DECIMALS, { brief });
}

/**
 * Short enough for a chip.
 * @param {number} minor
 * @param {Unit} unit
 */
export const short = (minor, unit) =>
  (minor / 10 ** (unit?.decimals ?? USUAL_DECIMALS)).toLocaleString(document.documentElement.lang, {
    notation: "compact",
    maximumSignificantDigits: 15,
  });

/**
 * The smallest chip is the table's smallest stake.
 * @param {State} state
 */
export function denominations({ limits }) {
  const least = Math.min(...Object.values(limits).map(([low]) => low));
  return Number.isFinite(least) ? STEPS.map((step) => step * least) : [];
}

/**
 * @param {"button" | "span"} tag
 * @param {number} rank
 * @param {string} text
 */
export function drawChip(tag, rank, text) {
  const chip = el(`${tag}.chip.rank-${rank}`, el("span", text));
  chip.style.setProperty("--letters", String(text.length));
  return chip;
}

/**
 * @param {number} minor
 * @param {State} state
 */
export function drawStack(minor, state) {
  const ranks = [];
  let left = minor;
  for (const [rank, value] of [...denominations(state).entries()].reverse()) {
    for (; left >= value && ranks.length < MOST_IN_A_STACK; left -= value) ranks.push(rank);
  }
  return (ranks.length ? ranks : [0]).map((rank, height) => {
    const chip = drawChip("span", rank, short(minor, state));
    chip.style.setProperty("--height", String(height));
    return chip;
  });
}
