// A supervisor restates a finished coup.

import { drawCard, RANKS } from "/static/common/cards.js";
import { el } from "/static/common/dom.js";
import { cardIn, HANDS, handOf, SLOTS } from "/static/common/felt.js";
import { catalogue, placeName, word } from "/static/common/words.js";
import { refusedAs, request, table } from "./desk.js";
import { tell } from "./notice.js";
import { postApproved } from "./people.js";
import { ask, askCard, choose, options, orBack } from "./sheets.js";

/** @typedef {Record<string, string | null | undefined>} Cards By slot. */

const CAUSES = ["misdeal", "misread", "exposed", "equipment", "video", "other"];

/**
 * A correction outlives a hold that closes its sheet, or a daemon that does not answer.
 * @type {{ of: string, cards: Cards } | null}
 */
let draft = null;

/**
 * The journal gets the reason in English, whatever the page's language.
 * @param {string} title
 */
export async function askCause(title) {
  const english = await catalogue("en");
  const items = CAUSES.map((name) => ({
    name,
    label: word(`cause.${name}`),
    value: english[`cause.${name}`],
  }));
  return choose(title, items);
}

/** @param {{ shoe: number, coup: number }} place */
export async function correct({ shoe, coup }) {
  const name = placeName({ shoe, coup });
  // A flagged coup's ending may have been lost, or never published. It can be restated as it is.
  const flagged = table().state.console.flags.some((it) => it.shoe === shoe && it.coup === coup);
  const stands = await request("GET", `/api/coups/${shoe}/${coup}`).catch((error) => {
    if (flagged && refusedAs(error, "unknown")) return { revision: 0, player: [], banker: [] };
    throw error;
  });
  const before = Object.fromEntries(SLOTS.map((slot) => [slot, cardIn(stands, slot)]));
  const of = JSON.stringify([shoe, coup, stands]);
  if (draft?.of !== of) draft = { of, cards: { ...before } };
  const { cards } = draft;

  /** @param {string} choice */
  async function publish(choice) {
    const hands = handsOf(choice === "void" ? {} : cards);
    const result = choice === "void" ? word("say.void") : outcome(hands);
    const same = JSON.stringify(hands) === JSON.stringify(handsOf(stands.void ? {} : before));
    if (same && !flagged) return tell("refused", word("refused.unchanged"));
    const why = await askCause(word(`ask.${choice}`, { coup }));
    try {
      const revision = stands.revision + 1;
      await postApproved("correct", () => ({ shoe, coup, why, ...hands, revision }));
    } catch (error) {
      if (!refusedAs(error, "invalid")) throw error;
      return tell("refused", error.message);
    }
    tell("done", `${word("console.corrected")} · ${name} · ${result}`);
    return true;
  }

  for (;;) {
    const choice = await orBack(edit(name, cards));
    if (choice === null) break;
    if (SLOTS.includes(choice)) {
      const card = await orBack(askCard(word(`slot.${choice}`), choice.endsWith("3")));
      if (card) cards[choice] = card === "none" ? undefined : card;
    } else if (await orBack(publish(choice))) break;
  }
  draft = null;
}

/**
 * Each slot as an option, with keys 1 to 6.
 * @param {(slot: string) => string | null | undefined} cardOf
 */
export function slotOptions(cardOf) {
  return SLOTS.map((slot, at) => {
    const card = cardOf(slot);
    return {
      name: slot,
      key: String(at + 1),
      kind: `place.${handOf(slot)}`,
      label: [card ? drawCard(card) : el("span.vacant"), el("small", word(`slot.${slot}`))],
    };
  });
}

/** @param {Cards} cards */
function handsOf(cards) {
  const hand = (/** @type {Hand} */ name) =>
    [1, 2, 3].flatMap((place) => cards[`${name}_${place}`] ?? []);
  return { player: hand("player"), banker: hand("banker") };
}

/**
 * @param {string} title
 * @param {Cards} cards
 */
function edit(title, cards) {
  const whole = HANDS.every((hand) => cards[`${hand}_1`] && cards[`${hand}_2`]);
  const items = [
    ...slotOptions((slot) => cards[slot]),
    { name: "void", label: word("do.void"), key: "0", kind: "grave" },
    ...(whole
      ? [{ name: "correct", label: word("console.save"), key: "Enter", kind: "main" }]
      : []),
  ];
  return ask(whole ? `${title} · ${outcome(handsOf(cards))}` : title, (answer) => {
    const { buttons, onKey } = options(items, answer);
    const body = el(
      "div.editor",
      el("div.places", ...buttons.slice(0, 6)),
      el("div.options", ...buttons.slice(6)),
    );
    return { body, onKey };
  });
}

/**
 * Only a preview: the table checks the hands, and works out the result itself.
 * @param {Record<Hand, string[]>} hands
 */
function outcome(hands) {
  const points = (/** @type {string} */ card) => Math.min(RANKS.indexOf(card[0]) + 1, 10);
  const [player, banker] = HANDS.map(
    (hand) => hands[hand].reduce((sum, card) => sum + points(card), 0) % 10,
  );
  const args = { high: Math.max(player, banker), low: Math.min(player, banker) };
  return word(player === banker ? "say.tie" : "say.wins", {
    ...args,
    hand: player > banker ? "player" : "banker",
  });
}
