import { byId, el, redraw } from "/static/common/dom.js";
import { DERIVED, drawAsk, drawRoad } from "/static/common/roads.js";
import {
  byName,
  fillHand,
  follow,
  HANDS,
  live,
  onShow,
  secondsLeft,
} from "/static/common/tables.js";
import { brief, denominations, drawChip, drawStack, money, sum } from "./chips.js";
import { acceptedSlip, betsAt, lastSlip, place, post, undoable } from "./slip.js";

const MAIN = ["player_pair", "player", "tie", "banker", "banker_pair"];
const COLUMNS = {
  bead_plate: 10,
  big_road: 26,
  big_eye_boy: 28,
  small_road: 14,
  cockroach_pig: 14,
};
const REFUSALS = {
  closed: "Too late: betting is closed",
  limit: "That is over the table's limit",
  funds: "Not enough play money",
  "both-sides": "Back Player or Banker, not both",
  unanswered: "The table has not answered yet",
};
const NOTICE_MS = 3500;

let chosenTable = null;
let chosenChip = 1;
let noticeTimer;
const announced = new Map(); // by table: its settlements as last drawn

const names = () =>
  [...live.tables.keys()].filter((name) => live.tables.get(name).state).sort(byName);
const current = () => live.tables.get(chosenTable);
const title = (bet) => bet.replaceAll("_", " ");
const isOpen = (table) =>
  live.linked && table.online && table.state.phase === "betting" && secondsLeft(table) !== 0;

function notice(text, kind = "") {
  Object.assign(byId("notice"), { textContent: text, className: `shown ${kind}` });
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => byId("notice").classList.remove("shown"), NOTICE_MS);
}

function change(bets, remember = true) {
  const table = current();
  if (bets.player && bets.banker) return notice(REFUSALS["both-sides"]);
  const over = Object.keys(bets).find((bet) => bets[bet] > table.state.limits[bet]?.[1]);
  if (over) return notice(`The most on ${title(over)} is ${money(table.state.limits[over][1])}`);
  if (remember) undoable(table).push(betsAt(table));
  place(table, bets, (answer) => {
    if (answer !== "accepted") notice(REFUSALS[answer] ?? `Refused: ${answer}`);
    draw();
  });
  return draw();
}

function addChip(bet) {
  const { limits } = current().state;
  const bets = betsAt(current());
  const stake = (bets[bet] ?? 0) + denominations(limits)[chosenChip];
  change({ ...bets, [bet]: Math.max(stake, limits[bet][0]) });
}

function odds(pays) {
  const wins = Object.entries(pays ?? {}).filter(([, pay]) => pay !== "0");
  if (wins.length > 1 && !pays.win)
    return `up to ${Math.max(...wins.map(([, pay]) => parseFloat(pay)))}:1`;
  const worded = ([line, pay]) => `${pay}:1${title(` ${line}`).replace(" win", "")}`;
  return wins.map(worded).join(" · ");
}

function drawSpot(bet, { limits, pays }) {
  const side = ["player", "banker", "tie"].find((name) => bet.startsWith(name)) ?? "other";
  const spot = el(
    `button.spot.${side}`,
    el("b", title(bet)),
    el("span.odds", odds(pays[bet])),
    el("span.stack"),
    el("small", limits[bet].map(brief).join(" – ")),
  );
  spot.dataset.bet = bet;
  spot.onclick = () => addChip(bet);
  return spot;
}

function drawLayout(table) {
  const { state } = table;
  const values = denominations(state.limits);
  const rows = {
    "main-bets": MAIN.filter((bet) => bet in state.limits),
    "side-bets": Object.keys(state.limits).filter((bet) => !MAIN.includes(bet)),
  };
  for (const [id, bets] of Object.entries(rows)) {
    redraw(byId(id), [state.limits, state.pays], () => bets.map((bet) => drawSpot(bet, state)));
  }
  const [bets, slip, open] = [betsAt(table), acceptedSlip(table), isOpen(table)];
  for (const spot of document.querySelectorAll(".spot")) {
    const { bet } = spot.dataset;
    const amount = (slip?.returned ?? bets)[bet];
    spot.disabled = !open;
    spot.classList.toggle("pending", bets[bet] !== slip?.bets[bet]);
    const winner =
      state.phase === "result" && (state.last?.winner === bet || state.last?.[bet] === true);
    spot.classList.toggle("won", winner || slip?.returned?.[bet] > bets[bet]);
    redraw(spot.querySelector(".stack"), [amount], () => (amount ? drawStack(amount, values) : []));
  }
  redraw(byId("chips"), values, () =>
    values.map((value, rank) =>
      Object.assign(drawChip("button", rank, value), { onclick: () => pick(rank) }),
    ),
  );
  [...byId("chips").children].forEach((chip, rank) =>
    chip.setAttribute("aria-pressed", rank === chosenChip),
  );
  byId("undo").disabled = !open || !undoable(table).length;
  byId("clear").disabled = byId("double").disabled = !open || !sum(bets);
  byId("repeat").disabled = !open || sum(bets) > 0 || !lastSlip(table);
  byId("top-up").hidden = !(live.balance < values[1]);
}

function pick(rank) {
  chosenChip = rank;
  draw();
}

