// The coup over a video stream. Cards and results are held back to match the picture.

import { delayMs, holdBack } from "/static/common/delay.js";
import { byId } from "/static/common/dom.js";
import { follow } from "/static/common/table.js";
import { placeName } from "/static/common/words.js";
import { showPlay } from "./play.js";

/** @type {OwnTable | null} */
let now = null;
/** @type {OwnState | null} */
let seen = null;
let heldMs = 0;

const later = holdBack((/** @type {OwnState | null} */ state) => {
  seen = state;
  draw();
});

follow((table) => {
  now = table;
  if (table) heldMs = delayMs(table.setup.overlay_delay_seconds);
  later(table?.state ?? null, heldMs);
  draw();
});

function draw() {
  document.body.classList.toggle("live", Boolean(now ?? seen));
  showPlay(seen, now);
  byId("place").textContent = seen ? placeName(seen) : "";
  byId("round").textContent = seen?.round ?? "";
}
