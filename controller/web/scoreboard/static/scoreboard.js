// The players' scoreboard.

import { byId, el, redraw } from "/static/common/dom.js";
import { HANDS } from "/static/common/felt.js";
import { showHeading } from "/static/common/heading.js";
import { money } from "/static/common/money.js";
import { columnsFor, DERIVED, drawAsk, drawRoad, ROADS, ROWS } from "/static/common/roads.js";
import { follow } from "/static/common/table.js";
import { word } from "/static/common/words.js";
import { showPlay } from "./play.js";

const OUTCOME_FIRST_MS = 1200; // the roads must not give the result away before the cards do
const MOST_SHRINKING = 3; // of the two roads that hold the outcomes, before they scroll
const LIMITS_AT_ONCE = 6;
const LIMITS_TURN_MS = 8000;

/** @type {OwnTable | null} */
let table = null;
/** @type {Roads | null} */
let roads = null;
let limitsTurn = 0;

follow((latest) => {
  const before = table;
  table = latest;
  if (!table) return;
  showHeading(byId("heading"), table);
  showPlay(table.state, table);
  showLimits(table);
  if (!before) showRoads(table.roads);
  else if (table.roads !== before.roads) setTimeout(showRoads, OUTCOME_FIRST_MS, table.roads);
});

new ResizeObserver(() => roads && showRoads(roads)).observe(byId("roads"));
setInterval(() => {
  limitsTurn += 1;
  if (table) showLimits(table);
}, LIMITS_TURN_MS);

/** @param {Roads} view */
function showRoads(view) {
  roads = view;
  const letters = Object.fromEntries(
    ["banker", "player", "tie"].map((name) => [name, word(`letter.${name}`)]),
  );
  for (const road of ROADS) {
    const node = byId(road);
    const usual = Math.round((ROWS * node.clientWidth) / node.clientHeight) || ROWS;
    const most = usual * (road === "big_road" || road === "bead_plate" ? MOST_SHRINKING : 1);
    const columns = Math.min(Math.max(usual, columnsFor(view[road])), most);
    redraw(node, [view[road], columns], () => [drawRoad(road, view[road], { columns, letters })]);
  }
  redraw(byId("counts"), view.counts, () => counts(view.counts, letters));
  redraw(byId("ask"), view.ask, () =>
    HANDS.toReversed().map((hand) =>
      el(
        `div.${hand}`,
        el("b", letters[hand]),
        ...DERIVED.map((road) => drawAsk(road, view.ask[hand][road])),
      ),
    ),
  );
}

/**
 * @param {Record<string, number>} counted
 * @param {Record<string, string>} letters
 */
function counts(counted, letters) {
  const row = (/** @type {string} */ name, /** @type {string} */ label, sign = "") =>
    el(`div.row.count-${name}`, el("i", sign), el("span", word(label)), el("b", counted[name]));
  return [
    ...["banker", "player", "tie"].map((name) => row(name, `bet.${name}`, letters[name])),
    ...["banker_pair", "player_pair"].map((name) => row(name, `bet.${name}`)),
    row("natural", "board.natural"),
  ];
}

/** @param {OwnTable} table */
function showLimits({ setup: { currency, decimals }, state }) {
  const brief = (/** @type {number} */ minor) => money(minor, decimals, { brief: true });
  byId("currency").textContent = currency;
  const all = Object.entries(state.limits).filter(
    ([bet]) => state.coup <= (state.last_coups?.[bet] ?? state.coup),
  );
  const first = (limitsTurn % Math.ceil(all.length / LIMITS_AT_ONCE)) * LIMITS_AT_ONCE;
  const shown = all.slice(first, first + LIMITS_AT_ONCE);
  redraw(byId("limits"), [shown, decimals], () =>
    shown.map(([bet, [least, most]]) =>
      el("div.row", el("span", word(`bet.${bet}`)), el("b", `${brief(least)} – ${brief(most)}`)),
    ),
  );
}
