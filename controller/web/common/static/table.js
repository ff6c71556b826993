// The page's line to the daemon, which sends something at each beat of the table's thread.

import { loadWords } from "./words.js";

const SILENT_MS = 1750; // the beat is 1,000
const RETRY_MS = 500;

// `onTable` gets { setup, state, roads, closes } at each change; `closes` is when betting does,
// by performance.now(). It gets null when the daemon is lost.
export function follow(onTable) {
  let release;

  function connect() {
    const socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws`);
    let table = {};
    let worded = Promise.resolve();
    let lost = false;
    let silence = setTimeout(lose, 3 * SILENT_MS);

    function lose() {
      if (lost) return;
      lost = true;
      clearTimeout(silence);
      socket.close();
      onTable(null);
      setTimeout(connect, RETRY_MS);
    }

    socket.onclose = lose;
    socket.onmessage = ({ data }) => {
      clearTimeout(silence);
      silence = setTimeout(lose, SILENT_MS);
      const news = JSON.parse(data);
      if (news.setup) {
        // A kiosk's page would otherwise outlive an upgrade.
        if ((release ??= news.setup.release) !== news.setup.release) location.reload();
        worded = loadWords(news.setup.language);
      }
      if (!news.state) return;
      const left = news.state.seconds_left;
      const closes = left === null ? null : performance.now() + 1000 * left;
      const latest = (table = { ...table, ...news, closes });
      worded.then(() => lost || onTable(latest), lose);
    };
  }

  connect();
}
