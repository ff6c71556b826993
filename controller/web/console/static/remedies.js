// The actions on offer: where each is shown, its key, and what it asks before it is sent.

import { el, redraw } from "/static/common/dom.js";
import { cardIn } from "/static/common/felt.js";
import { LANGUAGES, loadWords, placeName, word } from "/static/common/words.js";
import { spend } from "./buttons.js";
import { askCause, correct, slotOptions } from "./correcting.js";
import { desk, post, Refused, seen, table } from "./desk.js";
import { openKeying } from "./keying.js";
import { changeDealer, postApproved, signOut } from "./people.js";
import { ask, askCard, askNumber, askText, choose, confirm, options, orBack } from "./sheets.js";

/**
 * After the menu's own key. Actions that share a key are never offered together.
 * @type {Record<string, string>}
 */
export const KEYS = {
  "open-betting": "1",
  "close-betting": "1",
  confirm: "1",
  turn: "2",
  "end-burn": "2",
  "replace-card": "3",
  "take-back": "4",
  rebuild: "5",
  "label-shoe": "5",
  "discard-extra": "6",
  "keep-extra": "7",
  "cut-card": "8",
  "withdraw-cut-card": "8",
  pause: "9",
  resume: "9",
  void: "0",
  "new-shoe": "/",
};

const MOST_IN_THE_BAR = 5; // the menu has them all
const SUPERVISORS_MENU = ["acknowledge", "clear-shoe"];
const MENU_ONLY = [...SUPERVISORS_MENU, "handover", "pause", "new-shoe"];
const WHEN_CHECKING = ["replace-card", "take-back", "void"];
const CUT_CARD = ["cut-card", "withdraw-cut-card"];
// These mean the same whatever has happened in the coup since the screen was drawn.
const TIMELESS = ["pause", "resume", ...CUT_CARD];

const LATE_PRESS_MS = 1500;

let betting = false;
let closingHere = false;
let closedAt = -Infinity; // when betting last closed, other than by a press on this console

/** @param {OwnTable | null} latest */
export function watchBetting(latest) {
  const open = latest?.state.phase === "betting";
  if (open === betting) return;
  if (latest && !open && !closingHere) closedAt = performance.now();
  [betting, closingHere] = [open, false];
}

/**
 * The table's actions, and a second way to start a shoe: with its label.
 * @param {OwnState} state
 */
const offered = ({ console: { actions } }) =>
  actions.flatMap((name) => (name === "new-shoe" ? [name, "label-shoe"] : name));

/**
 * @param {OwnState} state
 * @param {boolean} keying
 */
export function barActions(state, keying) {
  // With no disk, the table can do nothing that it could not write down.
  if (state.health.disk.status === "failing" && state.phase === "held") return [];
  const main = state.console.main_action;
  const held = state.phase === "held";
  const shown = (/** @type {string} */ name) => {
    if (name === main) return false; // it comes first
    if (name === "label-shoe") return main === "new-shoe";
    if (name === "key-card") return !keying && (held || state.console.scanner === "none");
    if (CUT_CARD.includes(name)) return !held && main !== "confirm";
    if (WHEN_CHECKING.includes(name))
      return held || main === "confirm" || (keying && name === "take-back");
    return !MENU_ONLY.includes(name);
  };
  // Open betting goes as far as it can from where Close betting was.
  const others = offered(state)
    .filter(shown)
    .sort((a, b) => Number(a === "open-betting") - Number(b === "open-betting"));
  return [...(main ? [main] : []), ...others].slice(0, MOST_IN_THE_BAR);
}

/** @param {string} chosen */
export async function perform(chosen) {
  const { state } = table();
  const name = chosen === "label-shoe" ? "new-shoe" : chosen;
  /** @type {object} */
  let body = seen();
  spend();
  if (name === "key-card") return openKeying();
  if (name === "close-betting") closingHere = true;
  if (name === "replace-card") body = { ...body, ...(await askReplacement(state)) };
  if (name === "void") body = { ...body, why: await askCause(word("ask.void", state)) };
  if (CUT_CARD.includes(name) || (name === "new-shoe" && name !== state.console.main_action))
    await confirm(word(`ask.${name}`));
  if (chosen === "label-shoe") body = { ...body, label: await askText(word("ask.label")) };
  if (TIMELESS.includes(name)) body = { ...seen(), version: null };
  if (name === "new-shoe") body = { ...body, version: null };
  const grave = table().state.console.supervisor_reasons[name];
  return grave ? postApproved(name, () => body, grave) : post(name, body);
}

