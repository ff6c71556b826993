// What the console knows, and how it asks things of the daemon.

import { word } from "/static/common/words.js";
import { tell } from "./notice.js";
import { Cancelled } from "./sheets.js";

const ANSWER_MS = 12_000;

/**
 * `table` is null while the daemon is lost, and `member` while nobody is signed in.
 * @type {{ table: OwnTable | null, member: Member | null, draw(): void }}
 */
export const desk = { table: null, member: null, draw() {} };

export class Refused extends Error {
  /** @param {{ reason: string, detail?: string }} answer */
  constructor(answer) {
    super(word(`refused.${answer.reason}`, answer, word("refused.other", answer)));
    this.reason = answer.reason;
  }
}

/**
 * @param {unknown} error
 * @param {string} reason
 * @returns {error is Refused}
 */
export const refusedAs = (error, reason) => error instanceof Refused && error.reason === reason;

/** For a request in progress, which cannot go on without the daemon. */
export function table() {
  if (!desk.table) throw new Refused({ reason: "unavailable" });
  return desk.table;
}

export function mayAct() {
  const setup = desk.table?.setup;
  return Boolean(setup && !setup.read_only && (desk.member || !setup.staff.length));
}

/**
 * What is on the screen now. An action that carries this does nothing once the table has moved on.
 * @returns {{ shoe: number, coup: number, version: number | null }}
 */
export function seen() {
  const { shoe, coup, console } = table().state;
  return { shoe, coup, version: console.version };
}

/**
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 */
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

/**
 * @param {string} name
 * @param {object} body
 */
export const post = (name, body) => request("POST", `/api/actions/${name}`, body);

/** @param {Member | null} member */
export function setMember(member) {
  desk.member = member?.name ? member : null;
  desk.draw();
}

/**
 * Runs a person's request, and tells them if it came to nothing.
 * @param {() => unknown} task
 */
export async function attempt(task) {
  try {
    await task();
  } catch (error) {
    if (error instanceof Refused) tell("refused", error.message);
    else if (!(error instanceof Cancelled)) throw error;
  }
}
