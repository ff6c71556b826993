// The two hands, as they lie on the layout.

import { drawCard } from "./cards.js";
import { el, redraw } from "./dom.js";
import { word } from "./words.js";

/** @type {Hand[]} */
export const HANDS = ["player", "banker"];
export const SLOTS = HANDS.flatMap((hand) => [1, 2, 3].map((place) => `${hand}_${place}`));

/** @param {string} slot */
export const handOf = (slot) => (slot.startsWith("player") ? "player" : "banker");

/**
 * @param {Pick<Hands, Hand>} hands
 * @param {string} slot
 * @returns {string | null | undefined} Null if it is face down, undefined if there is none.
 */
export const cardIn = (hands, slot) => hands[handOf(slot)][Number(slot.at(-1)) - 1];

/**
 * The last coup, for as long as no card of the next is out. There may be no pause for the result.
 * @param {State} state
 */
export function finished(state) {
  const clear = state.phase === "result" || !(state.player.length || state.banker.length);
  return clear ? state.last : null;
}

/**
 * Gives a function that shows the hands, and frames the slot that is marked.
 * @param {HTMLElement} node
 */
export function felt(node) {
  const slots = Object.fromEntries(
    SLOTS.map((slot) => [slot, el(`div.slot.place-${slot.at(-1)}`)]),
  );
  for (const slot of SLOTS) slots[slot].dataset.slot = slot;
  const parts = HANDS.map((hand) => {
    const head = el("div.head");
    const own = SLOTS.filter((slot) => handOf(slot) === hand).map((slot) => slots[slot]);
    return { hand, head, side: el(`div.hand.${hand}`, head, el("div.cards", ...own)) };
  });
  node.prepend(...parts.map(({ side }) => side));

  return (/** @type {Hands} */ hands, /** @type {string | null} */ mark = null) => {
    for (const { hand, head, side } of parts) {
      const [total, pair] = [hands[`${hand}_total`], hands[`${hand}_pair`]];
      const [won, tie] = [hands.winner === hand, hands.winner === "tie"];
      side.classList.toggle("won", won);
      side.classList.toggle("beaten", Boolean(hands.void || (hands.winner && !won && !tie)));
      redraw(head, [total, won, tie, pair], () => [
        el("span.total", total),
        el("span.name", word(`hand.${hand}`)),
        el(
          "span.tags",
          won && el("span.tag.wins", word("page.wins")),
          tie && el("span.tag.tied", word("bet.tie")),
          pair && el("span.tag", word("page.pair")),
        ),
      ]);
    }
    for (const slot of SLOTS) {
      const card = cardIn(hands, slot);
      slots[slot].classList.toggle("marked", slot === mark);
      redraw(slots[slot], [card, card === undefined], () => [card !== undefined && drawCard(card)]);
    }
  };
}
