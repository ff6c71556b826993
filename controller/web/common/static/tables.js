// What the terminal and the pit view share: the feed of tables, and the parts of a table that both draw.

import { drawCard } from "./cards.js";
import { byId, el, redraw } from "./dom.js";

const SILENT_MS = 4000;
export const HANDS = ["player", "banker"];
export const byName = new Intl.Collator("en", { numeric: true }).compare;

export const live = { linked: false, trouble: "Connecting", tables: new Map() };

export function absorb({ tables, ...overall }) {
  Object.assign(live, overall);
  for (const [name, table] of Object.entries(tables)) {
    const closes =
      table.seconds_left === null ? null : performance.now() + 1000 * table.seconds_left;
    live.tables.set(name, { ...table, name, closes });
  }
}

export function follow(draw) {
  const socket = new WebSocket(`${location.origin.replace("http", "ws")}/live`);
  let watchdog = setTimeout(lost, SILENT_MS);
  let first = true;
  const show = () => {
    byId("trouble").hidden = live.linked;
    byId("trouble").textContent = `Not live: ${live.trouble}`;
    document.body.classList.toggle("stale", !live.linked);
    draw();
  };
  function lost() {
    clearTimeout(watchdog);
    socket.onclose = socket.onmessage = null;
    socket.close();
    Object.assign(live, { linked: false, trouble: "this page has lost its server" });
    show();
    setTimeout(follow, 1000, draw);
  }
  socket.onclose = lost;
  socket.onmessage = ({ data }) => {
    clearTimeout(watchdog);
    watchdog = setTimeout(lost, SILENT_MS);
    if (first) live.tables.clear();
    first = false;
    absorb(JSON.parse(data));
    show();
  };
}

export function secondsLeft(table) {
  if (!table.online || table.closes === null || table.state?.phase !== "betting") return null;
  return Math.max(0, (table.closes - performance.now()) / 1000);
}

// Between coups the last hands stay up, as they do on the felt.
export function onShow(state) {
  const dealing = state.player.length + state.banker.length > 0 && state.phase !== "result";
  return dealing || !state.last || state.phase === "dealing" ? state : state.last;
}

export function fillHand(node, cards) {
  while (node.children.length < 3) node.append(el("div.slot"));
  [...node.children].forEach((slot, at) => {
    redraw(slot, [at < cards.length, cards[at]], () =>
      at < cards.length ? [drawCard(cards[at])] : [],
    );
  });
}
