// A page's line to its server. The server sends something every second, so silence is a fault.

const RETRY_MS = 500;

/**
 * `fresh` is true for a connection's first message. `drop` gives it up and tries another; `end`
 * gives it up for good.
 * @typedef {{ fresh: boolean, lost: boolean, drop(): void, end(): void }} Connection
 */

/**
 * @param {string} path
 * @param {number} silentMs
 * @param {(news: any, connection: Connection) => void} onNews
 * @param {() => void} onLost
 * @param {string} [greeting] Sent first, on each connection.
 */
export function stayConnected(path, silentMs, onNews, onLost, greeting) {
  const socket = new WebSocket(location.origin.replace("http", "ws") + path);
  const connection = { fresh: true, lost: false, drop, end };
  let silence = setTimeout(drop, 3 * silentMs);

  function end() {
    connection.lost = true;
    clearTimeout(silence);
    socket.close();
  }

  function drop() {
    if (connection.lost) return;
    end();
    setTimeout(() => stayConnected(path, silentMs, onNews, onLost, greeting), RETRY_MS);
    onLost();
  }

  if (greeting !== undefined) socket.onopen = () => socket.send(greeting);
  socket.onclose = drop;
  socket.onmessage = ({ data }) => {
    clearTimeout(silence);
    silence = setTimeout(drop, silentMs);
    onNews(JSON.parse(data), connection);
    connection.fresh = false;
  };
}

/**
 * Time left is sent in place of a time of day, so that no clock need be right.
 * @param {number | null} secondsLeft
 */
export const closingTime = (secondsLeft) =>
  secondsLeft === null ? null : performance.now() + 1000 * secondsLeft;
