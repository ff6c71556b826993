// The players' scoreboard.

import { byId, el, redraw } from "/static/common/dom.js";
import { showHeading } from "/static/common/heading.js";
import { DERIVED, drawAsk, drawRoad, ROADS, ROWS } from "/static/common/roads.js";
import { follow } from "/static/common/table.js";
import { word } from "/static/common/words.js";
import { showPlay } from "./play.js";

const OUTCOME_FIRST_MS = 1200; // the roads must not give the result away before the cards do
const LIMITS_AT_ONCE = 6;
const LIMITS_TURN_MS = 8000;

let table = null;
let roads = null;
let limitsTurn = 0;

follow((latest) => {
  document.body.classList.toggle("live", Boolean(latest));
  const before = table;
  table = latest;
  if (!table) return;
  showHeading(byId("heading"), table);
  showPlay(table);
  showLimits();
  if (!before) showRoads(table.roads);
  else if (table.roads !== before.roads) setTimeout(showRoads, OUTCOME_FIRST_MS, table.roads);
});

new ResizeObserver(() => roads && showRoads(roads)).observe(byId("roads"));
setInterval(() => {
  limitsTurn += 1;
  if (table) showLimits();
}, LIMITS_TURN_MS);

function showRoads(view) {
  roads = view;
  const letters = Object.fromEntries(
    ["banker", "player", "tie"].map((name) => [name, word(`letter.${name}`)]),
  );
  for (const road of ROADS) {
    const node = byId(road);
    const columns = Math.round((ROWS * node.clientWidth) / node.clientHeight) || ROWS;
    redraw(node, [view[road], columns], () => [
      drawRoad(road, view[road], { columns, letters }),
      el("span.caption", word(`road.${road}`)),
    ]);
  }
  redraw(byId("counts"), view.counts, () => counts(view.counts, letters));
  redraw(byId("ask"), view.ask, () =>
    ["banker", "player"].map((hand) =>
      el(
        `div.${hand}`,
        el("b", letters[hand]),
        ...DERIVED.map((road) => drawAsk(road, view.ask[hand][road])),
      ),
    ),
  );
}

function counts(counted, letters) {
  const row = (name, label, sign) =>
    el(`div.row.count-${name}`, el("i", sign), el("span", word(label)), el("b", counted[name]));
  return [
    ...["banker", "player", "tie"].map((name) => row(name, `bet.${name}`, letters[name])),
    ...["banker_pair", "player_pair"].map((name) => row(name, `bet.${name}`)),
    row("natural", "board.natural"),
  ];
}

function showLimits() {
  const { currency, decimals } = table.setup;
  const money = (minor) =>
    (minor / 10 ** decimals).toLocaleString(document.documentElement.lang, {
      minimumFractionDigits: minor % 10 ** decimals ? decimals : 0,
      maximumFractionDigits: decimals,
    });
  byId("currency").textContent = currency;
  const all = Object.entries(table.state.limits);
  const first = (limitsTurn % Math.ceil(all.length / LIMITS_AT_ONCE)) * LIMITS_AT_ONCE;
  const shown = all.slice(first, first + LIMITS_AT_ONCE);
  redraw(byId("limits"), [shown, decimals], () =>
    shown.map(([bet, [least, most]]) =>
      el("div.row", el("span", word(`bet.${bet}`)), el("b", `${money(least)} – ${money(most)}`)),
    ),
  );
}
