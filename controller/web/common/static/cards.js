// Playing cards as SVG, 250 by 350. The page gives them a width.
//
//   drawCard("TH")   the ten of hearts
//   drawCard(null)   a card's back

import { svg } from "./dom.js";

export const RANKS = [..."A23456789TJQK"];
export const SUITS = [..."SHDC"];

/**
 * Each is about 100 high, centred on the origin.
 * @type {Record<string, string>}
 */
const SUIT_PATHS = {
  S: "M0-50C10-30 43-14 43 11 43 35 14 40 4 22 5 36 9 44 17 50H-17C-9 44-5 36-4 22-14 40-43 35-43 11-43-14-10-30 0-50Z",
  H: "M0 48C-10 26-46 4-46-22-46-52-7-55 0-24 7-55 46-52 46-22 46 4 10 26 0 48Z",
  D: "M0-52Q17-23 39 0 17 23 0 52-17 23-39 0-17-23 0-52Z",
  C: "M-11-8A22 22 0 1 1 11-8 22 22 0 1 1 4 18C5 35 9 44 17 50H-17C-9 44-5 35-4 18A22 22 0 1 1-11-8Z",
};
/** @type {Record<string, string>} */
const SUIT_SIGNS = { S: "♠", H: "♥", D: "♦", C: "♣" };

/**
 * Pips as [across, down], each from -1 to 1.
 * @param {number[]} downs
 */
const sides = (...downs) =>
  downs.flatMap((down) => [
    [-1, down],
    [1, down],
  ]);
/** @param {number[]} downs */
const middle = (...downs) => downs.map((down) => [0, down]);
/** @type {Record<string, number[][]>} */
const PIPS = {
  2: middle(-1, 1),
  3: middle(-1, 0, 1),
  4: sides(-1, 1),
  5: [...sides(-1, 1), ...middle(0)],
  6: sides(-1, 0, 1),
  7: [...sides(-1, 0, 1), ...middle(-0.5)],
  8: [...sides(-1, 0, 1), ...middle(-0.5, 0.5)],
  9: [...sides(-1, -1 / 3, 1 / 3, 1), ...middle(0)],
  T: [...sides(-1, -1 / 3, 1 / 3, 1), ...middle(-2 / 3, 2 / 3)],
};

// The upper half of each court figure, back to front, as [paint, path].
const FACE = [
  ["skin", "M-9-62H9V-44H-9Z"],
  ["skin", "M-18-98H18V-76Q17-55 0-53-17-55-18-76Z"],
  ["line", "M-13-86q5-3 9 0M4-86q5-3 9 0M0-84l-3 12h5M-5-65q5 3 10 0"],
  ["black", "M-10-81a1.5 1.5 0 1 0 0-.1M7-81a1.5 1.5 0 1 0 0-.1"],
];
const ROBE = [
  ["robe", "M-56 0V-26Q-46-46-14-51H14Q46-46 56-26V0Z"],
  ["trim", "M-22-49H22L12 0H-12Z"],
  ["gold", "M-33-47-21-50-9 0H-21ZM33-47 21-50 9 0H21Z"],
  ["white", "M-21-51Q0-40 21-51L17-37Q0-27-17-37Z"],
  ["gold", "M0-25 6-16 0-7-6-16ZM-43-28l5 7-5 7-5-7ZM43-28l5 7-5 7-5-7Z"],
  ["line", "M-56-7H-23M56-7H23M-29-39l9-2M-26-29l8-2M-24-19l8-2M29-39l-9-2M26-29l-8-2M24-19l-8-2"],
];
/** @type {Record<string, string[][]>} */
const COURTS = {
  K: [
    ["white", "M-20-98Q-32-72-27-58-20-52-14-58H14Q20-52 27-58 32-72 20-98Z"],
    ...ROBE,
    ...FACE,
    [
      "white",
      "M-18-74Q-12-62-6-62H6Q12-62 18-74 20-48 0-36-20-48-18-74ZM0-70Q-9-72-13-63-5-63 0-67 5-63 13-63 9-72 0-70Z",
    ],
    ["gold", "M-22-96-29-126-14-113 0-131 14-113 29-126 22-96Z"],
    ["robe", "M-23-103H23L22-95H-22ZM0-119l4 6-4 6-4-6Z"],
    ["white", "M42-52V-118L46-128 50-118V-52Z"],
    ["gold", "M36-56H55V-50H49V-34H43V-50H36Z"],
  ],
  Q: [
    ["gold", "M-19-101Q-31-84-28-68-38-54-30-42H30Q38-54 28-68 31-84 19-101Z"],
    ...ROBE,
    ...FACE,
    ["gold", "M-19-100H19V-82Q8-88 0-97-8-88-19-82Z"],
    ["lips", "M-5-65Q0-69 5-65 0-60-5-65Z"],
    ["robe", "M-19-100-25-120Q-15-121-11-113-8-124 0-128 8-124 11-113 15-121 25-120L19-100Z"],
    ["gold", "M-20-105H20L19-98H-19Z"],
    ["line", "M44-38V-80M44-58q8-2 9-11"],
    ["robe", "M39-93a5 5 0 1 1 10 0 5 5 0 1 1 0 10 5 5 0 1 1-10 0 5 5 0 1 1 0-10Z"],
    ["gold", "M41-88a3 3 0 1 0 0-.1Z"],
  ],
  J: [
    ["gold", "M-20-98Q-29-78-27-66-21-58-14-64H14Q21-58 27-66 29-78 20-98Z"],
    ...ROBE,
    ...FACE,
    ["white", "M4-112Q12-134 34-129 26-114 12-108Z"],
    ["robe", "M-21-96Q-36-106-26-116-2-125 24-114 32-104 21-96Z"],
    ["trim", "M-22-102H22V-94H-22Z"],
    ["gold", "M43-36V-104H47V-36Z"],
    ["white", "M45-127Q55-112 45-98 35-112 45-127Z"],
  ],
};

