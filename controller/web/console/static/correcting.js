// A supervisor restates a finished coup.

import { drawCard, RANKS } from "/static/common/cards.js";
import { el } from "/static/common/dom.js";
import { cardIn, HANDS, SLOTS } from "/static/common/felt.js";
import { catalogue, word } from "/static/common/words.js";
import { Refused, refuse, request } from "./desk.js";
import { postApproved } from "./people.js";
import { ask, askCard, choose, options } from "./sheets.js";

const CAUSES = ["misdeal", "misread", "exposed", "equipment", "video", "other"];

// The journal gets the reason in English, whatever the page's language.
export async function askCause(title) {
  const english = await catalogue("en");
  const items = CAUSES.map((name) => ({
    name,
    label: word(`cause.${name}`),
    value: english[`cause.${name}`],
  }));
  return choose(title, items);
}

export const placeName = (place) => `${word("page.shoe", place)} · ${word("page.coup", place)}`;

// `flagged` allows for a coup whose ending went with a lost journal tail.
export async function correct({ shoe, coup }, flagged = false) {
  const stands = await request("GET", `/api/coups/${shoe}/${coup}`).catch((error) => {
    if (flagged && error.reason === "unknown") return { revision: 0, player: [], banker: [] };
    throw error;
  });
  const cards = Object.fromEntries(SLOTS.map((slot) => [slot, cardIn(stands, slot)]));
  for (;;) {
    const choice = await edit(placeName({ shoe, coup }), cards);
    if (SLOTS.includes(choice)) {
      const card = await askCard(word(`slot.${choice}`), choice.endsWith("3"));
      cards[choice] = card === "none" ? undefined : card;
      continue;
    }
    const hands = handsOf(choice === "void" ? {} : cards);
    const why = await askCause(word(`ask.${choice}`, { coup }));
    try {
      return await postApproved("correct", () => ({
        shoe,
        coup,
        why,
        ...hands,
        revision: stands.revision + 1,
      }));
    } catch (error) {
      if (!(error instanceof Refused && error.reason === "invalid")) throw error;
      refuse(error.message);
    }
  }
}

// Each slot as an option, with keys 1 to 6.
export function slotOptions(cardOf) {
  return SLOTS.map((slot, at) => ({
    name: slot,
    key: String(at + 1),
    kind: `place.${slot.slice(0, -2)}`,
    label: [
      cardOf(slot) ? drawCard(cardOf(slot)) : el("span.vacant"),
      el("small", word(`slot.${slot}`)),
    ],
  }));
}

function handsOf(cards) {
  const hand = (name) => [1, 2, 3].map((place) => cards[`${name}_${place}`]).filter(Boolean);
  return { player: hand("player"), banker: hand("banker") };
}

function edit(title, cards) {
  const hands = handsOf(cards);
  const whole = HANDS.every((hand) => cards[`${hand}_1`] && cards[`${hand}_2`]);
  const items = [
    ...slotOptions((slot) => cards[slot]),
    { name: "void", label: word("do.void"), key: "0", kind: "grave" },
    ...(whole
      ? [{ name: "correct", label: word("console.save"), key: "Enter", kind: "main" }]
      : []),
  ];
  return ask(whole ? `${title} · ${outcome(hands)}` : title, (answer) => {
    const { buttons, onKey } = options(items, answer);
    const body = el(
      "div.editor",
      el("div.places", ...buttons.slice(0, 6)),
      el("div.options", ...buttons.slice(6)),
    );
    return { body, onKey };
  });
}

// Only a preview: the table checks the hands, and works out the result itself.
function outcome(hands) {
  const points = (card) => Math.min(RANKS.indexOf(card[0]) + 1, 10);
  const [player, banker] = HANDS.map(
    (hand) => hands[hand].reduce((sum, card) => sum + points(card), 0) % 10,
  );
  const args = { high: Math.max(player, banker), low: Math.min(player, banker) };
  return word(player === banker ? "say.tie" : "say.wins", {
    ...args,
    hand: player > banker ? "player" : "banker",
  });
}
