// The coup as players see it: the cards, the outcome and the countdown.

import { countdown } from "/static/common/countdown.js";
import { byId, fit } from "/static/common/dom.js";
import { felt, finished } from "/static/common/felt.js";
import { word } from "/static/common/words.js";

const BETWEEN_COUPS = { "say.shuffle": "board.shuffle", "say.paused": "say.paused" };

const showHands = felt(byId("felt"));
const showTime = countdown(byId("countdown"));

export function showPlay({ state, closes }) {
  const last = finished(state);
  showHands(last ?? state);
  showTime(closes, state.console.betting_seconds);
  const outcome = last ? word(last.announcement.say, last.announcement.args) : "";
  const resting = state.phase === "result";
  byId("status").dataset.tone = resting ? (last.winner ?? "void") : state.phase;
  byId("call").textContent = resting ? outcome : word(call(state));
  byId("aside").textContent = last && !resting ? `${word("page.coup", last)} · ${outcome}` : "";
  fit(byId("call"));
}

function call({ phase, prompt }) {
  if (phase === "betting") return "say.place-bets";
  if (phase === "dealing") return "why.no-more-bets";
  if (phase === "burning") return "board.burn";
  if (phase === "held") return "board.wait";
  return BETWEEN_COUPS[prompt.say] ?? (prompt.slot ? "board.no-bets" : "board.wait");
}
