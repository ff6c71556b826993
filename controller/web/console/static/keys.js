// Tells a numeric keypad from a barcode reader that types.
//
// The keypad's keys have codes of their own, and act at once. All else is gathered: a run that
// ends in Enter or Tab is a scan, and a key on its own is taken as the keypad's.

/** @type {Record<string, string>} */
const KEYPAD = {
  NumpadEnter: "Enter",
  NumpadDecimal: ".",
  NumpadComma: ".",
  NumpadDivide: "/",
  NumpadMultiply: "*",
  NumpadSubtract: "-",
  NumpadAdd: "+",
  Backspace: "Backspace",
  Escape: ".",
  ...Object.fromEntries([..."0123456789"].map((digit) => [`Numpad${digit}`, digit])),
};
const ALONE_MS = 250;
const TRAILER_MS = 500; // a reader may end a code with a second Enter, which must confirm nothing
const LONGEST = 256;

/**
 * `onScan` gets the text and its time. A run that never ends is given as null.
 * @param {(key: string) => void} onKey
 * @param {(text: string | null, at: number) => void} onScan
 */
export function listen(onKey, onScan) {
  let typed = "";
  let timer = 0;
  let scannedAt = -Infinity;

  function take() {
    const text = typed;
    clearTimeout(timer);
    typed = "";
    return text;
  }

  /**
   * @param {string | null} text
   * @param {number} at
   */
  function scanned(text, at) {
    scannedAt = at;
    onScan(text, at);
  }

  function fallQuiet() {
    const text = take();
    if (/^[0-9./*+-]$/.test(text)) onKey(text);
    else if (text.length > 1) scanned(null, performance.now());
  }

  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey) return;
    // A text field takes what is typed or scanned by itself.
    const inField = event.target instanceof HTMLInputElement;
    if (inField && event.key !== "Enter" && !(event.code in KEYPAD)) return;
    const ends = event.key === "Enter" || event.key === "Tab";
    if (ends && typed.length > 1) scanned(take().trim(), event.timeStamp);
    else if (ends) {
      fallQuiet();
      const trailing = event.code !== "NumpadEnter" && event.timeStamp - scannedAt < TRAILER_MS;
      if (event.key === "Enter" && !event.repeat && !trailing) onKey("Enter");
    } else if (event.code in KEYPAD) {
      fallQuiet();
      if (!event.repeat) onKey(KEYPAD[event.code]);
    } else if (event.key.length === 1) {
      if (!event.repeat) typed = take().slice(-LONGEST) + event.key;
      clearTimeout(timer);
      timer = setTimeout(fallQuiet, ALONE_MS);
    } else return;
    event.preventDefault();
  });
}
