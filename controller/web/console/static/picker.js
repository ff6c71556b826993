// A card in two touches: its rank, then its suit.

import { drawSuit, RANKS, rankName, SUITS } from "/static/common/cards.js";
import { el } from "/static/common/dom.js";
import { button } from "./buttons.js";

const SUIT_KEYS = { S: "/", H: "*", D: "-", C: "+" };
const COURT_KEYS = { A: "1", J: "11", Q: "12", K: "13" };
const RANK_OF = { 0: "T", ...Object.fromEntries(RANKS.map((rank, at) => [at + 1, rank])) };

export function picker(onCard) {
  let digits = "";
  let rank = null;
  const ranks = RANKS.map((name) => {
    const keys = name in COURT_KEYS ? [COURT_KEYS[name]] : [];
    return button({ name: `rank-${name}`, label: rankName(name), keys, run: () => setRank(name) });
  });
  const suits = SUITS.map((suit) =>
    button({
      name: `suit-${suit}`,
      label: drawSuit(suit),
      keys: [SUIT_KEYS[suit]],
      run: () => finish(suit),
    }),
  );

  function setRank(chosen, typed = "") {
    [rank, digits] = [chosen, typed];
    ranks.forEach((node, at) => node.setAttribute("aria-pressed", RANKS[at] === rank));
    for (const node of suits) node.disabled = !rank;
  }

  function finish(suit) {
    if (!rank) return;
    const card = rank + suit;
    setRank(null);
    onCard(card);
  }

  function onKey(key) {
    const suit = SUITS.find((name) => SUIT_KEYS[name] === key);
    if (suit) finish(suit);
    else if (key === "Backspace") setRank(null);
    else if (/^\d$/.test(key)) {
      const typed = digits + key in RANK_OF ? digits + key : key;
      setRank(RANK_OF[typed], typed);
    }
  }

  setRank(null);
  return {
    node: el("div.picker", el("div.ranks", ...ranks), el("div.suits", ...suits)),
    onKey,
    clear: () => setRank(null),
  };
}
