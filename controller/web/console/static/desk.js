// What the console knows, and how it asks things of the daemon.

import { byId } from "/static/common/dom.js";
import { word } from "/static/common/words.js";
import { Cancelled } from "./sheets.js";
import { buzz } from "./sound.js";

const WORDED = [
  "stale",
  "not-offered",
  "supervisor",
  "sign-in",
  "wrong-pin",
  "locked",
  "unknown",
  "unavailable",
];
const ANSWER_MS = 12_000;
const REFUSAL_MS = 5000;

// `table` is null while the daemon is lost, and `member` while nobody is signed in.
export const desk = { table: null, member: null, draw() {} };

export class Refused extends Error {
  constructor(answer) {
    super(word(`refused.${WORDED.includes(answer.reason) ? answer.reason : "other"}`, answer));
    this.reason = answer.reason;
  }
}

export function mayAct() {
  const setup = desk.table?.setup;
  return Boolean(setup && !setup.read_only && (desk.member || !setup.staff.length));
}

// What is on the screen now. An action that carries this does nothing once the table has moved on.
export function seen() {
  const {
    shoe,
    coup,
    console: { version },
  } = desk.table.state;
  return { shoe, coup, version };
}

export async function request(method, path, body) {
  let response, answer;
  try {
    response = await fetch(path, {
      method,
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(ANSWER_MS),
    });
    answer = await response.json();
  } catch {
    throw new Refused({ reason: "unavailable" });
  }
  if (answer.reason === "sign-in") setMember(null);
  if (!response.ok) throw new Refused(answer);
  return answer;
}

export const post = (name, body) => request("POST", `/api/actions/${name}`, body);

export function setMember(member) {
  desk.member = member?.name ? member : null;
  desk.draw();
}

// Runs a person's request, and tells them if it came to nothing.
export async function attempt(task) {
  try {
    await task();
  } catch (error) {
    if (error instanceof Refused) refuse(error.message);
    else if (!(error instanceof Cancelled)) throw error;
  }
}

let timer;

export function refuse(text) {
  Object.assign(byId("refusal"), { textContent: text, hidden: false });
  buzz();
  clearTimeout(timer);
  timer = setTimeout(forgive, REFUSAL_MS);
}

export function forgive() {
  byId("refusal").hidden = true;
}
