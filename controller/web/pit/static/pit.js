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

const URGENCY = ["held", "offline", "device", undefined];
const SUMMARIES = { held: "held", offline: "offline", device: "with a device down" };

const tiles = new Map();
const trouble = (table) => table.alerts[0]?.kind;

function drawHand(hand, shown) {
  const cards = el("div.cards");
  fillHand(cards, shown[hand]);
  const total = el("b", shown[`${hand}_total`] ?? "");
  return el(`div.hand.${hand}${shown.winner === hand ? ".won" : ""}`, total, cards);
}

function drawPlay({ state, roads }) {
  const shown = onShow(state);
  const counts = [...HANDS, "tie"].map((side) =>
    el("span", el(`span.dot.${side}`, side[0].toUpperCase()), roads.counts[side]),
  );
  const place = [`Shoe ${state.shoe}`, `Coup ${state.coup}`, state.dealer]
    .filter(Boolean)
    .join(" · ");
  const past = shown !== state && state.phase !== "result";
  return [
    el(past ? "div.hands.past" : "div.hands", ...HANDS.map((hand) => drawHand(hand, shown))),
    drawRoad("big_road", roads.big_road, { columns: 28 }),
    el("footer", el("span.place", place), ...counts),
  ];
}

function drawTile(table) {
  const { name, state, online, alerts } = table;
  if (!tiles.has(name)) tiles.set(name, el("article", el("h2"), el("p"), el("div.body")));
  const tile = tiles.get(name);
  const [heading, badge, body] = tile.children;
  const phase = online ? (state?.phase ?? "starting") : "offline";
  const left = secondsLeft(table);
  tile.className = trouble(table) ?? "";
  heading.textContent = name;
  badge.className = `phase ${phase}`;
  badge.textContent = left ? `${phase} ${Math.ceil(left)}` : phase;
  redraw(body, [state, alerts], () => [
    ...alerts.map(({ kind, text, detail }) => el(`p.alert.${kind}`, el("b", text), detail ?? "")),
    ...(state && !alerts.length ? [el("p.prompt", state.prompt.text)] : []),
    ...(state ? drawPlay(table) : []),
  ]);
  return tile;
}

function draw() {
  const urgency = (table) => URGENCY.indexOf(trouble(table));
  const tables = [...live.tables.values()].sort(
    (a, b) => urgency(a) - urgency(b) || byName(a.name, b.name),
  );
  const drawn = tables.map(drawTile);
  redraw(
    byId("tables"),
    tables.map((table) => table.name),
    () => drawn,
  );
  const troubles = Object.keys(SUMMARIES)
    .map((kind) => [
      kind,
      tables.filter((table) => table.alerts.some((alert) => alert.kind === kind)).length,
    ])
    .filter(([, count]) => count);
  redraw(byId("summary"), [tables.length, troubles], () => [
    el("span", `${tables.length} ${tables.length === 1 ? "table" : "tables"}`),
    ...troubles.map(([kind, count]) => el(`span.${kind}`, `${count} ${SUMMARIES[kind]}`)),
  ]);
  const needy = tables.filter(trouble).length;
  document.title = needy ? `(${needy}) Pit` : "Pit";
}

follow(draw);
setInterval(draw, 500);
