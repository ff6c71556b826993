// What the page knows: the tables, and the player's own slips and balance.
// Cards and results can be held back to match the video. The time left to bet never is.

import { delayMs, holdBack } from "/static/common/delay.js";
import { closingTime, stayConnected } from "/static/common/socket.js";
import { token } from "./session.js";

const SILENT_MS = 9000;

export const game = {
  /** Why the player cannot play here, if so. @type {string | null} */
  shut: null,
  linked: true,
  play: false,
  /** @type {number | null} */
  balance: null,
  /** @type {Map<string, PlayedTable>} */
  tables: new Map(),
};

/** Each slip as it is, and as it may be shown. @type {Map<string, { now: Slip, shown: Slip }>} */
const accounts = new Map();
/** @type {Map<string, (picture: Picture, ms: number) => void>} */
const projectors = new Map();
let delay = 0;
let started = false;

/** @param {{ table: string, shoe: number, coup: number, round?: string | null }} place */
const keyOf = ({ table, shoe, coup, round }) => `${table}/${round ?? `${shoe}-${coup}`}`;

/** Newest first. */
export const slips = () =>
  [...accounts.values()].map(({ shown }) => shown).sort((a, b) => b.number - a.number);

/**
 * @param {string} table
 * @param {State} state
 */
export const slipAt = (table, state) => accounts.get(keyOf({ table, ...state }))?.shown;

/** Less any winnings that would give a result away. */
export function balance() {
  const early = [...accounts.values()].map(({ now, shown }) => now.credited - shown.credited);
  return game.balance === null ? null : early.reduce((a, b) => a - b, game.balance);
}

/**
 * @param {() => void} draw
 * @param {(slip: Slip, before: Slip | undefined) => void} announce Gets each change to a slip.
 */
export function follow(draw, announce) {
  /** @param {Slip} slip */
  function takeSlip(slip) {
    const key = keyOf(slip);
    const known = accounts.get(key);
    const unsettled = { ...slip, returned: null, revision: null, credited: 0 };
    const account = known ?? { now: slip, shown: started ? unsettled : slip };
    const revised = account.now.revision !== slip.revision || !known;
    account.now = slip;
    accounts.set(key, account);
    const show = (/** @type {Slip} */ shown) => {
      const before = account.shown;
      account.shown = shown;
      if (started) announce(shown, known || shown.returned ? before : undefined);
    };
    if (slip.revision === account.shown.revision) show(slip);
    else if (!delay || slip.revision === null) show(slip);
    else if (revised) {
      setTimeout(() => {
        show(account.now.revision === slip.revision ? account.now : slip);
        draw();
      }, delay);
    }
    if (slip.superseded) accounts.delete(key);
  }

  /**
   * @param {string} name
   * @param {NonNullable<PlayerNews["tables"]>[string]} view
   */
  function takeTable(name, view) {
    const before = game.tables.get(name);
    const roads = view.roads ?? before?.roads;
    if (!roads) return;
    const picture = { state: view.state, roads };
    const closes = closingTime(view.seconds_left);
    game.tables.set(name, { ...view, roads, name, closes, shown: before?.shown ?? picture });
    const project =
      projectors.get(name) ??
      holdBack((/** @type {Picture} */ shown) => {
        Object.assign(game.tables.get(name) ?? {}, { shown });
        if (delay) draw();
      });
    projectors.set(name, project);
    project(picture, delay);
  }

  /** @param {PlayerNews} news */
  function take(news) {
    game.shut = news.shut;
    game.linked = news.linked ?? true;
    game.balance = news.balance ?? null;
    if (news.setup) {
      game.play = news.setup.play;
      delay = delayMs(news.setup.delay_seconds);
      // What the server no longer lists was play money from before its restart, or is old.
      const listed = new Set(news.slips?.map(keyOf));
      for (const key of accounts.keys()) if (!listed.has(key)) accounts.delete(key);
    }
    for (const name of game.tables.keys()) {
      if (!news.offered?.includes(name)) game.tables.delete(name);
    }
    for (const [name, view] of Object.entries(news.tables ?? {})) takeTable(name, view);
    for (const slip of news.slips ?? []) takeSlip(slip);
    started ||= Boolean(news.setup);
  }

  stayConnected(
    "/live",
    SILENT_MS,
    (news, connection) => {
      take(news);
      if (game.shut === "token") connection.end();
      draw();
    },
    () => {
      game.linked = false;
      draw();
    },
    token,
  );
}
