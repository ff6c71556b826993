// The player's page: the choice of table, the deal and the roads.

import { byId, el, redraw } from "/static/common/dom.js";
import { DERIVED, drawAsk, drawRoad, ROADS } from "/static/common/roads.js";
import { byName, fillHand, HANDS, onShow, secondsLeft } from "/static/common/tables.js";
import { LANGUAGES, loadWords, placeName, word } from "/static/common/words.js";
import { amount, denominations } from "./chips.js";
import { balance, follow, game, slips } from "./feed.js";
import { isOpen, layout } from "./layout.js";
import { announce, drawSlips } from "./notices.js";
import { kept, post } from "./session.js";
import { sum } from "./slip.js";

const COLUMNS = {
  bead_plate: 10,
  big_road: 26,
  big_eye_boy: 28,
  small_road: 14,
  cockroach_pig: 14,
};
const WINNERS = ["player", "banker", "tie"];
const HURRY_SECONDS = 5;
const TICK_MS = 200;

// The page never moves to another table by itself, where the next tap would bet.
let chosen = new URLSearchParams(location.search).get("table") ?? kept("table");
const names = () => [...game.tables.keys()].sort(byName);
const current = () => game.tables.get(chosen ?? "");
const drawLayout = layout(current, draw);

/** @param {string} name */
function choose(name) {
  chosen = kept("table", name);
  const address = new URL(location.href);
  if (address.searchParams.has("table")) address.searchParams.set("table", name);
  history.replaceState(null, "", address);
}

/**
 * Whether bets are taken is always as it is now; the rest is as the video has it.
 * @param {PlayedTable} table
 */
function status(table) {
  const { phase, prompt, last } = table.shown.state;
  if (!table.online) return [word("play.offline"), word("play.safe")];
  if (isOpen(table)) return [word("say.place-bets"), word(table.state.prompt.why, prompt.args)];
  if (phase === "held") return [word("board.wait"), word("play.checking")];
  if (phase === "burning") return [word("board.burn"), ""];
  if (phase === "idle")
    return [word(prompt.say === "say.shuffle" ? "board.shuffle" : "play.closed"), ""];
  if (phase !== "result" || !last) return [word("why.no-more-bets"), ""];
  const { say, why, args } = last.announcement;
  return [word(say, args), word(why, args)];
}

/** @param {PlayedTable} table */
function drawDeal(table) {
  const { state } = table.shown;
  const hands = onShow(state);
  for (const hand of HANDS) {
    const won = state.phase === "result" && (hands.winner === hand || hands.winner === "tie");
    fillHand(byId(`${hand}-cards`), hands[hand]);
    byId(`${hand}-total`).textContent = String(hands[`${hand}_total`] ?? "");
    byId(hand).classList.toggle("past", hands !== state && state.phase !== "result");
    byId(hand).classList.toggle("won", won);
  }
  const [say, why] = status(table);
  redraw(byId("say"), say, () => [say]);
  byId("why").textContent = why;
  const left = isOpen(table) && secondsLeft(table);
  byId("clock").className = !left ? "" : left <= HURRY_SECONDS ? "running short" : "running";
  byId("clock").style.setProperty("--left", String(left ? left / (table.seconds ?? left) : 0));
  byId("seconds").textContent = left ? String(Math.ceil(left)) : "";
}

/** @param {Picture} picture */
function drawRoads({ state, roads }) {
  const letters = Object.fromEntries(WINNERS.map((side) => [side, word(`letter.${side}`)]));
  redraw(byId("roads"), [roads.bead_plate, roads.big_road], () =>
    ROADS.map((road) => drawRoad(road, roads[road], { columns: COLUMNS[road], letters })),
  );
  redraw(byId("counts"), [state.shoe, state.coup, roads.counts, roads.ask], () => [
    el("span.place", placeName(state)),
    ...WINNERS.map((side) => el("span", el(`i.dot.${side}`, letters[side]), roads.counts[side])),
    ...HANDS.map((hand) =>
      el(
        `span.next.${hand}`,
        `${letters[hand]}?`,
        ...DERIVED.map((road) => drawAsk(road, roads.ask[hand][road])),
      ),
    ),
  ]);
}

function drawTabs() {
  const tabs = byId("tables");
  redraw(tabs, names(), () => names().map((name) => el("button", el("b", name), el("small"))));
  tabs.querySelectorAll("button").forEach((tab, at) => {
    const table = game.tables.get(names()[at]);
    if (!table) return;
    const left = isOpen(table) && secondsLeft(table);
    tab.setAttribute("aria-pressed", String(table.name === chosen));
    tab.className = isOpen(table) ? "open" : "";
    tab.children[1].textContent = left
      ? word("play.seconds", { seconds: Math.ceil(left) })
      : status(table)[0];
    tab.onclick = () => {
      choose(table.name);
      draw();
    };
  });
}

function drawMoney() {
  const [funds, unit] = [balance(), (current() ?? game.tables.get(names()[0]))?.state];
  const staked = slips().reduce((all, slip) => all + (slip.returned ? 0 : sum(slip.bets)), 0);
  byId("sums").hidden = funds === null || !unit;
  if (funds === null || !unit) return;
  byId("balance-name").textContent = word(game.play ? "play.play-money" : "play.balance");
  byId("balance").textContent = amount(funds, unit);
  byId("in-play").textContent = amount(staked, unit);
  byId("top-up").hidden = !(game.play && funds < denominations(unit)[1]);
}

function draw() {
  if (chosen === null && game.tables.size) choose(names()[0]);
  const table = current();
  byId("waiting").textContent = word(game.shut ? `play.shut.${game.shut}` : "play.waiting");
  byId("waiting").hidden = Boolean(table);
  byId("table").hidden = !table;
  byId("trouble").hidden = game.linked;
  document.body.classList.toggle("stale", !game.linked);
  drawTabs();
  drawMoney();
  if (!table) return;
  drawDeal(table);
  drawLayout(table);
  drawRoads(table.shown);
  drawSlips();
}

function browsersLanguage() {
  const tags = navigator.languages.map((tag) => new Intl.Locale(tag).maximize());
  const names = tags.flatMap(({ language, script }) => [`${language}-${script}`, language]);
  return names.find((name) => name in LANGUAGES) ?? "en";
}

await loadWords(browsersLanguage());
document.title = word("play.title");
byId("top-up").onclick = () => post("/api/top-up", {});
follow(draw, announce);
setInterval(() => {
  if ([...game.tables.values()].some((table) => secondsLeft(table) !== null)) draw();
}, TICK_MS);
