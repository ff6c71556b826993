// Cards that the dealer keys in or scans, and what the camera made of a doubtful one.

import { drawCard } from "/static/common/cards.js";
import { byId, el, fill, redraw, setAttributes, svg } from "/static/common/dom.js";
import { handOf } from "/static/common/felt.js";
import { word } from "/static/common/words.js";
import { button, spend } from "./buttons.js";
import { attempt, desk, mayAct, post, Refused, seen, table } from "./desk.js";
import { tell } from "./notice.js";
import { picker } from "./picker.js";
import { sheet } from "./sheets.js";
import { alarm } from "./sound.js";

const WITNESSES = /** @type {const} */ ([
  { name: "scanner", label: "device.scanner" },
  { name: "camera", label: "device.camera" },
  { name: "dealer", label: "console.staff" },
]);
const MOST_GUESSES = 3;
const MARGIN = 0.08; // of a box, around it in the picture

const cards = picker(send);
const title = el("h2");
fill(byId("keying"), title, cards.node);

let aim = ""; // the place that the picker is for
let opened = false;
let lastScan = { card: "", at: -Infinity };
let scans = Promise.resolve();

// What a keyed card would do just now, if anything.
const target = () => (mayAct() ? table().state.console.picker : null);

/** @param {string} card */
function send(card) {
  const now = target();
  spend();
  if (now) attempt(() => post(now.action, { ...seen(), slot: now.slot, card }));
}

export function openKeying() {
  opened = true;
  desk.draw();
}

/** @param {string} key */
export function onCardKey(key) {
  if (!target()) return;
  if (/^\d$/.test(key)) opened = true;
  if (key === "Backspace") opened = false;
  cards.onKey(key);
  desk.draw();
}

/**
 * Says whether the picker is showing.
 * @param {OwnTable} table
 */
export function showKeying({ state }) {
  const now = target();
  const place = JSON.stringify([state.shoe, state.coup, now?.action, now?.slot]);
  if (place !== aim) {
    [aim, opened] = [place, false];
    cards.clear();
  }
  const shown = now !== null && (opened || now.open);
  byId("keying").hidden = !shown;
  if (shown) title.textContent = word(now.slot ? `slot.${now.slot}` : "console.burn-card");
  showEvidence(state, shown && state.phase === "held" ? now.slot : null);
  return shown;
}

/**
 * @param {OwnState} state
 * @param {string | null} slot
 */
function showEvidence({ console: { readings, picture } }, slot) {
  const node = byId("evidence");
  const reading = slot ? readings[slot] : null;
  node.hidden = !reading;
  if (!slot || !reading) return;
  node.dataset.beside = handOf(slot);
  const { scanner, camera, dealer } = reading;
  const named = [scanner, camera, dealer, ...reading.guesses].flatMap((card) => card ?? []);
  const guesses = [...new Set(named)];
  const guess = (/** @type {string} */ card) => {
    const witness = WITNESSES.find(({ name }) => reading[name] === card);
    const label = [drawCard(card), witness && el("small", word(witness.label))];
    return button({ name: `guess-${card}`, label, run: () => send(card) });
  };
  redraw(node, [slot, reading, picture], () => [
    picture && closeUp(picture, slot),
    el("div.guesses", ...guesses.slice(0, MOST_GUESSES).map(guess)),
  ]);
}

/**
 * @param {string} picture
 * @param {string} slot
 */
function closeUp(picture, slot) {
  const image = svg("image", { href: `/picture?${picture}`, width: "100%", height: "100%" });
  const frame = svg("svg", { class: "close-up" }, image);
  // Without the camera's layout, the whole picture stays.
  fetch("/picture/layout")
    .then((response) => response.json())
    .then(
      (/** @type {{ size: number[], boxes: Record<string, number[][]> }} */ { size, boxes }) => {
        const [[left, width], [top, height]] = [0, 1].map((axis) => {
          const along = boxes[slot].map((corner) => corner[axis]);
          const length = Math.max(...along) - Math.min(...along);
          return [Math.min(...along) - MARGIN * length, (1 + 2 * MARGIN) * length].map(Math.round);
        });
        setAttributes(image, { width: size[0], height: size[1] });
        frame.setAttribute("viewBox", `${left} ${top} ${width} ${height}`);
      },
    )
    .catch(() => {});
  return frame;
}

/**
 * @param {string | null} text
 * @param {number} at
 */
export function onScan(text, at) {
  if (!desk.table) return alarm();
  const { codes, codes_any_case: anyCase, double_read_seconds: seconds } = desk.table.setup;
  const code = anyCase ? text?.toUpperCase() : text;
  if (!code || !Object.hasOwn(codes, code)) return missed("refused.unread");
  const card = codes[code];
  if (card === lastScan.card && at - lastScan.at < 1000 * seconds) return;
  lastScan = { card, at };
  const onCard = sheet()?.onCard;
  if (onCard && card !== "CUT") return onCard(card);
  // In turn and with no version, since the next card may be read before the page has the last.
  const place = { ...seen(), version: null };
  scans = scans
    .then(() => (card === "CUT" ? post("cut-card", place) : post("key-card", { ...place, card })))
    .catch((error) => {
      if (!(error instanceof Refused)) throw error;
      missed("refused.scan");
    });
}

/**
 * A card that the table did not take would put every later one in the wrong place.
 * @param {string} key
 */
function missed(key) {
  tell("refused", word(key));
  alarm();
}
