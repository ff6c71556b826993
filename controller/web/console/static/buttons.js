// Buttons that a finger or a key can press.

import { el } from "/static/common/dom.js";

const SIGNS = { Enter: "↵", Backspace: "⌫", "*": "∗", "-": "−", ".": "•" };
const DOUBLE_TAP_MS = 500;

let press = null;
let spent = null;

// `keys` is what presses it, in order; `name` lets styles and tests find it.
export function button({ name, label, keys = [], kind, run }) {
  const hint =
    keys.length > 0 && el("span.keys", ...keys.map((key) => el("kbd", SIGNS[key] ?? key)));
  const node = el(kind ? `button.${kind}` : "button", el("span.label", ...[label].flat()), hint);
  node.dataset.name = name;
  node.tabIndex = -1;
  node.onclick = ({ clientX: x, clientY: y, timeStamp: at }) => {
    if (isFresh({ x, y, at })) run();
  };
  return node;
}

// The screen can change between the halves of a double tap, and put another button there.
export function isFresh(next) {
  const same = next.key
    ? next.key === spent?.key
    : Math.hypot(next.x - spent?.x, next.y - spent?.y) < 24;
  if (same && next.at - spent.at < DOUBLE_TAP_MS) return false;
  [press, spent] = [next, null];
  return true;
}

// The last press has had its effect, so its echo must have none.
export function spend() {
  spent = press;
}
