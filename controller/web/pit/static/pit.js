// Every table on the broker, with those that need a person first.

import { byId, el, redraw } from "/static/common/dom.js";
import { drawRoad } from "/static/common/roads.js";
import {
  byName,
  fillHand,
  follow,
  HANDS,
  live,
  onShow,
  secondsLeft,
} from "/static/common/tables.js";
import { loadWords, placeName, word } from "/static/common/words.js";

/** @typedef {FollowedTable & { bridged?: boolean, heard?: boolean }} PitTable */
/** @typedef {{ kind: string, text: string, detail: string }} Alert */

const URGENCY = ["held", "offline", "suspect", "flagged", "device"];
const WELL = ["ok", "none", "starting"];

/** @type {Map<string, HTMLElement>} */
const tiles = new Map();

/**
 * A table of a later release may have words that this catalogue lacks, so it sends its English.
 * @param {Prompt} prompt
 */
const wordsOf = ({ say, why, args, text, reason }) => ({
  text: word(say, args, text),
  detail: word(why, args, reason ?? ""),
});

/**
 * The most urgent first.
 * @param {PitTable} table
 * @returns {Alert[]}
 */
function alertsOf({ state, online, bridged, heard }) {
  const alert = (/** @type {string} */ kind, name = kind, args = {}) => ({
    kind,
    text: word(`pit.${name}`, args),
    detail: word(`pit.${name}.why`),
  });
  const ailing = Object.entries(online && state ? state.health : {}).filter(
    ([device, { status }]) => device !== "bridge" && !WELL.includes(status),
  );
  return [
    ...(state?.phase === "held" ? [{ kind: "held", ...wordsOf(state.prompt) }] : []),
    ...(bridged ? [] : [alert("offline", "bridge")]),
    ...(online ? [] : [alert("offline", heard ? "offline" : "unheard")]),
    ...(state?.suspect ? [alert("suspect")] : []),
    ...(state?.flagged ? [alert("flagged", "flagged", { count: state.flagged })] : []),
    ...ailing.map(([device, { status, detail }]) => ({
      kind: "device",
      text: `${word(`device.${device}`, {}, device)}: ${status}`,
      detail,
    })),
  ];
}

/**
 * @param {Hand} hand
 * @param {Hands} shown
 */
function drawHand(hand, shown) {
  const cards = el("div.cards");
  fillHand(cards, shown[hand]);
  const total = el("b", shown[`${hand}_total`]);
  return el(`div.hand.${hand}${shown.winner === hand ? ".won" : ""}`, total, cards);
}

/**
 * @param {State} state
 * @param {Roads} roads
 */
function drawPlay(state, roads) {
  const shown = onShow(state);
  const counts = [...HANDS, "tie"].map((side) =>
    el("span", el(`span.dot.${side}`, word(`letter.${side}`)), roads.counts[side]),
  );
  const place = [placeName(state), state.dealer].filter(Boolean).join(" · ");
  const past = shown !== state && state.phase !== "result";
  return [
    el(past ? "div.hands.past" : "div.hands", ...HANDS.map((hand) => drawHand(hand, shown))),
    drawRoad("big_road", roads.big_road, { columns: 28 }),
    el("footer", el("span.place", place), ...counts),
  ];
}

/** @param {PitTable & { alerts: Alert[] }} table */
function drawTile(table) {
  const { name, state, online, alerts, roads } = table;
  const tile = tiles.get(name) ?? el("article", el("h2", name), el("p"), el("div.body"));
  tiles.set(name, tile);
  const [, badge, body] = tile.children;
  const phase = online ? (state?.phase ?? "starting") : "offline";
  const left = secondsLeft(table);
  tile.className = alerts[0]?.kind ?? "";
  tile.classList.toggle("silent", !online);
  badge.className = `phase ${phase}`;
  badge.textContent = word(`phase.${phase}`) + (left ? ` ${Math.ceil(left)}` : "");
  redraw(body, [state, alerts], () => [
    ...alerts.map(({ kind, text, detail }) => el(`p.alert.${kind}`, el("b", text), detail)),
    state && !alerts.length && el("p.prompt", wordsOf(state.prompt).text),
    ...(state ? drawPlay(state, roads) : []),
  ]);
  return tile;
}

function draw() {
  const urgency = (/** @type {Alert[]} */ [first]) =>
    first ? URGENCY.indexOf(first.kind) : URGENCY.length;
  const tables = [...live.tables.values()]
    .map((table) => ({ ...table, alerts: alertsOf(table) }))
    .sort((a, b) => urgency(a.alerts) - urgency(b.alerts) || byName(a.name, b.name));
  const drawn = tables.map(drawTile);
  const names = tables.map(({ name }) => name);
  redraw(byId("tables"), names, () => (drawn.length ? drawn : [el("p.prompt", word("pit.empty"))]));
  const troubles = URGENCY.map((kind) => ({
    kind,
    count: tables.filter(({ alerts }) => alerts.some((alert) => alert.kind === kind)).length,
  })).filter(({ count }) => count);
  redraw(byId("summary"), [tables.length, troubles], () => [
    el(
      "span",
      word(tables.length === 1 ? "tally.table" : "tally.tables", { count: tables.length }),
    ),
    ...troubles.map((trouble) =>
      el(`span.${trouble.kind}`, word(`tally.${trouble.kind}`, trouble)),
    ),
  ]);
  const needy = tables.filter(({ alerts }) => alerts.length).length;
  document.title = (needy ? `(${needy}) ` : "") + word("pit.title");
}

await loadWords("en");
follow(draw);
setInterval(draw, 500);