/** @param {string} rank */
export const rankName = (rank) => (rank === "T" ? "10" : rank);
/** @param {string} card */
export const cardName = (card) => rankName(card[0]) + (SUIT_SIGNS[card[1]] ?? "");
/** @param {string} suit */
const ink = (suit) => (suit === "H" || suit === "D" ? "red" : "black");

/** @param {string} suit */
export function drawSuit(suit) {
  const attributes = { class: `suit ${ink(suit)}`, viewBox: "-55 -55 110 110", role: "img" };
  return svg("svg", { ...attributes, "aria-label": SUIT_SIGNS[suit] }, pip(suit, 0, 0, 1));
}

/** @param {string | null} card */
export function drawCard(card) {
  return svg(
    "svg",
    {
      class: `card ${card ? ink(card[1]) : "back"}`,
      viewBox: "-125 -175 250 350",
      role: "img",
      "aria-label": card ? cardName(card) : "?",
      "data-card": card ?? "",
    },
    svg("rect", { class: "stock", x: -124, y: -174, width: 248, height: 348, rx: 16 }),
    ...(card ? face(card) : back()),
  );
}

/**
 * @param {string} suit
 * @param {number} x
 * @param {number} y
 * @param {number} scale
 */
function pip(suit, x, y, scale, upsideDown = false) {
  const transform = `translate(${x} ${y}) scale(${scale}) rotate(${upsideDown ? 180 : 0})`;
  return svg("path", { d: SUIT_PATHS[suit] ?? "", transform });
}

/** @param {() => SVGElement[]} draw */
function bothWaysUp(draw) {
  return [0, 180].map((angle) => svg("g", { transform: `rotate(${angle})` }, ...draw()));
}

/** @param {string} card */
function face(card) {
  const [rank, suit] = card;
  const narrow = rank === "T" ? { textLength: 56, lengthAdjust: "spacingAndGlyphs" } : {};
  const indices = bothWaysUp(() => [
    svg("text", { x: -90, y: -110, ...narrow }, rankName(rank)),
    pip(suit, -90, -74, 0.42),
  ]);
  if (rank in COURTS) return [...court(rank, suit), ...indices];
  if (rank === "A") return [pip(suit, 0, 0, suit === "S" ? 1.45 : 1.15), ...indices];
  const pips = (PIPS[rank] ?? []).map(([x, y]) => pip(suit, x * 39, y * 106, 0.47, y > 0));
  return [...pips, ...indices];
}

/**
 * @param {string} rank
 * @param {string} suit
 */
function court(rank, suit) {
  return [
    svg("rect", { class: "frame", x: -59, y: -140, width: 118, height: 280, rx: 4 }),
    ...bothWaysUp(() => [
      svg(
        "g",
        { class: "figure" },
        ...COURTS[rank].map(([paint, d]) => svg("path", { class: paint, d })),
      ),
      pip(suit, -44, -122, 0.2),
    ]),
  ];
}

function back() {
  let lattice = "";
  for (let x = -90; x <= 90; x += 20) {
    for (let y = -140; y <= 140; y += 20) lattice += `M${x} ${y - 10}l10 10-10 10-10-10Z`;
  }
  return [
    svg("rect", { class: "field", x: -110, y: -160, width: 220, height: 320, rx: 8 }),
    svg("path", { class: "lattice", d: `${lattice}M-100-150H100V150H-100Z` }),
    svg("circle", { class: "medal", r: 50 }),
    svg("circle", { class: "medal", r: 42 }),
    svg("path", { class: "star", d: "M0-36 8-8 36 0 8 8 0 36-8 8-36 0-8-8Z" }),
  ];
}
