// The one instruction, its reason, and the cards.

import { drawCard } from "/static/common/cards.js";
import { countdown } from "/static/common/countdown.js";
import { byId, el, fit, redraw, svg } from "/static/common/dom.js";
import { felt, finished } from "/static/common/felt.js";
import { outcomeOf, word } from "/static/common/words.js";
import { alarm, hush, speak } from "./sound.js";

const TROUBLE = ["say.discard", "say.clear-error", "say.blind", "say.scanner-behind"];
const WAITING = [
  "say.confirm",
  "say.shuffle",
  "say.finish-burn",
  "say.felt",
  "say.paused",
  "say.wait",
];
/** @type {Record<string, string>} */
const SIGNS = {
  player: "M4 50 48 8V33H96V67H48V92Z",
  banker: "M96 50 52 8V33H4V67H52V92Z",
  held: "M30 2H70L98 30V70L70 98H30L2 70V30ZM43 20 45 60H55L57 20ZM43 68V81H57V68Z",
  trouble: "M50 4 99 92H1ZM44 34 46 66H54L56 34ZM44 72V84H56V72Z",
};

const showHands = felt(byId("felt"));
const showTime = countdown(byId("countdown"));
/** @type {{ prompt?: string, outcome?: string }} */
let heard = {};

/** @param {OwnTable} table */
export function showPrompt({ state, closes }) {
  const { prompt, phase } = state;
  const last = finished(state);
  const tone = toneOf(state);
  const sign = phase === "result" && tone !== "trouble" ? null : SIGNS[tone];
  document.body.dataset.tone = tone;
  redraw(byId("sign"), [sign, tone], () => [
    sign && svg("svg", { viewBox: "0 0 100 100" }, svg("path", { d: sign })),
    tone === "held" && el("b", word("console.held")),
  ]);
  byId("say").textContent = word(prompt.say, prompt.args);
  const why = word(prompt.why, prompt.args);
  byId("why").textContent = why;
  byId("why").classList.toggle("long", why.length > 46);
  showTime(closes, state.console.betting_seconds);
  // The marked place needs a clear layout; the ribbon keeps the outcome in sight.
  showHands(last && !prompt.slot ? last : state, prompt.slot);
  const toBurn =
    prompt.say === "say.show-burn-card"
      ? 1
      : prompt.say === "say.burn"
        ? Number(prompt.args.count)
        : 0;
  redraw(byId("burn"), toBurn, () => Array.from({ length: toBurn }, () => drawCard(null)));
  const announced = last?.announcement.say === prompt.say;
  byId("ribbon").textContent =
    last && !announced ? `${word("page.coup", last)} · ${outcomeOf(last)}` : "";
}

// The instruction shrinks to the width, and then both lines to the height.
export function fitPrompt() {
  const [box, words] = [byId("prompt"), byId("words")];
  for (let squeeze = 1; squeeze > 0.5; squeeze -= 0.06) {
    words.style.setProperty("--squeeze", String(squeeze));
    fit(byId("say"));
    if (words.offsetHeight < 0.97 * box.offsetHeight) break;
  }
}

/** @param {OwnState} state */
function toneOf({ phase, prompt, last }) {
  if (phase === "held") return "held";
  if (TROUBLE.includes(prompt.say)) return "trouble";
  if (WAITING.includes(prompt.say)) return "waiting";
  if (phase === "result") return last?.winner ?? "void";
  if (prompt.say === "say.card-to" || prompt.say === "say.turn") return String(prompt.args.hand);
  return phase;
}

/**
 * Sounds whatever is new since the last call.
 * @param {OwnTable} table
 */
export function soundPrompt({ state, setup }) {
  const { prompt, last, shoe } = state;
  const grave = ["held", "trouble"].includes(toneOf(state));
  const now = {
    prompt: JSON.stringify([shoe, state.coup, prompt]),
    outcome: JSON.stringify([shoe, last?.coup, last?.announcement]),
  };
  const [newPrompt, newOutcome] = [
    now.prompt !== heard.prompt,
    last && heard.outcome && now.outcome !== heard.outcome,
  ];
  heard = now;
  if (newPrompt) (grave ? alarm : hush)();
  if (newOutcome && setup.speech !== "off") speak({ outcome: last?.announcement });
  if (newPrompt && setup.speech === "prompts")
    speak({ prompt: prompt.say === last?.announcement.say ? null : prompt });
}

export function losePrompt() {
  if (heard.prompt) alarm();
  heard = {};
  speak({ outcome: null, prompt: null });
  for (const id of ["say", "why"]) byId(id).textContent = "";
}
