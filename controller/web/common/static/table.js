// What the table's own screens hear from the daemon.

import { byId } from "./dom.js";
import { closingTime, stayConnected } from "./socket.js";
import { loadWords, word } from "./words.js";

const SILENT_MS = 1750; // the table's thread beats every 1,000

/**
 * @param {(table: OwnTable | null) => void} onTable Called at each change. It gets null while
 *   the daemon is lost, or is a spare that stands by.
 */
export function follow(onTable) {
  /** @type {number | undefined} */
  let release;
  /** @type {OwnTable} */
  let table;
  let worded = Promise.resolve();

  /** @param {OwnTable | null} latest */
  function show(latest) {
    const standby = latest?.state.standby;
    document.body.classList.toggle("live", Boolean(latest) && !standby);
    if (release !== undefined) explainAbsence(standby);
    onTable(standby ? null : latest);
  }

  stayConnected(
    "/ws",
    SILENT_MS,
    (news, connection) => {
      if (news.setup) {
        // A kiosk's page would otherwise outlive an upgrade.
        release ??= news.setup.release;
        if (release !== news.setup.release) location.reload();
        worded = loadWords(news.setup.language);
      }
      if (!news.state) return;
      const latest = { ...table, ...news, closes: closingTime(news.state.seconds_left) };
      table = latest;
      worded.then(() => connection.lost || show(latest), connection.drop);
    },
    () => show(null),
  );
}

/** @param {OwnState["standby"]} standby */
function explainAbsence(standby) {
  if (!document.getElementById("lost")) return; // the overlay just goes clear
  const [say, why] = !standby
    ? ["page.lost", "page.reconnecting"]
    : ["page.standby", standby.holder ? "page.run-by" : "page.run-elsewhere"];
  if (word(say) === say) return; // no catalogue has come yet, and the page has this in English
  byId("lost-say").textContent = word(say);
  byId("lost-why").textContent = word(why, standby);
}
