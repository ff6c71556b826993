// Holding cards and results back, to match video that lags.

const LONGEST_SECONDS = 120;

/**
 * The address's ?delay= wins over the setting.
 * @param {number} usualSeconds
 */
export function delayMs(usualSeconds) {
  const asked = Number.parseFloat(new URLSearchParams(location.search).get("delay") ?? "");
  return 1000 * (asked >= 0 ? Math.min(asked, LONGEST_SECONDS) : usualSeconds);
}

/**
 * Gives a function that calls `show` later. If the delay is made shorter, what has been overtaken
 * is never shown.
 * @template T
 * @param {(value: T) => void} show
 */
export function holdBack(show) {
  let [given, shown] = [0, 0];
  return (/** @type {T} */ value, /** @type {number} */ ms) => {
    given += 1;
    const turn = given;
    const due = () => {
      if (turn < shown) return;
      shown = turn;
      show(value);
    };
    if (ms) setTimeout(due, ms);
    else due();
  };
}
