// The live picture and, for a video, its player.

import { byId, pause } from "/static/common/dom.js";
import { ask, attempt, onClick, request, say, wordsOf } from "./requests.js";

const picture = byId("picture", HTMLImageElement);
const position = byId("position", HTMLInputElement);
let playing = false;

/** @param {{playing?: boolean, seconds?: number}} wish */
async function play(wish) {
  const video = await ask("video", wish);
  playing = video.playing;
  byId("play").textContent = playing ? "Pause" : "Play";
  position.max = video.length;
  if (!position.matches(":active")) position.value = video.seconds;
}

/** @param {() => boolean} isOpen */
export async function followPicture(isOpen) {
  while (isOpen()) {
    try {
      const old = picture.src;
      picture.src = URL.createObjectURL(await (await request("/picture.jpg")).blob());
      await picture.decode();
      URL.revokeObjectURL(old);
      if (!byId("player").hidden) await play({});
      if (isOpen()) say("no-picture", "");
    } catch (error) {
      if (isOpen()) say("no-picture", wordsOf(error));
      await pause(500);
    }
    await pause(100);
  }
}

onClick("play", () => play({ playing: !playing }));
onClick("replay", () => play({ playing: true, seconds: 0 }));
position.onchange = () => attempt(() => play({ playing: false, seconds: position.valueAsNumber }));
