// Money and chips. Amounts are whole minor units, shown with two decimals.

import { el } from "/static/common/dom.js";

const STEPS = [1, 5, 25, 100, 500];
const MOST_IN_A_STACK = 6;

export const sum = (amounts) => Object.values(amounts ?? {}).reduce((a, b) => a + b, 0);
export const money = (amount) => (amount / 100).toLocaleString("en", { minimumFractionDigits: 2 });
export const brief = (amount) =>
  (amount / 100).toLocaleString("en", { notation: "compact", maximumSignificantDigits: 4 });

// The smallest chip is the table's smallest stake.
export function denominations(limits) {
  const least = Math.min(...Object.values(limits).map(([low]) => low));
  return Number.isFinite(least) ? STEPS.map((step) => step * least) : [];
}

export function drawChip(tag, rank, amount) {
  return el(`${tag}.chip.rank-${rank}`, el("span", brief(amount)));
}

export function drawStack(amount, values) {
  const ranks = [];
  let left = amount;
  for (let rank = values.length - 1; rank >= 0; rank -= 1) {
    for (; left >= values[rank] && ranks.length < MOST_IN_A_STACK; left -= values[rank])
      ranks.push(rank);
  }
  return (ranks.length ? ranks : [0]).map((rank, height) => {
    const chip = drawChip("span", rank, amount);
    chip.style.setProperty("--height", height);
    return chip;
  });
}