function words({ online, state }) {
  if (!online) return ["Table offline", "Accepted bets are safe"];
  if (state.phase === "held") return ["Please wait", "The dealer is checking the cards"];
  if (state.phase === "dealing") return ["No more bets", ""];
  if (state.phase === "burning") return ["New shoe", "Burning cards"];
  if (state.phase === "idle")
    return [state.prompt.say === "say.shuffle" ? "Shuffling" : "Betting is closed", ""];
  const { text, reason } =
    state.phase === "result" ? (state.last?.announcement ?? state.prompt) : state.prompt;
  return [text, reason ?? ""];
}

function drawDeal(table) {
  const shown = onShow(table.state);
  for (const hand of HANDS) {
    fillHand(byId(hand).querySelector(".cards"), shown[hand]);
    byId(hand).querySelector("b").textContent = shown[`${hand}_total`] ?? "";
    byId(hand).classList.toggle("past", shown !== table.state && table.state.phase !== "result");
    byId(hand).classList.toggle(
      "won",
      table.state.phase === "result" && [hand, "tie"].includes(shown.winner),
    );
  }
  const [say, why] = words(table);
  redraw(byId("say"), say, () => [say]);
  byId("why").textContent = why;
  const left = secondsLeft(table);
  byId("clock").className = !left ? "" : left <= 5 ? "running short" : "running";
  byId("clock").style.setProperty("--left", left ? left / table.seconds : 0);
  byId("seconds").textContent = left ? Math.ceil(left) : "";
}

function drawRoads({ state, roads }) {
  redraw(byId("roads"), roads.bead_plate, () =>
    Object.entries(COLUMNS).map(([road, columns]) => drawRoad(road, roads[road], { columns })),
  );
  const dot = (side) => el(`i.dot.${side}`, side[0].toUpperCase());
  const ask = (hand) => DERIVED.map((road) => drawAsk(road, roads.ask[hand][road]));
  redraw(byId("counts"), [state.shoe, state.coup, roads.counts], () => [
    el("span.place", `Shoe ${state.shoe} · Coup ${state.coup}`),
    ...[...HANDS, "tie"].map((side) => el("span", dot(side), roads.counts[side])),
    ...HANDS.map((hand) => el(`span.next.${hand}`, `${hand[0].toUpperCase()}?`, ...ask(hand))),
  ]);
}

function drawSlip({ coup, bets, returned, revision }) {
  const net = sum(returned) - sum(bets);
  const [kind, outcome] = !returned
    ? ["open", "In play"]
    : net === 0
      ? ["", "Returned"]
      : [net > 0 ? "gain" : "loss", `${net > 0 ? "+" : "−"}${money(Math.abs(net))}`];
  const stakes = Object.entries(bets).map(([bet, stake]) => `${title(bet)} ${brief(stake)}`);
  const place = `Coup ${coup}${revision ? ", corrected" : ""}`;
  return el(`li.${kind}`, el("span", place), el("b", outcome), el("small", stakes.join(" · ")));
}

function announce(table) {
  const key = ({ shoe, coup, revision }) => `${shoe}/${coup}/${revision}`;
  const settled = table.slips.filter((slip) => slip.returned);
  const before = announced.get(table.name);
  announced.set(table.name, settled.map(key));
  const slip = before && settled.find((slip) => !before.includes(key(slip)));
  if (!slip) return;
  const [back, where] = [sum(slip.returned), table.name === chosenTable ? "" : ` at ${table.name}`];
  if (slip.revision) notice(`Coup ${slip.coup}${where} was corrected: it returns ${money(back)}`);
  else if (back > sum(slip.bets)) notice(`You win ${money(back)}${where}`, "win");
  else if (back) notice(`${money(back)} returned${where}`);
}

function drawTabs() {
  redraw(byId("tables"), names(), () =>
    names().map((name) => {
      const onclick = () => {
        chosenTable = name;
        draw();
      };
      return Object.assign(el("button", el("b", name), el("small")), { onclick });
    }),
  );
  names().forEach((name, at) => {
    const [tab, table] = [byId("tables").children[at], live.tables.get(name)];
    const left = secondsLeft(table);
    tab.setAttribute("aria-pressed", name === chosenTable);
    tab.className = isOpen(table) ? "open" : "";
    tab.lastChild.textContent = left ? `${Math.ceil(left)} s to bet` : words(table)[0];
  });
}

function draw() {
  if (!names().includes(chosenTable)) chosenTable = names()[0];
  const table = current();
  byId("waiting").hidden = Boolean(table);
  byId("table").hidden = !table;
  byId("balance").textContent = money(live.balance ?? 0);
  byId("in-play").textContent = money(live.in_play ?? 0);
  drawTabs();
  live.tables.forEach(announce);
  if (!table) return;
  drawDeal(table);
  drawLayout(table);
  drawRoads(table);
  redraw(byId("slips"), table.slips, () => table.slips.map(drawSlip));
}

byId("undo").onclick = () => change(undoable(current()).pop(), false);
byId("clear").onclick = () => change({});
byId("repeat").onclick = () => change(lastSlip(current()).bets);
byId("double").onclick = () =>
  change(
    Object.fromEntries(Object.entries(betsAt(current())).map(([bet, stake]) => [bet, 2 * stake])),
  );
byId("top-up").onclick = () => post("/api/top-up", {});

follow(draw);
setInterval(
  () => [...live.tables.values()].some((table) => secondsLeft(table) !== null) && draw(),
  200,
);
