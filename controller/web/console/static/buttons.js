// Buttons that a finger or a key can press.

import { el } from "/static/common/dom.js";
import { word } from "/static/common/words.js";
import { tell } from "./notice.js";

/** @import { Child } from "/static/common/dom.js" */

/**
 * @typedef {object} Face
 * @property {string} name Lets styles and tests find it.
 * @property {Child | Child[]} label
 * @property {string} [kind] Its class.
 */

/** @typedef {{ at: number } & ({ key: string } | { x: number, y: number })} Press */

/** @type {Record<string, string>} */
const SIGNS = { Enter: "↵", Backspace: "⌫", "*": "∗", "-": "−", ".": "•" };
const DOUBLE_TAP_MS = 500;
const FINGER_PIXELS = 24;

/** @type {Press | null} */
let press = null;
/** @type {Press | null} */
let spent = null;

/**
 * `keys` is what presses it, in order. One that only `types` a digit or a rank is never ignored.
 * @param {Face & { keys?: string[], types?: boolean, run(): unknown }} button
 */
export function button({ name, label, keys = [], kind = "", types = false, run }) {
  const hint =
    keys.length > 0 && el("span.keys", ...keys.map((key) => el("kbd", SIGNS[key] ?? key)));
  const node = el(`button.${kind}`, el("span.label", ...[label].flat()), hint);
  node.dataset.name = name;
  node.tabIndex = -1;
  node.onclick = ({ clientX: x, clientY: y, timeStamp: at }) => {
    if (counts({ x, y, at }, types)) run();
  };
  return node;
}

/**
 * The screen can change between the halves of a double tap, and put another button there.
 * @param {Press} next
 * @param {boolean} types
 */
export function counts(next, types) {
  if (!types && spent && isEcho(next, spent)) {
    tell("ignored", word("refused.twice"));
    return false;
  }
  [press, spent] = [next, null];
  return true;
}

/**
 * @param {Press} next
 * @param {Press} last
 */
function isEcho(next, last) {
  if (next.at - last.at >= DOUBLE_TAP_MS) return false;
  if ("key" in next) return "key" in last && next.key === last.key;
  return "x" in last && Math.hypot(next.x - last.x, next.y - last.y) < FINGER_PIXELS;
}

/** The last press has had its effect, so its echo must have none. */
export function spend() {
  spent = press;
}
