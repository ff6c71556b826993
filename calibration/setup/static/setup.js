// The five steps. The server holds the state; this shows it and passes on what the installer does.

import { cardName, RANKS, SUITS } from "/static/common/cards.js";
import { byId, el, fill, pause } from "/static/common/dom.js";
import { boxName, drawBoxes, drawMarkers } from "./overlay.js";
import { followPicture } from "./picture.js";
import { ask, attempt, onClick, say, wordsOf } from "./requests.js";

/** @import { Boxes, Layout, Point } from "./overlay.js" */
/** @typedef {{name: string, verdict: string, found: string, advice: string}} Check */
/** @typedef {Record<string, string | null>} Cards */

const DECK = SUITS.flatMap((suit) => RANKS.map((rank) => rank + suit));
const controls = byId("controls", HTMLFormElement);
const fields = [...controls.querySelectorAll("input"), ...controls.querySelectorAll("select")];

/** @type {{layout?: Layout, known: string[], controls?: Record<string, number>, video?: boolean}} */
let state = { known: [] };
let step = "aim";
let open = true;

/** @param {string} next */
function go(next) {
  step = next;
  for (const section of document.querySelectorAll("section")) section.hidden = section.id !== step;
  for (const button of byId("steps").querySelectorAll("button")) {
    button.ariaCurrent = button.dataset.step === step ? "step" : null;
    button.disabled = !state.layout && button.dataset.step !== "aim";
  }
  say("problem", "");
  showCards([]);
  showKnown();
  showControls();
  fill(byId("checks"));
  fill(byId("final-checks"));
  for (const id of ["verdict", "close", "empty-anyway"]) byId(id).hidden = true;
  if (step === "aim") fill(byId("overlay", SVGSVGElement));
  else showBoxes();
}

function showControls() {
  byId("player").hidden = !state.video;
  controls.hidden = !state.controls;
  for (const field of fields) field.value = String(state.controls?.[field.name] ?? "");
}

/** @param {Cards} cards */
function showBoxes(cards = {}) {
  const labels = Object.fromEntries(
    Object.entries(cards).map(([slot, card]) => [slot, card ? cardName(card) : "?"]),
  );
  if (state.layout) drawBoxes(state.layout, labels, step === "boxes" ? moveBoxes : undefined);
}

/** @param {Boxes} boxes */
async function moveBoxes(boxes) {
  await attempt(async () => {
    state = await ask("boxes", boxes);
  });
  showBoxes();
}

/**
 * @param {string} id
 * @param {{checks: Check[], cards?: Cards}} report
 */
function showChecks(id, report) {
  fill(
    byId(id),
    ...report.checks.map(({ name, verdict, found, advice }) =>
      el(
        `li.${verdict}`,
        el("span.tag", verdict),
        el("span", el("b", `${name}. `), found),
        el("span.advice", advice),
      ),
    ),
  );
  showBoxes(report.cards);
}

/** @param {unknown} error */
const lost = (error) => ({
  checks: [{ name: "Camera", verdict: "fail", found: wordsOf(error), advice: "" }],
});

/**
 * A guess is offered but never chosen: a wrong name would teach the camera to misread.
 * @param {{slot: string, card: string | null, guesses: string[], jpeg: string}[]} cards
 */
function showCards(cards) {
  /** @type {(label: string, list: string[]) => Element} */
  const group = (label, list) =>
    Object.assign(el("optgroup", ...list.map((card) => new Option(cardName(card), card))), {
      label,
    });
  fill(
    byId("cards"),
    ...cards.map(({ slot, card, guesses, jpeg }) => {
      const choice = Object.assign(el("select", new Option("Leave out", "")), { name: slot });
      if (guesses.length) choice.append(group("Likely", guesses));
      choice.append(group("All cards", DECK));
      choice.value = card ?? "";
      return el(
        card ? "label.pass" : "label.warn",
        Object.assign(el("img"), { src: `data:image/jpeg;base64,${jpeg}`, alt: "" }),
        card ? boxName(slot) : `${boxName(slot)}: name it`,
        choice,
      );
    }),
  );
  byId("learn").hidden = !cards.length;
  byId("read").classList.toggle("primary", !cards.length);
}

