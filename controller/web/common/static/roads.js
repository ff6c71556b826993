// The five roads as SVG, from what controller.game.roads.roads_view gives.
//
//   drawRoad("big_road", view.big_road, { columns: 30 })
//   drawAsk("small_road", view.ask.banker.small_road)
//
// A road is six cells high and `columns` wide. When it is full, the oldest columns scroll away,
// and the first column says how many marks are out of sight.

import { svg } from "./dom.js";
import { HANDS } from "./felt.js";

/** @type {DerivedRoad[]} */
export const DERIVED = ["big_eye_boy", "small_road", "cockroach_pig"];
/** @type {RoadName[]} */
export const ROADS = ["bead_plate", "big_road", ...DERIVED];
export const ROWS = 6;

const CELL = 20;
const LETTERS = { banker: "B", player: "P", tie: "T" };
const SLASH = "M-6.5 6.5 6.5-6.5";

/**
 * Blue marks differ from red in shape too, for those who cannot tell the colours apart.
 * @type {Record<RoadName, (cell: Mark, letters: Record<string, string>) => SVGElement[]>}
 */
const MARKS = {
  bead_plate: (cell, letters) => [
    svg("circle", { class: "solid", r: 9 }),
    svg("text", { class: "letter" }, letters[cell.winner ?? "tie"]),
    ...pairs(cell),
  ],
  big_road: (cell) => [
    ...(cell.winner ? [ring(cell.winner === "player")] : []),
    ...(cell.natural ? [svg("circle", { class: "natural", r: 3.4 })] : []),
    ...(cell.ties || cell.winner === "tie" ? [svg("path", { class: "tied", d: SLASH })] : []),
    ...tieCount((cell.ties ?? 0) + Number(cell.winner === "tie")),
    ...pairs(cell),
  ],
  big_eye_boy: ({ colour }) => [ring(colour === "blue")],
  small_road: ({ colour }) => [round("solid", 8, colour === "blue")],
  cockroach_pig: ({ colour }) => [
    svg("path", { class: "slash", d: colour === "blue" ? "M-6.5-6.5 6.5 6.5" : SLASH }),
  ],
};

/**
 * @param {RoadName} road
 * @param {Cell[]} cells
 * @param {{ columns: number, letters?: Record<string, string> }} options
 */
export function drawRoad(road, cells, { columns, letters = LETTERS }) {
  // The newest mark stays in sight even behind a long dragon tail.
  const newest = cells.at(-1)?.column ?? 0;
  const scrolled = Math.max(0, Math.min(columnsFor(cells) - columns, newest - 1));
  const signed = scrolled > 0 || cells.some(({ column }) => column >= columns);
  const first = signed && !scrolled ? -1 : scrolled;
  const shown = cells.filter(
    ({ column }) => column >= first + Number(signed) && column < first + columns,
  );
  const marks = shown.map((cell) => {
    const [x, y] = [cell.column - first, cell.row].map((at) => (at + 0.5) * CELL);
    const attributes = {
      class: `mark ${cell.colour ?? cell.winner ?? "tie"}${cell === cells.at(-1) ? " newest" : ""}`,
      transform: `translate(${x} ${y})`,
      "data-cell": `${cell.column},${cell.row}`,
    };
    return svg("g", attributes, ...MARKS[road](cell, letters));
  });
  const viewBox = `0 0 ${columns * CELL} ${ROWS * CELL}`;
  const ruling = grid(columns, DERIVED.some((name) => name === road) ? 2 : 1);
  return svg(
    "svg",
    { class: `road ${road}`, viewBox, preserveAspectRatio: "xMidYMin" },
    ruling,
    ...marks,
    signed && outOfSight(cells.length - shown.length),
  );
}

/**
 * How many columns show every mark, and room for the next.
 * @param {Cell[]} cells
 */
export const columnsFor = (cells) => Math.max(0, ...cells.map(({ column }) => column + 1)) + 1;

/** @param {number} count */
function outOfSight(count) {
  return svg(
    "g",
    { class: "out-of-sight" },
    svg("rect", { width: CELL, height: ROWS * CELL }),
    svg("path", { d: "M14 42 5 50 14 58Z" }),
    svg("text", { x: CELL / 2, y: 70 }, count),
  );
}

/**
 * The mark that a derived road would get next.
 * @param {DerivedRoad} road
 * @param {"red" | "blue" | null} colour
 */
export function drawAsk(road, colour) {
  const mark = colour
    ? [svg("g", { class: `mark ${colour}` }, ...MARKS[road]({ colour }, LETTERS))]
    : [];
  return svg("svg", { class: `road ask ${road}`, viewBox: "-10 -10 20 20" }, ...mark);
}

/**
 * @param {number} columns
 * @param {number} step
 */
function grid(columns, step) {
  let d = "";
  for (let at = step; at < columns; at += step) d += `M${at * CELL} 0V${ROWS * CELL}`;
  for (let at = step; at < ROWS; at += step) d += `M0 ${at * CELL}H${columns * CELL}`;
  return svg("path", { class: "grid", d });
}

/**
 * @param {string} paint
 * @param {number} r
 * @param {boolean} squared
 */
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

/** @param {boolean} squared */
function ring(squared) {
  return round("ring", 7.3, squared);
}

/** @param {number} count */
function tieCount(count) {
  return count > 1 ? [svg("text", { class: "count" }, String(count))] : [];
}

/** @param {Mark} cell */
function pairs(cell) {
  return HANDS.filter((hand) => cell[`${hand}_pair`]).map((hand) => {
    const at = hand === "banker" ? -6.3 : 6.3;
    return svg("circle", { class: `pair ${hand}`, cx: at, cy: at, r: 2.8 });
  });
}
