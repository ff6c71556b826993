// Asks the set-up's server, and shows what it refuses.

import { byId } from "/static/common/dom.js";

/**
 * @param {string} path
 * @param {RequestInit} [options]
 */
export async function request(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("The set-up has stopped. Run tableside-calibrate setup again.");
  });
  if (response.ok) return response;
  throw new Error((await response.json().catch(() => ({}))).detail ?? response.statusText);
}

/** @param {string} action */
export const ask = async (action, body = {}) =>
  (await request(`/do/${action}`, { method: "POST", body: JSON.stringify(body) })).json();

/** @param {unknown} error */
export const wordsOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * Empty words hide the element.
 * @param {string} id
 * @param {string} words
 */
export function say(id, words) {
  Object.assign(byId(id), { hidden: !words, textContent: words });
}

/** @param {() => unknown} action */
export async function attempt(action) {
  say("problem", "");
  try {
    await action();
  } catch (error) {
    say("problem", wordsOf(error));
  }
}

/**
 * @param {string} id
 * @param {() => unknown} action
 */
export function onClick(id, action) {
  const button = byId(id, HTMLButtonElement);
  button.onclick = async () => {
    button.disabled = true;
    await attempt(action);
    button.disabled = false;
  };
}
