// The dealer's console.

import { byId, el, redraw } from "/static/common/dom.js";
import { showHeading } from "/static/common/heading.js";
import { follow } from "/static/common/table.js";
import { word } from "/static/common/words.js";
import { button, isFresh } from "./buttons.js";
import { attempt, desk, forgive, mayAct, request, setMember } from "./desk.js";
import { onCardKey, onScan, showKeying } from "./keying.js";
import { listen } from "./keys.js";
import { signIn } from "./people.js";
import { fitPrompt, losePrompt, showPrompt, soundPrompt } from "./prompt.js";
import { barActions, KEYS, languageMenu, mainAction, menu, perform } from "./remedies.js";
import { closeSheet, sheet } from "./sheets.js";
import { sound } from "./sound.js";

const DEVICES = ["scanner", "camera", "broker", "disk"];

let bar = [];
let phase;

desk.draw = sound.onChange = draw;
addEventListener("resize", draw);
addEventListener("pointerdown", forgive);
addEventListener("contextmenu", (event) => event.preventDefault());
listen(onKey, (text, at) => {
  forgive();
  onScan(text, at);
});

follow((table) => {
  const before = desk.table;
  desk.table = table;
  document.body.classList.toggle("live", Boolean(table));
  if (!table) return losePrompt();
  // A sheet must not hide a hold.
  if (table.state.phase === "held" && phase !== "held") closeSheet();
  phase = table.state.phase;
  if (!before) attempt(async () => setMember(await request("GET", "/api/session")));
  draw();
  soundPrompt(table);
});

function onKey(key) {
  if (!desk.table || !isFresh({ key, at: performance.now() })) return;
  forgive();
  if (sheet()) sheet().onKey(key);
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
  redraw(byId("bar"), bar, () => bar.map(button));
  sheet()?.refresh?.();
  fitPrompt();
}

function barItems({ state, setup }, keying) {
  const item = (name, label, keys, kind, task) => ({
    name,
    label: word(label),
    keys,
    kind,
    run: () => attempt(task),
  });
  if (!mayAct()) {
    const language = item("language", "console.language", ["."], "quiet", languageMenu);
    return setup.read_only
      ? [language]
      : [item("sign-in", "console.sign-in", ["Enter"], "main", signIn), language];
  }
  const main = mainAction(state);
  const actions = barActions(state, keying).map((name) => {
    const keys = name === main ? ["Enter"] : name in KEYS ? [".", KEYS[name]] : [];
    const kind = name === main ? "main" : name === "void" && "grave";
    return item(name, `do.${name}`, keys, kind, () => perform(name));
  });
  return [...actions, item("menu", "console.menu", ["."], "quiet", menu)];
}

function showNotices({ state, setup }) {
  const count = state.console.flags.length;
  const warnings = [
    count > 0 && word("console.flagged", { count }),
    setup.read_only && word("console.read-only"),
    sound.blocked() && word("console.muted"),
    sound.speechFails && word("console.no-speech"),
  ].filter(Boolean);
  const devices = DEVICES.map((name) => [name, state.health[name].status]).filter(
    ([, status]) => status !== "none",
  );
  const person = desk.member?.name ?? state.dealer;
  redraw(byId("notices"), [warnings, devices, person], () => [
    ...warnings.map((text) => el("span.tag.notice", text)),
    ...devices.map(([name, status]) => {
      const node = el(
        `span.device.${status === "ok" ? "ok" : "ailing"}`,
        el("span", word(`device.${name}`)),
      );
      node.dataset.name = name;
      return node;
    }),
    person && el("span.person", person),
  ]);
}