function showKnown() {
  byId("known-count").textContent = `${state.known.length} of ${DECK.length} learnt`;
  fill(
    byId("known"),
    ...DECK.map((card) => {
      const cell = el("span", cardName(card));
      cell.classList.toggle("learnt", state.known.includes(card));
      cell.classList.toggle("red", "HD".includes(card[1]));
      return cell;
    }),
  );
}

/** @param {{size: Point, markers: Point[][], edge_width: number, advice: string} | null} aim */
function showAim(aim) {
  byId("size").textContent = aim ? aim.size.join(" × ") : "–";
  byId("marker-count").textContent = aim ? `${aim.markers.length} of 4 in view` : "–";
  byId("focus", HTMLMeterElement).value = aim ? 2 / aim.edge_width : 0;
  say("aim-advice", aim?.advice ?? "");
  drawMarkers(aim?.size ?? [1, 1], aim?.markers ?? []);
}

async function followStep() {
  while (open) {
    if (step === "aim") {
      const aim = await ask("aim").catch(() => null);
      if (step === "aim") showAim(aim);
    } else if (step === "check") {
      const report = await ask("check").catch(lost);
      if (step === "check") showChecks("checks", report);
    }
    await pause(400);
  }
}

/** @param {string} action */
async function takeEmpty(action) {
  const reply = await ask(action);
  state = reply;
  if (!reply.occupied) return go("boxes");
  byId("empty-anyway").hidden = false;
  say("problem", "There seem to be cards on the table. Clear them away, and try again.");
}

/** @param {{passed: boolean, saved: boolean, profile: string}} report */
function verdictOf({ passed, saved, profile }) {
  if (passed) {
    return `Passed, and saved in ${profile}. Give that as the camera's profile in the table's settings.`;
  }
  const kept = saved
    ? "The profile holds the layout that passed earlier in this set-up."
    : "The layout was not saved.";
  return `Failed. ${kept} Put right what fails below, and check again.`;
}

for (const button of document.querySelectorAll("button")) {
  const next = button.dataset.step;
  if (next) button.onclick = () => go(next);
}
controls.onchange = () =>
  attempt(async () => {
    if (!controls.reportValidity()) return;
    const wanted = fields.map(({ name, value }) => [name, value ? Number(value) : null]);
    state = await ask("controls", Object.fromEntries(wanted));
  });
onClick("lock", async () => {
  state = await ask("lock");
  showControls();
});
onClick("take-empty", () => takeEmpty("empty"));
onClick("empty-anyway", () => takeEmpty("empty-anyway"));
onClick("find", async () => {
  state = await ask("find");
  showBoxes();
});
onClick("swap-hands", () => {
  /** @param {string} slot */
  const other = (slot) => (slot.startsWith("player") ? "banker" : "player") + slot.slice(-2);
  const boxes = Object.entries(state.layout?.boxes ?? {});
  return moveBoxes(Object.fromEntries(boxes.map(([slot, corners]) => [other(slot), corners])));
});
onClick("read", async () => {
  const { cards } = await ask("cards");
  if (step === "deck") showCards(cards);
});
onClick("learn", async () => {
  const named = [...byId("cards").querySelectorAll("select")].filter((choice) => choice.value);
  const reply = await ask("learn", Object.fromEntries(named.map((one) => [one.name, one.value])));
  state = reply;
  showCards([]);
  showKnown();
  if (reply.missed.length) {
    const advice = "it does not look like the card named. Check the name, and lay it again.";
    say("problem", `Could not learn ${reply.missed.join(", ")}: ${advice}`);
  }
});
onClick("forget", async () => {
  if (!confirm("Forget every card that has been learnt?")) return;
  state = await ask("forget");
  showKnown();
});
onClick("finish", async () => {
  say("verdict", "");
  fill(byId("final-checks"));
  const report = await ask("finish");
  showChecks("final-checks", report);
  say("verdict", verdictOf(report));
  byId("verdict").className = report.passed ? "pass" : "fail";
  byId("close").hidden = false;
});
onClick("close", async () => {
  await ask("close");
  open = false;
  for (const button of document.querySelectorAll("button")) button.hidden = true;
  say("no-picture", "The set-up is closed, and the camera is free.");
});

followPicture(() => open);
await attempt(async () => {
  state = await ask("state");
});
go("aim");
followStep();
