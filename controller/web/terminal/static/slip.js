// The player's slip at each table. A tap shows at once; the table's answer has the last word.

import { pause } from "/static/common/dom.js";
import { slipAt, slips } from "./feed.js";
import { post } from "./session.js";

const ECHO_MS = 2000;

/** @typedef {{ table: string, shoe: number, coup: number }} Place */
/** @typedef {Place & { id: string, bets: Amounts, done?: boolean }} Wish */

/** By table, until the feed shows what became of it. @type {Map<string, Wish>} */
const wishes = new Map();
/** By table, the slips that Undo goes back through. @type {Map<string, Place & { slips: Amounts[] }>} */
const earlier = new Map();

/**
 * @param {{ shoe: number, coup: number } | undefined} a
 * @param {{ shoe: number, coup: number }} b
 */
const sameCoup = (a, b) => a?.shoe === b.shoe && a?.coup === b.coup;

/** @param {Amounts | null | undefined} amounts */
export const sum = (amounts) => Object.values(amounts ?? {}).reduce((a, b) => a + b, 0);

/** @param {PlayedTable} table */
export const lastSlip = ({ name, state }) =>
  slips().find((slip) => slip.table === name && sum(slip.bets) && !sameCoup(slip, state));

/**
 * With what is still waiting for an answer.
 * @param {PlayedTable} table
 * @returns {Amounts}
 */
export function betsAt({ name, state }) {
  const [wish, slip] = [wishes.get(name), slipAt(name, state)];
  const echoed = slip?.request?.id === wish?.id;
  if (wish && sameCoup(wish, state) && !echoed) return wish.bets;
  if (wish?.done) wishes.delete(name);
  return (slip?.request?.answer === null ? slip.request : slip)?.bets ?? {};
}

/** @param {PlayedTable} table */
export function undoable({ name, state }) {
  const found = earlier.get(name);
  if (found && sameCoup(found, state)) return found.slips;
  const fresh = { table: name, shoe: state.shoe, coup: state.coup, slips: [] };
  earlier.set(name, fresh);
  return fresh.slips;
}

/**
 * One request at a time for each table; taps made meanwhile go together in the next.
 * @param {PlayedTable} table
 * @param {Amounts} bets
 * @param {(wish: Wish, answer: string) => void} answered
 */
export async function place(table, bets, answered) {
  const { name, state } = table;
  const id = crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
  const sending = wishes.has(name) && !wishes.get(name)?.done;
  wishes.set(name, { id, table: name, shoe: state.shoe, coup: state.coup, bets });
  if (sending) return;
  for (let wish = wishes.get(name); wish && !wish.done; wish = wishes.get(name)) {
    const answer = await post("/api/bet", wish);
    wish.done = true;
    if (answer !== "accepted") {
      undoable(table).pop();
      wishes.delete(name);
    }
    answered(wish, answer);
    // The answer may be ahead of the feed, and the chips must not blink meanwhile.
    const sent = wish;
    pause(ECHO_MS).then(() => wishes.get(name) === sent && wishes.delete(name));
  }
}
