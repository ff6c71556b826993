// The five steps. The server holds the state; this shows it and passes on what the installer does.

import { cardName, RANKS, SUITS } from "/static/common/cards.js";
import { byId, el, pause } from "/static/common/dom.js";
import { boxName, drawBoxes, drawMarkers } from "./overlay.js";

const DECK = SUITS.flatMap((suit) => RANKS.map((rank) => rank + suit));

let state = { layout: null, known: [] };
let step = "aim";
let open = true;

async function request(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("The set-up has stopped. Run tableside-calibrate setup again.");
  });
  if (response.ok) return response;
  throw new Error((await response.json().catch(() => ({}))).detail ?? response.statusText);
}

const ask = async (action, body = {}) =>
  (await request(`/do/${action}`, { method: "POST", body: JSON.stringify(body) })).json();

function complain(words) {
  byId("problem").hidden = !words;
  byId("problem").textContent = words ?? "";
}

async function attempt(action) {
  complain(null);
  try {
    await action();
  } catch (error) {
    complain(error.message);
  }
}

function onClick(id, action) {
  byId(id).onclick = async () => {
    byId(id).disabled = true;
    await attempt(action);
    byId(id).disabled = false;
  };
}

function go(next) {
  step = next;
  for (const section of document.querySelectorAll("section")) section.hidden = section.id !== step;
  for (const button of document.querySelectorAll("nav button")) {
    button.ariaCurrent = button.dataset.step === step ? "step" : null;
    button.disabled = !state.layout && button.dataset.step !== "aim";
  }
  complain(null);
  showCards([]);
  showKnown();
  byId("checks").replaceChildren();
  byId("final-checks").replaceChildren();
  byId("verdict").hidden = byId("close").hidden = true;
  if (step === "aim") byId("overlay", SVGSVGElement).replaceChildren();
  else showBoxes();
}

function showBoxes(cards = {}) {
  const labels = Object.fromEntries(
    Object.entries(cards).map(([slot, card]) => [slot, card ? cardName(card) : "?"]),
  );
  drawBoxes(state.layout, { labels, onChange: step === "boxes" ? moveBoxes : undefined });
}

async function moveBoxes(boxes) {
  await attempt(async () => (state = await ask("boxes", boxes)));
  showBoxes();
}

function showChecks(list, report) {
  list.replaceChildren(
    ...report.checks.map(({ name, verdict, found, advice }) =>
      el(
        `li.${verdict}`,
        el("span.tag", verdict),
        el("span", el("b", `${name}. `), found),
        el("span.advice", advice),
      ),
    ),
  );
  showBoxes(report.cards);
}

// A guess is offered but never chosen: a wrong name would teach the camera to misread.
function showCards(cards) {
  const group = (label, list) =>
    Object.assign(el("optgroup", ...list.map((card) => new Option(cardName(card), card))), {
      label,
    });
  byId("cards").replaceChildren(
    ...cards.map(({ slot, card, guesses, jpeg }) => {
      const choice = Object.assign(el("select", new Option("Leave out", "")), { name: slot });
      if (guesses.length) choice.append(group("Likely", guesses));
      choice.append(group("All cards", DECK));
      choice.value = card ?? "";
      return el(
        card ? "label.pass" : "label.warn",
        Object.assign(el("img"), { src: `data:image/jpeg;base64,${jpeg}`, alt: "" }),
        card ? boxName(slot) : `${boxName(slot)}: name it`,
        choice,
      );
    }),
  );
  byId("learn").hidden = !cards.length;
  byId("read").classList.toggle("primary", !cards.length);
}

function showKnown() {
  byId("known-count").textContent = `${state.known.length} of ${DECK.length} learnt`;
  byId("known").replaceChildren(
    ...DECK.map((card) => {
      const cell = el("span", cardName(card));
      cell.classList.toggle("learnt", state.known.includes(card));
      cell.classList.toggle("red", "HD".includes(card[1]));
      return cell;
    }),
  );
}

async function followPicture() {
  while (open) {
    try {
      const old = byId("picture").src;
      byId("picture").src = URL.createObjectURL(await (await request("/picture.jpg")).blob());
      await byId("picture").decode();
      URL.revokeObjectURL(old);
      byId("no-picture").hidden = open;
    } catch (error) {
      if (open) Object.assign(byId("no-picture"), { hidden: false, textContent: error.message });
      await pause(500);
    }
    await pause(100);
  }
}

async function followStep() {
  while (open) {
    const asked = step;
    // A camera fault is already shown over the picture.
    const reply = ["aim", "check"].includes(asked) && (await ask(asked).catch(() => null));
    if (reply && step === "aim" && asked === step) {
      byId("size").textContent = reply.size.join(" × ");
      byId("marker-count").textContent = `${reply.markers.length} of 4 in view`;
      byId("focus").value = 2 / reply.edge_width;
      drawMarkers(reply.size, reply.markers);
    } else if (reply && asked === step) {
      showChecks(byId("checks"), reply);
    }
    await pause(400);
  }
}

for (const button of document.querySelectorAll("[data-step]")) {
  button.onclick = () => go(button.dataset.step);
}
onClick("take-empty", async () => {
  state = await ask("empty");
  go("boxes");
});
onClick("find", async () => {
  state = await ask("find");
  showBoxes();
});
onClick("swap-hands", () => {
  const other = (slot) => (slot.startsWith("player") ? "banker" : "player") + slot.slice(-2);
  const boxes = Object.entries(state.layout.boxes);
  return moveBoxes(Object.fromEntries(boxes.map(([slot, corners]) => [other(slot), corners])));
});
onClick("read", async () => showCards((await ask("cards")).cards));
onClick("learn", async () => {
  const named = [...byId("cards").querySelectorAll("select")].filter((choice) => choice.value);
  state = await ask("learn", Object.fromEntries(named.map(({ name, value }) => [name, value])));
  showCards([]);
  showKnown();
  if (state.missed.length)
    complain(
      `Could not learn ${state.missed.join(", ")}: it does not look like the card named. Check the name, and lay it again.`,
    );
});
onClick("forget", async () => {
  if (!confirm("Forget every card that has been learnt?")) return;
  state = await ask("forget");
  showKnown();
});
onClick("finish", async () => {
  const report = await ask("finish");
  showChecks(byId("final-checks"), report);
  Object.assign(byId("verdict"), {
    hidden: false,
    className: report.passed ? "pass" : "fail",
    textContent: report.passed
      ? `Passed, and saved in ${report.profile}. Give that as the camera's profile in the table's settings.`
      : "Failed. The layout was not saved. Put right what fails below, and check again.",
  });
  byId("close").hidden = false;
});
onClick("close", async () => {
  await ask("close");
  open = false;
  for (const button of document.querySelectorAll("button")) button.hidden = true;
  Object.assign(byId("no-picture"), {
    hidden: false,
    textContent: "The set-up is closed, and the camera is free.",
  });
});

followPicture();
await attempt(async () => (state = await ask("state")));
go("aim");
followStep();