/** @param {OwnState} state */
async function askReplacement(state) {
  const items = slotOptions((slot) => cardIn(state, slot)).filter(({ name }) =>
    cardIn(state, name),
  );
  for (;;) {
    const slot = await ask(word("ask.which-card"), (answer) => {
      const { buttons, onKey } = options(items, answer);
      return { body: el("div.places", ...buttons), onKey };
    });
    const card = await orBack(askCard(word(`slot.${slot}`)));
    if (card) return { slot, card };
  }
}

// Its keys are fixed, so it can follow the table while it is open.
export async function menu() {
  /** @type {Record<string, () => Promise<unknown>>} */
  const submenus = { supervisor: supervisorsMenu, staff: staffMenu, language: languageMenu };
  const name = await ask(word("console.menu"), (answer) => {
    const [notes, list] = [el("ul.notes"), el("div.options")];
    let listed = options([], answer);

    function refresh() {
      const { state } = table();
      const items = menuItems(state);
      listed = options(items, answer);
      redraw(list, items, () => listed.buttons);
      redraw(notes, troubles(state), () => troubles(state).map((text) => el("li", text)));
    }

    refresh();
    return { body: el("div.menu", notes, list), onKey: (key) => listed.onKey(key), refresh };
  });
  // Opening and closing share a key and a place here, so this press may have been meant to close.
  if (name === "open-betting" && performance.now() - closedAt < LATE_PRESS_MS)
    throw new Refused({ reason: "just-closed" });
  return name in submenus ? submenus[name]() : perform(name);
}

/** @param {OwnState} state */
function menuItems(state) {
  const order = (/** @type {{ key: string }} */ item) => "1234567890/".indexOf(item.key);
  const actions = offered(state)
    .filter((name) => name !== "handover" && !SUPERVISORS_MENU.includes(name))
    .map((name) => ({
      name,
      label: word(`do.${name}`),
      key: KEYS[name],
      kind: name === "void" ? "grave" : "",
    }))
    .sort((one, other) => order(one) - order(other));
  const more = Object.entries({ supervisor: "*", staff: "-", language: "+" });
  return [
    ...actions,
    ...more.map(([name, key]) => ({
      name,
      label: `${word(`console.${name}`)}…`,
      key,
      kind: "quiet",
    })),
  ];
}

/**
 * The daemon's own account, in English, for whoever is called over.
 * @param {OwnState} state
 */
function troubles({ health, console }) {
  const ailing = Object.entries(health).filter(
    ([, { status }]) => status !== "ok" && status !== "none",
  );
  return [
    ...console.troubles.map(({ detail }) => detail),
    ...ailing.map(
      ([device, { status, detail }]) =>
        `${word(`device.${device}`, {}, device)}: ${detail || status}`,
    ),
  ];
}

async function supervisorsMenu() {
  const { state } = table();
  const { actions, flags } = state.console;
  const choice = await choose(word("console.supervisor"), [
    { name: "correct", label: word("do.correct") },
    { name: "earlier", label: word("console.earlier-shoe") },
    ...SUPERVISORS_MENU.filter((name) => actions.includes(name)).map((name) => ({
      name,
      label: word(`do.${name}`),
    })),
    ...flags.map((flag, at) => ({
      name: "flag",
      label: [placeName(flag), el("small", word(`flag.${flag.reason}`))],
      kind: "flagged",
      value: String(at),
    })),
  ]);
  const flag = flags[Number(choice)];
  if (flag) return correct(flag);
  if (SUPERVISORS_MENU.includes(choice)) return postApproved(choice, () => whileUnchanged(state));
  const earlier = choice === "earlier";
  const shoe = earlier ? Number(await askNumber(word("ask.shoe"))) : state.shoe;
  const usual = earlier ? "" : String(state.last?.coup ?? "");
  return correct({ shoe, coup: Number(await askNumber(word("ask.coup"), { usual })) });
}

/**
 * Play goes on while a supervisor reads and signs. What counts is that no new flag has come up.
 * @param {OwnState} before
 */
function whileUnchanged(before) {
  const { shoe, console } = table().state;
  const same =
    shoe === before.shoe && JSON.stringify(console.flags) === JSON.stringify(before.console.flags);
  if (!same) throw new Refused({ reason: "stale" });
  return seen();
}

async function staffMenu() {
  if (!desk.member) return changeDealer();
  const choice = await choose(desk.member.name, [
    { name: "handover", label: word("do.handover") },
    { name: "sign-out", label: word("console.sign-out") },
  ]);
  return choice === "handover" ? changeDealer() : signOut();
}

export async function languageMenu() {
  const items = Object.entries(LANGUAGES).map(([name, label]) => ({ name, label }));
  const language = await choose(word("console.language"), items);
  history.replaceState(null, "", `?lang=${language}`);
  await loadWords(language);
  desk.draw();
}
