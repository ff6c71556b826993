// The five roads as SVG, from what controller.game.roads.roads_view gives. Needs roads.css.
//
//   drawRoad("big_road", view.big_road, { columns: 30 })
//   drawAsk("small_road", view.ask.banker.small_road)
//
// A road is six cells high and `columns` wide. When it is full, the oldest columns scroll away.

import { svg } from "./dom.js";

export const DERIVED = ["big_eye_boy", "small_road", "cockroach_pig"];
export const ROADS = ["bead_plate", "big_road", ...DERIVED];
export const ROWS = 6;

const CELL = 20;
const LETTERS = { banker: "B", player: "P", tie: "T" };
const SLASH = "M-6.5 6.5 6.5-6.5";

// Blue marks differ from red in shape too, for those who cannot tell the colours apart.
const MARKS = {
  bead_plate: (cell, letters) => [
    svg("circle", { class: "solid", r: 9 }),
    svg("text", { class: "letter" }, letters[cell.winner]),
    ...pairs(cell),
  ],
  big_road: (cell) => [
    ...(cell.winner ? [ring(cell.winner === "player")] : []),
    ...(cell.natural ? [svg("circle", { class: "natural", r: 3.4 })] : []),
    ...(cell.ties || cell.winner === "tie" ? [svg("path", { class: "tied", d: SLASH })] : []),
    ...tieCount(cell.ties + (cell.winner === "tie")),
    ...pairs(cell),
  ],
  big_eye_boy: ({ colour }) => [ring(colour === "blue")],
  small_road: ({ colour }) => [round("solid", 8, colour === "blue")],
  cockroach_pig: ({ colour }) => [
    svg("path", { class: "slash", d: colour === "blue" ? "M-6.5-6.5 6.5 6.5" : SLASH }),
  ],
};

export function drawRoad(road, cells, { columns, letters = LETTERS }) {
  const used = Math.max(0, ...cells.map((cell) => cell.column + 1));
  // The newest mark stays in sight even behind a long dragon tail.
  const first = Math.max(0, Math.min(used + 1 - columns, cells.at(-1)?.column ?? 0));
  const marks = cells
    .filter(({ column }) => column >= first && column < first + columns)
    .map((cell) => {
      const [x, y] = [cell.column - first, cell.row].map((at) => (at + 0.5) * CELL);
      const attributes = {
        class: `mark ${cell.colour ?? cell.winner ?? "tie"}${cell === cells.at(-1) ? " newest" : ""}`,
        transform: `translate(${x} ${y})`,
        "data-cell": `${cell.column},${cell.row}`,
      };
      return svg("g", attributes, ...MARKS[road](cell, letters));
    });
  const viewBox = `0 0 ${columns * CELL} ${ROWS * CELL}`;
  const ruling = grid(columns, DERIVED.includes(road) ? 2 : 1);
  return svg("svg", { class: `road ${road}`, viewBox }, ruling, ...marks);
}

// The mark that a derived road would get next: "red", "blue" or null.
export function drawAsk(road, colour) {
  const mark = colour ? [svg("g", { class: `mark ${colour}` }, ...MARKS[road]({ colour }))] : [];
  return svg("svg", { class: `road ask ${road}`, viewBox: "-10 -10 20 20" }, ...mark);
}

function grid(columns, step) {
  let d = "";
  for (let at = step; at < columns; at += step) d += `M${at * CELL} 0V${ROWS * CELL}`;
  for (let at = step; at < ROWS; at += step) d += `M0 ${at * CELL}H${columns * CELL}`;
  return svg("path", { class: "grid", d });
}

function round(paint, r, squared) {
  if (!squared) return svg("circle", { class: paint, r });
  const half = r - 0.5;
  return svg("rect", {
    class: paint,
    x: -half,
    y: -half,
    width: 2 * half,
    height: 2 * half,
    rx: 3.5,
  });
}

function ring(squared) {
  return round("ring", 7.3, squared);
}

function tieCount(count) {
  return count > 1 ? [svg("text", { class: "count" }, String(count))] : [];
}

function pairs(cell) {
  return [
    ["banker", -6.3],
    ["player", 6.3],
  ]
    .filter(([hand]) => cell[`${hand}_pair`])
    .map(([hand, at]) => svg("circle", { class: `pair ${hand}`, cx: at, cy: at, r: 2.8 }));
}
