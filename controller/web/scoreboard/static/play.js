// The coup as players see it: the cards, the outcome and the countdown.

import { countdown } from "/static/common/countdown.js";
import { byId, fit } from "/static/common/dom.js";
import { felt, finished } from "/static/common/felt.js";
import { outcomeOf, word } from "/static/common/words.js";

/** @type {Record<string, string>} */
const BETWEEN_COUPS = { "say.shuffle": "board.shuffle", "say.paused": "say.paused" };
const NO_CARDS = { player: [], banker: [], player_total: null, banker_total: null };

const showHands = felt(byId("felt"));
const showTime = countdown(byId("countdown"));

/**
 * Cards and outcomes come from `seen`, which may be held back. Whether bets are taken, and for how
 * long, always comes from `now`.
 * @param {OwnState | null} seen
 * @param {OwnTable | null} now
 */
export function showPlay(seen, now) {
  const last = seen && finished(seen);
  const open = now?.state.phase === "betting";
  showHands(last ?? seen ?? NO_CARDS);
  showTime(now?.closes ?? null, now?.state.console.betting_seconds ?? 0);
  const [tone, call, aside] =
    last && seen.phase === "result"
      ? [last.winner ?? "void", outcomeOf(last), open ? word("say.place-bets") : ""]
      : [
          open ? "betting" : "",
          word(open ? "say.place-bets" : whileClosed(seen)),
          last ? `${word("page.coup", last)} · ${outcomeOf(last)}` : "",
        ];
  byId("status").dataset.tone = tone;
  byId("call").textContent = call;
  byId("aside").textContent = aside;
  fit(byId("call"));
}

/** @param {OwnState | null} state */
function whileClosed(state) {
  if (!state || state.phase === "held") return "board.wait";
  const { phase, prompt } = state;
  if (phase === "betting" || phase === "dealing") return "why.no-more-bets";
  if (phase === "burning") return "board.burn";
  if (!prompt.slot) return BETWEEN_COUPS[prompt.say] ?? "board.wait";
  return state.console.bets_stand ? "why.no-more-bets" : "board.no-bets";
}
