import { byId, el, pause } from "/static/common/dom.js";

let dealer;

async function ask(wish) {
  const response = await fetch("/dealer", wish && { method: "POST", body: JSON.stringify(wish) });
  dealer = await response.json();
  byId("note").textContent = dealer.note;
  byId("itself").ariaPressed = !dealer.by_hand;
  byId("by-hand").ariaPressed = dealer.by_hand;
  byId("draw").disabled = !dealer.by_hand;
  byId("plug").textContent = dealer.plugged ? "Unplug the scanner" : "Plug it back in";
  byId("plug").ariaPressed = !dealer.plugged;
  for (const button of byId("mishaps").children) {
    button.ariaPressed = button.value === dealer.mishap;
  }
}

async function repeat(job, ms) {
  for (;;) {
    await job().catch(() => (byId("note").textContent = "The demo has stopped."));
    await pause(ms);
  }
}

async function nextPicture() {
  const picture = new Image();
  picture.src = `/camera.jpg?${Date.now()}`;
  await picture.decode();
  byId("camera").src = picture.src;
}

await ask();
byId("console").src = dealer.pages.console;
for (const link of document.querySelectorAll("a[data-page]")) {
  link.href = dealer.pages[link.dataset.page];
}
for (const mishap of dealer.mishaps) {
  const button = el("button");
  button.value = mishap;
  button.textContent = mishap.replaceAll("-", " ");
  button.onclick = () => ask({ mishap });
  byId("mishaps").append(button);
}
byId("itself").onclick = () => ask({ by_hand: false });
byId("by-hand").onclick = () => ask({ by_hand: true });
byId("draw").onclick = () => ask({ draw: true });
byId("plug").onclick = () => ask({ plugged: !dealer.plugged });

repeat(ask, 400);
if (dealer.camera) {
  byId("overhead").hidden = false;
  repeat(nextPicture, 100);
}
