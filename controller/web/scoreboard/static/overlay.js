// The coup over a video stream, held back to match the picture.

import { follow } from "/static/common/table.js";
import { showPlay } from "./play.js";

const LONGEST_SECONDS = 120;

const asked = Number.parseFloat(new URLSearchParams(location.search).get("delay"));
let delayMs = 0;

follow((table) => {
  if (table)
    delayMs =
      1000 * (asked >= 0 ? Math.min(asked, LONGEST_SECONDS) : table.setup.overlay_delay_seconds);
  setTimeout(show, delayMs, table);
});

function show(table) {
  document.body.classList.toggle("live", Boolean(table));
  if (table) showPlay({ ...table, closes: table.closes === null ? null : table.closes + delayMs });
}
