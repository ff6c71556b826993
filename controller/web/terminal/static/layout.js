// Where bets are placed: the boxes, the chips, and Undo and its neighbours.

import { byId, el, redraw } from "/static/common/dom.js";
import { secondsLeft } from "/static/common/tables.js";
import { word } from "/static/common/words.js";
import { amount, denominations, drawChip, drawStack, short } from "./chips.js";
import { game, slipAt } from "./feed.js";
import { betName, notice, tellAnswer } from "./notices.js";
import { betsAt, lastSlip, place, sum, undoable } from "./slip.js";

const MAIN = ["player_pair", "player", "tie", "banker", "banker_pair"];

let chosenChip = 1;

/** @param {PlayedTable} table */
export const isOpen = (table) =>
  game.linked && table.online && table.state.phase === "betting" && secondsLeft(table) !== 0;

/**
 * @param {State} state
 * @param {string} bet
 */
const isOver = (state, bet) => state.coup > (state.last_coups?.[bet] ?? state.coup);

/**
 * Why the table would refuse this slip. No stake is ever changed to make it fit.
 * @param {Amounts} bets
 * @param {State} state
 */
function objection(bets, state) {
  if (bets.player && bets.banker) return word("play.refused.both-sides");
  for (const [name, stake] of Object.entries(bets)) {
    const [least, most] = state.limits[name] ?? [stake, stake];
    const bet = betName(name);
    if (stake < least) return word("play.least", { bet, amount: amount(least, state) });
    if (stake > most) return word("play.most", { bet, amount: amount(most, state) });
    if (isOver(state, name)) {
      return `${bet}: ${word("play.bet-closed", { coup: state.last_coups?.[name] })}`;
    }
  }
  return null;
}

/** @param {Record<string, string>} pays */
function odds(pays) {
  const { win, ...others } = pays;
  const lines = Object.entries(others).filter(([line]) => line.startsWith("win_on"));
  const notes = lines.map(([line, pay]) => word(`play.${line}`, { odds: pay }));
  const size = (/** @type {string} */ pay) =>
    pay
      .split("/")
      .map(Number)
      .reduce((a, b) => a / b);
  const best = Object.values(pays).sort((a, b) => size(b) - size(a))[0];
  return win && (best === win || notes.length)
    ? [`${win}:1`, ...notes].join(" · ")
    : word("play.up-to", { odds: best });
}

/**
 * Gives the function that draws it.
 * @param {() => PlayedTable | undefined} current
 * @param {() => void} draw
 */
export function layout(current, draw) {
  /**
   * @param {(table: PlayedTable) => Amounts | undefined} wanted
   * @returns {() => void} What to do on a tap.
   */
  const changing =
    (wanted, remember = true) =>
    () => {
      const table = current();
      const bets = table && wanted(table);
      if (!table || !bets) return;
      const problem = objection(bets, table.state);
      if (problem) return notice(problem);
      if (remember) undoable(table).push(betsAt(table));
      place(table, bets, (wish, answer) => {
        tellAnswer(wish, answer);
        draw();
      });
      draw();
    };

  /**
   * @param {string} bet
   * @param {State} state
   */
  function drawSpot(bet, state) {
    const side = ["player", "banker", "tie"].find((name) => bet.startsWith(name)) ?? "other";
    const terms = isOver(state, bet)
      ? word("play.bet-closed", { coup: state.last_coups?.[bet] })
      : odds(state.pays[bet]);
    const limits = state.limits[bet].map((limit) => short(limit, state)).join(" – ");
    const spot = el(
      `button.spot.${side}`,
      el("b", betName(bet)),
      el("span.odds", terms),
      el("span.stack"),
      el("small", limits),
    );
    spot.dataset.bet = bet;
    spot.onclick = changing((table) => {
      const bets = betsAt(table);
      return { ...bets, [bet]: (bets[bet] ?? 0) + denominations(table.state)[chosenChip] };
    });
    return spot;
  }

  /** @param {PlayedTable} table */
  function drawStakes(table) {
    const open = isOpen(table);
    // Once betting has closed, the chips follow the video.
    const state = open || slipAt(table.name, table.state) ? table.state : table.shown.state;
    const [bets, slip] = [betsAt({ ...table, state }), slipAt(table.name, state)];
    const { phase, last } = table.shown.state;
    const result = !open && phase === "result" ? last : null;
    for (const spot of document.querySelectorAll("button[data-bet]")) {
      const bet = spot.getAttribute("data-bet") ?? "";
      const stake = (slip?.returned ?? bets)[bet];
      const pair = (bet === "player_pair" || bet === "banker_pair") && result?.[bet];
      const paid = (slip?.returned?.[bet] ?? 0) > (bets[bet] ?? 0);
      spot.toggleAttribute("disabled", !open || isOver(table.state, bet));
      spot.classList.toggle("pending", bets[bet] !== slip?.bets[bet]);
      spot.classList.toggle("won", Boolean(result?.winner === bet || pair || paid));
      redraw(spot.children[2], [stake], () => (stake ? drawStack(stake, table.state) : []));
    }
  }

  /** @param {PlayedTable} table */
  function drawRack(table) {
    const [open, staked, { state }] = [isOpen(table), sum(betsAt(table)), table];
    const labels = denominations(state).map((value) => short(value, state));
    redraw(byId("chips"), labels, () => labels.map((text, rank) => drawChip("button", rank, text)));
    byId("chips")
      .querySelectorAll("button")
      .forEach((chip, rank) => {
        chip.setAttribute("aria-pressed", String(rank === chosenChip));
        chip.onclick = () => {
          chosenChip = rank;
          draw();
        };
      });
    const usable = {
      undo: undoable(table).length,
      clear: staked,
      double: staked,
      repeat: !staked && lastSlip(table),
    };
    for (const [id, use] of Object.entries(usable)) {
      byId(id).toggleAttribute("disabled", !(open && use));
    }
  }

  byId("undo").onclick = changing((table) => undoable(table).pop(), false);
  byId("clear").onclick = changing(() => ({}));
  byId("repeat").onclick = changing((table) => lastSlip(table)?.bets);
  byId("double").onclick = changing((table) =>
    Object.fromEntries(Object.entries(betsAt(table)).map(([bet, stake]) => [bet, 2 * stake])),
  );

  return (/** @type {PlayedTable} */ table) => {
    const { state } = table;
    const offered = Object.keys(state.limits);
    const rows = {
      "main-bets": MAIN.filter((bet) => offered.includes(bet)),
      "side-bets": offered.filter((bet) => !MAIN.includes(bet)),
    };
    const terms = [
      state.limits,
      state.pays,
      state.decimals,
      offered.map((bet) => isOver(state, bet)),
    ];
    for (const [id, bets] of Object.entries(rows)) {
      redraw(byId(id), terms, () => bets.map((bet) => drawSpot(bet, state)));
    }
    drawStakes(table);
    drawRack(table);
  };
}
