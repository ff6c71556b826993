// Each of the table's screens, beside the simulated dealer's hands.

import { drawCard } from "/static/common/cards.js";
import { byId, el, fill, pause, redraw } from "/static/common/dom.js";

/**
 * What controller/demo/page.py says of the dealer.
 * @typedef {object} Dealer
 * @property {boolean} by_hand
 * @property {boolean} may_draw
 * @property {boolean} paused
 * @property {boolean} unheard
 * @property {boolean} plugged
 * @property {boolean} camera
 * @property {string} note
 * @property {string | null} mishap For a later coup.
 * @property {string | null} striking In this one.
 * @property {Record<string, { title: string, does: string, then: string }>} mishaps
 * @property {Record<string, string>} felt
 * @property {Record<string, string>} pages
 */

const SCREENS = {
  console: "Dealer's console",
  scoreboard: "Scoreboard",
  terminal: "Betting terminal",
  pit: "Pit view",
  overlay: "Video overlay",
};

/** @param {object} [wish] */
async function ask(wish) {
  const response = await fetch("/dealer", wish && { method: "POST", body: JSON.stringify(wish) });
  /** @type {Dealer} */
  const dealer = await response.json();
  show(dealer);
  return dealer;
}

/** @param {Dealer} dealer */
function show(dealer) {
  const note = explain(dealer);
  redraw(byId("note"), note, () => [note[0], el("b", note[1])]);
  byId("itself").ariaPressed = String(!dealer.by_hand);
  byId("by-hand").ariaPressed = String(dealer.by_hand);
  byId("draw", HTMLButtonElement).disabled = !dealer.may_draw;
  byId("plug").textContent = dealer.plugged ? "Unplug the scanner" : "Plug it back in";
  byId("plug").ariaPressed = String(!dealer.plugged);
  byId("plug", HTMLButtonElement).disabled = dealer.plugged && dealer.striking !== null;
  for (const button of byId("mishaps").querySelectorAll("button")) {
    button.ariaPressed = String(button.value === dealer.mishap);
  }
  redraw(byId("felt"), dealer.felt, () =>
    ["Player", "Banker"].map((hand) => {
      const cards = [1, 2, 3].map((place) => dealer.felt[`${hand.toLowerCase()}_${place}`]);
      return el(
        `div.${hand.toLowerCase()}`,
        el("b", hand),
        ...cards.map((card) => (card ? drawCard(card) : el("i"))),
      );
    }),
  );
}

/**
 * What is going on, and what to do next.
 * @param {Dealer} dealer
 */
function explain(dealer) {
  const { note, mishap, striking, mishaps, paused, unheard, plugged, camera } = dealer;
  if (paused) return ["The table is paused.", "Press Resume on the console."];
  if (striking) return [`This coup: ${mishaps[striking].does}`, mishaps[striking].then];
  if (unheard) {
    const then = "Key them in on the console. If it shows no keys, press Menu, then Key in a card.";
    return ["The table has missed some of the cards really dealt.", then];
  }
  if (mishap && !plugged && !note)
    return ["The mishap needs the scanner, which is unplugged.", "Press Plug it back in."];
  if (mishap) return [`Coming soon: ${mishaps[mishap].does}`, mishaps[mishap].then];
  if (note) return [note, ""];
  if (!plugged) {
    const then = camera ? "The camera reads the cards." : "Key in each card on the console.";
    return ["The scanner is unplugged.", then];
  }
  if (dealer.by_hand)
    return ["You are dealing.", "When the console asks for a card, press Draw a card."];
  return [
    "The real program is running this table, with a simulated dealer.",
    "Try a bet on the betting terminal, or choose a mishap below.",
  ];
}

/**
 * A screen stays open once it has been shown, so that the console keeps its place.
 * @param {string} chosen
 * @param {string} address
 */
function showScreen(chosen, address) {
  const screens = byId("screens");
  if (!document.getElementById(chosen))
    screens.append(Object.assign(el("iframe"), { id: chosen, src: address, title: chosen }));
  for (const frame of screens.querySelectorAll("iframe")) frame.hidden = frame.id !== chosen;
  for (const tab of byId("tabs").querySelectorAll("button"))
    tab.ariaPressed = String(tab.value === chosen);
  byId("alone", HTMLAnchorElement).href = address;
}

/**
 * After a touch or a click, the next key is for the screen: Enter must not press this button again.
 * @param {MouseEvent} event
 */
function backToScreen({ target, detail: clicks }) {
  if (clicks === 0 || !(target instanceof Element) || !target.closest("button")) return;
  if (target.closest("#mishaps")) byId("note").scrollIntoView({ block: "nearest" });
  for (const frame of byId("screens").querySelectorAll("iframe"))
    if (!frame.hidden) frame.focus({ preventScroll: true });
}

/**
 * @param {() => Promise<unknown>} job
 * @param {number} ms
 */
async function repeat(job, ms) {
  for (;;) {
    await job().catch(() => redraw(byId("note"), null, () => ["The demo has stopped."]));
    await pause(ms);
  }
}

async function nextPicture() {
  const picture = new Image();
  picture.src = `/camera.jpg?${Date.now()}`;
  await picture.decode();
  byId("camera", HTMLImageElement).src = picture.src;
}

const { pages, mishaps, camera } = await ask();
fill(
  byId("tabs"),
  ...Object.entries(SCREENS).map(([value, title]) =>
    Object.assign(el("button", title), { value, onclick: () => showScreen(value, pages[value]) }),
  ),
);
fill(
  byId("mishaps"),
  ...Object.entries(mishaps).map(([value, { title, does, then }]) =>
    Object.assign(el("button", el("b", title), el("span", does), el("span.then", then)), {
      value,
      onclick: () => ask({ mishap: value }),
    }),
  ),
);
byId("itself").onclick = () => ask({ by_hand: false });
byId("by-hand").onclick = () => ask({ by_hand: true });
byId("draw").onclick = () => ask({ draw: true });
byId("plug").onclick = () => ask({ plugged: byId("plug").ariaPressed === "true" });
addEventListener("click", backToScreen);

showScreen("console", pages.console);
repeat(ask, 250);
if (camera) {
  byId("camera").hidden = false;
  repeat(nextPicture, 100);
}
