// What the terminal and the pit view share: the feed of tables, and the parts that both draw.

import { drawCard } from "./cards.js";
import { byId, el, redraw } from "./dom.js";
import { closingTime, stayConnected } from "./socket.js";
import { word } from "./words.js";

export { HANDS } from "./felt.js";

const SILENT_MS = 4000;
export const byName = new Intl.Collator("en", { numeric: true }).compare;

/** @type {{ linked: boolean, trouble: string, tables: Map<string, FollowedTable> }} */
export const live = { linked: false, trouble: "Connecting", tables: new Map() };

/** @param {{ tables: Record<string, TableView> }} news */
function absorb({ tables, ...overall }) {
  Object.assign(live, overall);
  for (const [name, table] of Object.entries(tables)) {
    live.tables.set(name, { ...table, name, closes: closingTime(table.seconds_left) });
  }
}

/** @param {() => void} draw */
export function follow(draw) {
  function show() {
    byId("trouble").hidden = live.linked;
    byId("trouble").textContent = word("page.not-live", live, `Not live: ${live.trouble}`);
    document.body.classList.toggle("stale", !live.linked);
    draw();
  }

  stayConnected(
    "/live",
    SILENT_MS,
    (news, { fresh }) => {
      if (fresh) live.tables.clear();
      absorb(news);
      show();
    },
    () => {
      Object.assign(live, { linked: false, trouble: "this page has lost its server" });
      show();
    },
  );
}

/** @param {FollowedTable} table */
export function secondsLeft(table) {
  if (!table.online || table.closes === null || table.state?.phase !== "betting") return null;
  return Math.max(0, (table.closes - performance.now()) / 1000);
}

/**
 * Between coups the last hands stay up, as they do on the felt.
 * @param {State} state
 * @returns {Hands}
 */
export function onShow(state) {
  const dealing = state.player.length + state.banker.length > 0 && state.phase !== "result";
  return dealing || !state.last || state.phase === "dealing" ? state : state.last;
}

/**
 * @param {Element} node
 * @param {(string | null)[]} cards
 */
export function fillHand(node, cards) {
  while (node.children.length < 3) node.append(el("div.slot"));
  [...node.children].forEach((slot, at) => {
    redraw(slot, [at < cards.length, cards[at]], () => [at < cards.length && drawCard(cards[at])]);
  });
}
