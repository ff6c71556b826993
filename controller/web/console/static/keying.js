// Cards that the dealer keys in or scans, and what the camera made of a doubtful one.

import { drawCard } from "/static/common/cards.js";
import { byId, el, fill, redraw, svg } from "/static/common/dom.js";
import { word } from "/static/common/words.js";
import { button, spend } from "./buttons.js";
import { attempt, desk, mayAct, post, Refused, refuse, seen } from "./desk.js";
import { picker } from "./picker.js";
import { sheet } from "./sheets.js";
import { alarm } from "./sound.js";

const NEEDS_A_CARD = ["say.unreadable-card", "say.missing-card", "say.camera-disagrees"];
const MOST_GUESSES = 3;
const MARGIN = 0.08; // of a box, around it in the picture

const cards = picker(send);
const title = el("h2");
fill(byId("keying"), title, cards.node);

let aim = null; // the place that the picker is for
let opened = false;
let lastScan = { at: -Infinity };
let scans = Promise.resolve();

// What a keyed card would do just now, if anything.
function target() {
  if (!mayAct()) return null;
  const { phase, prompt, console } = desk.table.state;
  if (prompt.say === "say.camera-disagrees" && console.actions.includes("replace-card")) {
    return { name: "replace-card", slot: prompt.slot };
  }
  if (!console.actions.includes("key-card")) return null;
  return {
    name: "key-card",
    slot: phase === "burning" && console.scanner !== "shoe" ? null : console.key_slot,
  };
}

function send(card) {
  const { name, slot } = target();
  spend();
  attempt(() => post(name, { ...seen(), slot, card }));
}

export function openKeying() {
  opened = true;
  desk.draw();
}

export function onCardKey(key) {
  if (!target()) return;
  if (/^\d$/.test(key)) opened = true;
  if (key === "Backspace") opened = false;
  cards.onKey(key);
  desk.draw();
}

// Says whether the picker is showing.
export function showKeying({ state, closes }) {
  const now = target();
  const place = JSON.stringify([state.shoe, state.coup, now]);
  if (place !== aim) {
    [aim, opened] = [place, false];
    cards.clear();
  }
  const blind = ["scanner", "camera"].every((device) => state.health[device].status !== "ok");
  const shown =
    Boolean(now) &&
    (opened || NEEDS_A_CARD.includes(state.prompt.say) || (blind && closes === null));
  byId("keying").hidden = !shown;
  if (shown) title.textContent = word(now.slot ? `slot.${now.slot}` : "console.burn-card");
  showEvidence(state, shown && state.phase === "held" ? now.slot : null);
  return shown;
}

function showEvidence({ console: { readings, picture } }, slot) {
  const node = byId("evidence");
  const reading = readings[slot];
  node.hidden = !reading;
  if (!reading) return;
  node.dataset.beside = slot.slice(0, -2);
  const witness = (card) => ["scanner", "camera"].find((device) => reading[device] === card);
  const guesses = [...new Set([reading.scanner, reading.camera, ...reading.guesses])].filter(
    Boolean,
  );
  const guess = (card) => {
    const label = [drawCard(card), witness(card) && el("small", word(`device.${witness(card)}`))];
    return button({ name: `guess-${card}`, label, run: () => send(card) });
  };
  redraw(node, [slot, reading, picture], () => [
    picture && closeUp(picture, slot),
    el("div.guesses", ...guesses.slice(0, MOST_GUESSES).map(guess)),
  ]);
}

function closeUp(picture, slot) {
  const image = svg("image", { href: `/picture?${picture}`, width: "100%", height: "100%" });
  const frame = svg("svg", { class: "close-up" }, image);
  // Without the camera's layout, the whole picture stays.
  fetch("/picture/layout")
    .then((response) => response.json())
    .then(({ size, boxes }) => {
      const [[left, width], [top, height]] = [0, 1].map((axis) => {
        const along = boxes[slot].map((corner) => corner[axis]);
        const length = Math.max(...along) - Math.min(...along);
        return [Math.min(...along) - MARGIN * length, (1 + 2 * MARGIN) * length].map(Math.round);
      });
      image.setAttribute("width", size[0]);
      image.setAttribute("height", size[1]);
      frame.setAttribute("viewBox", `${left} ${top} ${width} ${height}`);
    })
    .catch(() => {});
  return frame;
}

export function onScan(text, at) {
  if (!desk.table) return alarm();
  const { codes, codes_any_case: anyCase, double_read_seconds: seconds } = desk.table.setup;
  const code = anyCase ? text?.toUpperCase() : text;
  if (!Object.hasOwn(codes, code)) return missed("refused.unread");
  const card = codes[code];
  if (card === lastScan.card && at - lastScan.at < 1000 * seconds) return;
  lastScan = { card, at };
  if (sheet()?.onCard && card !== "CUT") return sheet().onCard(card);
  // In turn and with no version, since the next card may be read before the page has the last.
  const place = { ...seen(), version: null };
  scans = scans
    .then(() => (card === "CUT" ? post("cut-card", place) : post("key-card", { ...place, card })))
    .catch((error) => {
      if (!(error instanceof Refused)) throw error;
      missed("refused.scan");
    });
}

// A card that the table did not take would put every later one in the wrong place.
function missed(key) {
  refuse(word(key));
  alarm();
}
