// A card in two touches: its rank, then its suit.

import { drawSuit, RANKS, rankName, SUITS } from "/static/common/cards.js";
import { el } from "/static/common/dom.js";
import { button } from "./buttons.js";

/** @type {Record<string, string>} */
const SUIT_KEYS = { S: "/", H: "*", D: "-", C: "+" };
/** @type {Record<string, string>} */
const COURT_KEYS = { A: "1", J: "11", Q: "12", K: "13" };
/** @type {Record<string, string>} */
const RANK_OF = { 0: "T", ...Object.fromEntries(RANKS.map((rank, at) => [at + 1, rank])) };

/**
 * @param {(card: string) => void} onCard
 * @param {HTMLElement[]} more Buttons to go after the ranks.
 */
export function picker(onCard, more = []) {
  let digits = "";
  let rank = "";
  const ranks = RANKS.map((name) => {
    const keys = name in COURT_KEYS ? [COURT_KEYS[name]] : [];
    return button({
      name: `rank-${name}`,
      label: rankName(name),
      keys,
      types: true,
      run: () => setRank(name),
    });
  });
  const suits = SUITS.map((suit) =>
    button({
      name: `suit-${suit}`,
      label: drawSuit(suit),
      keys: [SUIT_KEYS[suit]],
      run: () => finish(suit),
    }),
  );

  /** @param {string} chosen */
  function setRank(chosen, typed = "") {
    [rank, digits] = [chosen, typed];
    for (const [at, node] of ranks.entries()) node.ariaPressed = String(RANKS[at] === rank);
    for (const node of suits) node.disabled = !rank;
  }

  /** @param {string} suit */
  function finish(suit) {
    if (!rank) return;
    const card = rank + suit;
    setRank("");
    onCard(card);
  }

  /** @param {string} key */
  function onKey(key) {
    const suit = SUITS.find((name) => SUIT_KEYS[name] === key);
    if (suit) finish(suit);
    else if (key === "Backspace") setRank("");
    else if (/^\d$/.test(key)) {
      const typed = digits + key in RANK_OF ? digits + key : key;
      setRank(RANK_OF[typed], typed);
    }
  }

  setRank("");
  return {
    node: el("div.picker", el("div.ranks", ...ranks, ...more), el("div.suits", ...suits)),
    onKey,
    clear: () => setRank(""),
  };
}
