// The dealer's console.

import { byId, el, redraw } from "/static/common/dom.js";
import { showHeading } from "/static/common/heading.js";
import { follow } from "/static/common/table.js";
import { word } from "/static/common/words.js";
import { button, counts } from "./buttons.js";
import { attempt, desk, mayAct, request, setMember } from "./desk.js";
import { onCardKey, onScan, showKeying } from "./keying.js";
import { listen } from "./keys.js";
import { hideNotice } from "./notice.js";
import { signIn } from "./people.js";
import { fitPrompt, losePrompt, showPrompt, soundPrompt } from "./prompt.js";
import { barActions, KEYS, languageMenu, menu, perform, watchBetting } from "./remedies.js";
import { closeSheet, sheet } from "./sheets.js";
import { sound } from "./sound.js";

// The other parts get a light only when they fail.
const ALWAYS_LIT = ["scanner", "camera", "broker", "studio", "disk"];

/** @type {ReturnType<typeof item>[]} */
let bar = [];
let phase = "";

desk.draw = sound.onChange = draw;
addEventListener("resize", draw);
addEventListener("pointerdown", hideNotice);
addEventListener("contextmenu", (event) => event.preventDefault());
listen(onKey, (text, at) => {
  hideNotice();
  onScan(text, at);
});

follow((table) => {
  const before = desk.table;
  desk.table = table;
  watchBetting(table);
  if (!table) return losePrompt();
  // A sheet must not hide a hold.
  if (table.state.phase === "held" && phase !== "held") closeSheet();
  phase = table.state.phase;
  if (table.setup !== before?.setup)
    attempt(async () => setMember(await request("GET", "/api/session")));
  draw();
  soundPrompt(table);
});

/** @param {string} key */
function onKey(key) {
  hideNotice();
  // Enter alone acts on whatever screen it meets, so only its echo is a danger.
  if (!desk.table || !counts({ key, at: performance.now() }, key !== "Enter")) return;
  const open = sheet();
  if (open) open.onKey(key);
  else if (key === "Enter" || key === ".") bar.find(({ keys }) => String(keys) === key)?.run();
  else onCardKey(key);
}

function draw() {
  const { table } = desk;
  if (!table) return;
  showHeading(byId("heading"), table);
  showNotices(table);
  showPrompt(table);
  bar = barItems(table, showKeying(table));
  // No other button takes the gold one's place, where a late touch would land on it.
  const gap = table.state.phase !== "held" && bar[0].kind !== "main";
  redraw(byId("bar"), [gap, bar], () => [gap && el("span.gap"), ...bar.map(button)]);
  sheet()?.refresh?.();
  fitPrompt();
}

/**
 * @param {string} name
 * @param {string} label
 * @param {string[]} keys
 * @param {string} kind
 * @param {() => unknown} task
 */
function item(name, label, keys, kind, task) {
  return { name, label: word(label), keys, kind, run: () => attempt(task) };
}

/**
 * @param {OwnTable} table
 * @param {boolean} keying
 */
function barItems({ state, setup }, keying) {
  if (!mayAct()) {
    const language = item("language", "console.language", ["."], "quiet", languageMenu);
    return setup.read_only
      ? [language]
      : [item("sign-in", "console.sign-in", ["Enter"], "main", signIn), language];
  }
  const main = state.console.main_action;
  const actions = barActions(state, keying).map((name) => {
    const keys = name === main ? ["Enter"] : name in KEYS ? [".", KEYS[name]] : [];
    const kind = name === main ? "main" : name === "void" ? "grave" : "";
    return item(name, `do.${name}`, keys, kind, () => perform(name));
  });
  return [...actions, item("menu", "console.menu", ["."], "quiet", menu)];
}

/** @param {OwnTable} table */
function showNotices({ state, setup }) {
  const count = state.console.flags.length;
  const warnings = [
    count > 0 && word("console.flagged", { count }),
    setup.read_only && word("console.read-only"),
    sound.blocked() && word("console.muted"),
    sound.speechFails && word("console.no-speech"),
  ].filter(Boolean);
  const devices = Object.entries(state.health)
    .map(([name, { status }]) => [name, status])
    .filter(
      ([name, status]) => status !== "none" && (status !== "ok" || ALWAYS_LIT.includes(name)),
    );
  // Coups are recorded under the dealer's name, so whoever is signed in must not hide it.
  const people = [...new Set([state.dealer, desk.member?.name])].filter(Boolean);
  redraw(byId("notices"), [warnings, devices, people], () => [
    ...warnings.map((text) => el("span.tag.notice", text)),
    ...devices.map(([name, status]) => {
      const node = el(
        `span.device.${status === "ok" ? "ok" : "ailing"}`,
        el("span", word(`device.${name}`, {}, name)),
      );
      node.dataset.name = name;
      return node;
    }),
    ...people.map((name) => el("span.person", name)),
  ]);
}
