// One line over the cards: what came of the last press.

import { byId } from "/static/common/dom.js";
import { buzz } from "./sound.js";

const SHOWN_MS = { refused: 5000, done: 5000, ignored: 1500 };

let timer = 0;

/**
 * @param {keyof typeof SHOWN_MS} kind
 * @param {string} text
 */
export function tell(kind, text) {
  Object.assign(byId("refusal"), { className: kind, textContent: text, hidden: false });
  if (kind === "refused") buzz();
  clearTimeout(timer);
  timer = setTimeout(hideNotice, SHOWN_MS[kind]);
}

export function hideNotice() {
  byId("refusal").hidden = true;
}
