// The alarm, and the daemon's speech.

import { pause } from "/static/common/dom.js";

const REPEAT_MS = 6000;

const audio = new AudioContext();
let repeating = 0;
/** @type {{ outcome?: Saying | null, prompt?: Saying | null }} */
const waiting = {};
let speaking = false;

export const sound = {
  speechFails: false,
  onChange() {},
  blocked: () => audio.state !== "running",
};
audio.onstatechange = () => sound.onChange();

// Someone is at the console: a browser now allows sound, and the alarm has done its work.
for (const kind of ["pointerdown", "keydown"]) {
  addEventListener(
    kind,
    () => {
      audio.resume();
      hush();
    },
    { capture: true },
  );
}

/**
 * @param {number[]} pitches
 * @param {number} seconds
 */
function beep(pitches, seconds) {
  if (sound.blocked()) return;
  pitches.forEach((frequency, at) => {
    const start = audio.currentTime + at * seconds;
    const tone = new OscillatorNode(audio, { type: "triangle", frequency });
    const volume = new GainNode(audio);
    volume.gain.setValueAtTime(0.6, start).exponentialRampToValueAtTime(0.01, start + seconds);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + seconds);
  });
}

export const buzz = () => beep([330, 220], 0.25);

export function alarm() {
  hush();
  beep([988, 740, 988, 740], 0.22);
  repeating = setTimeout(alarm, REPEAT_MS);
}

export function hush() {
  clearTimeout(repeating);
}

/**
 * Takes an `outcome`, a `prompt` or both. Each replaces any of its kind that has yet to be said.
 * @param {typeof waiting} words
 */
export function speak(words) {
  Object.assign(waiting, words);
  if (!speaking) sayWaiting();
}

async function sayWaiting() {
  speaking = true;
  for (;;) {
    const kind = waiting.outcome ? "outcome" : "prompt";
    const next = waiting[kind];
    if (!next) break;
    waiting[kind] = null;
    const query = new URLSearchParams(Object.entries(next.args).map((pair) => pair.map(String)));
    const failed = await play(`/speech/${document.documentElement.lang}/${next.say}?${query}`).then(
      () => false,
      () => true,
    );
    if (failed !== sound.speechFails) {
      sound.speechFails = failed;
      sound.onChange();
    }
  }
  speaking = false;
}

/** @param {string} url */
async function play(url) {
  const buffer = await audio.decodeAudioData(await (await fetch(url)).arrayBuffer());
  if (sound.blocked()) return;
  const voice = new AudioBufferSourceNode(audio, { buffer });
  voice.connect(audio.destination);
  voice.start();
  await pause(1000 * buffer.duration);
}
