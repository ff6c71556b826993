// The alarm, and the daemon's speech.

const REPEAT_MS = 6000;

const audio = new AudioContext();
let repeating;
let waiting = [];
let speaking = false;

export const sound = { speechFails: false, onChange() {}, blocked: () => audio.state !== "running" };
audio.onstatechange = () => sound.onChange();

// Someone is at the console: a browser now allows sound, and the alarm has done its work.
for (const kind of ["pointerdown", "keydown"]) {
  addEventListener(kind, () => {
    audio.resume();
    hush();
  }, { capture: true });
}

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

// Prompts that have yet to be said are out of date once there is a newer one.
export function speak(prompts) {
  waiting = prompts;
  if (!speaking) sayWaiting();
}

async function sayWaiting() {
  speaking = true;
  while (waiting.length) {
    const { say, args } = waiting.shift();
    const failed = await play(`/speech/${document.documentElement.lang}/${say}?${new URLSearchParams(args)}`).then(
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

async function play(url) {
  const buffer = await audio.decodeAudioData(await (await fetch(url)).arrayBuffer());
  if (sound.blocked()) return;
  const voice = new AudioBufferSourceNode(audio, { buffer });
  voice.connect(audio.destination);
  voice.start();
  await new Promise((resolve) => setTimeout(resolve, 1000 * buffer.duration));
}
