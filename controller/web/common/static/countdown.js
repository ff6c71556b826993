// The betting time left, as a number in a ring.

import { svg } from "./dom.js";

const HURRY_SECONDS = 5;

/** @param {HTMLElement} node */
export function countdown(node) {
  const arc = svg("circle", { class: "arc", r: 44, pathLength: 1, transform: "rotate(-90)" });
  const number = svg("text");
  node.append(svg("svg", { viewBox: "-50 -50 100 100" }, svg("circle", { r: 44 }), arc, number));
  let timer = 0;

  /**
   * @param {number | null} closes
   * @param {number} seconds
   */
  function show(closes, seconds) {
    clearTimeout(timer);
    node.hidden = closes === null;
    if (closes === null) return;
    const leftMs = Math.max(closes - performance.now(), 0);
    const left = Math.ceil(leftMs / 1000);
    number.textContent = String(left);
    number.classList.toggle("long", left > 99);
    arc.style.strokeDasharray = `${Math.min(left / seconds, 1)} 1`;
    node.classList.toggle("hurry", left <= HURRY_SECONDS);
    if (left) timer = setTimeout(show, (leftMs % 1000) + 5, closes, seconds);
  }

  return show;
}
