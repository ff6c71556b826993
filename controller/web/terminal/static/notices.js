// Telling the player what became of each slip: in a notice, and in the list.

import { byId, el, redraw } from "/static/common/dom.js";
import { placeName, word } from "/static/common/words.js";
import { amount } from "./chips.js";
import { game, slips } from "./feed.js";
import { sum } from "./slip.js";

const NOTICE_MS = 5000;
const MOST_NOTICES = 3;
const MOST_LISTED = 30;

/** Both the answer and the feed bring a refusal. @type {Set<string | number>} */
const refusalsTold = new Set();

/** @param {string} table */
const unitAt = (table) => game.tables.get(table)?.state;

/** @param {string} bet */
export const betName = (bet) => word(`bet.${bet}`, {}, bet);

/** @param {{ table: string, shoe: number, coup: number }} place */
const where = (place) => (game.tables.size > 1 ? `${place.table} · ` : "") + placeName(place);

/**
 * One that is `lasting` stays until it is touched.
 * @param {string} text
 * @param {{ place?: string, kind?: "" | "win" | "lasting" }} options
 */
export function notice(text, { place = "", kind = "" } = {}) {
  const node = el(`p.${kind}`, el("b", text), place && el("small", place));
  const board = byId("notices");
  for (const old of [...board.children]) {
    if (old.textContent === node.textContent) old.remove();
  }
  if (board.children.length >= MOST_NOTICES) {
    (board.querySelector(":scope > :not(.lasting)") ?? board.children[0]).remove();
  }
  board.append(node);
  node.onclick = () => node.remove();
  if (kind !== "lasting") setTimeout(() => node.remove(), NOTICE_MS);
}

/**
 * @param {{ id: string | number, table: string, shoe: number, coup: number }} request
 * @param {string} answer
 */
export function tellAnswer(request, answer) {
  const place = where(request);
  if (answer === "unanswered") notice(word("play.unanswered"), { place });
  else if (answer !== "accepted" && !refusalsTold.has(request.id)) {
    refusalsTold.add(request.id);
    const otherwise = word(answer === "token" ? "play.shut.token" : "play.refused.other");
    notice(word(`play.refused.${answer}`, {}, otherwise), { place });
  }
}

/**
 * @param {Slip} slip
 * @param {Slip | undefined} before
 */
export function announce(slip, before) {
  const { request, returned, revision } = slip;
  if (request?.answer && (request.id !== before?.request?.id || !before.request.answer)) {
    tellAnswer({ ...slip, id: request.id }, request.answer);
  }
  if (!returned || revision === before?.revision) return;
  const [unit, place, net] = [unitAt(slip.table), where(slip), sum(returned) - sum(slip.bets)];
  if (revision && revision > 0) {
    const change = before?.returned ? sum(returned) - sum(before.returned) : (slip.change ?? 0);
    const text = word("play.correction", { amount: amount(change, unit, { signed: true }) });
    notice(text, { place, kind: "lasting" });
  } else if (net) {
    const text = word(net > 0 ? "play.won" : "play.lost", { amount: amount(Math.abs(net), unit) });
    notice(text, { place, kind: net > 0 ? "win" : "" });
  } else notice(word("play.even", { amount: amount(sum(returned), unit) }), { place });
}

/** @param {Slip} slip */
function outcome({ table, bets, returned }) {
  const net = sum(returned) - sum(bets);
  if (!returned) return ["open", word("play.in-play")];
  if (!net) return ["", word("play.returned")];
  return [net > 0 ? "gain" : "loss", amount(net, unitAt(table), { signed: true })];
}

/** @param {Slip} slip */
function drawSlip(slip) {
  const { request, revision, table } = slip;
  const waiting = request?.answer === null;
  const refused = !sum(slip.bets) && request?.answer && request.answer !== "accepted";
  const [kind, result] = sum(slip.bets) ? outcome(slip) : ["", ""];
  const stakes = Object.entries(sum(slip.bets) ? slip.bets : (request?.bets ?? {})).map(
    ([bet, stake]) => `${betName(bet)} ${amount(stake, unitAt(table), { brief: true })}`,
  );
  const remarks = [
    revision && revision > 0 && word("play.corrected"),
    refused && word(`play.refused.${request.answer}`, {}, word("play.refused.other")),
    waiting && word("play.unanswered"),
    slip.owed && word("play.paying"),
  ];
  return el(
    `li.${kind}`,
    el("span", where(slip)),
    el("b", result),
    el("small", stakes.join(" · ")),
    ...remarks.map((remark) => remark && el("small.remark", remark)).filter((it) => it !== 0),
  );
}

export function drawSlips() {
  const listed = slips()
    .filter((slip) => sum(slip.bets) || slip.request?.answer !== "accepted")
    .filter((slip, at) => slip.request && (at < MOST_LISTED || slip.revision));
  redraw(byId("slips"), [listed, game.tables.size], () => listed.map(drawSlip));
  byId("hint").hidden = listed.length > 0;
}
