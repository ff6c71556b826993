// Questions, one at a time, over the lower part of the console. The prompt stays in sight.
//
// Each gives a promise of its answer, which rejects with Cancelled if the sheet is closed.

import { byId, el, fill } from "/static/common/dom.js";
import { word } from "/static/common/words.js";
import { button, spend } from "./buttons.js";
import { picker } from "./picker.js";

/** @import { Face } from "./buttons.js" */

/** @typedef {Face & { key?: string, value?: string }} Item It answers with its value, or its name. */
/** @typedef {(value: string) => void} Answer */

/**
 * @typedef {object} Sheet
 * @property {HTMLElement} body
 * @property {(key: string) => void} onKey
 * @property {HTMLElement} [tool] Goes beside the title.
 * @property {Answer} [onCard] Takes a scanned card.
 * @property {() => void} [refresh] Called when the table changes.
 */

export class Cancelled extends Error {}
class WentBack extends Cancelled {}

const LONGEST_NUMBER = 12;
const LONGEST_TEXT = 64;
const MOST_ON_A_PAGE = 12;

/** @type {(Sheet & { reject(why: Cancelled): void }) | null} */
let open = null;

export const sheet = () => open;

export function closeSheet(why = new Cancelled()) {
  open?.reject(why);
  open = null;
  byId("sheet").hidden = true;
}

/**
 * Gives null if the person went back, so that the question before can be asked again.
 * @template T
 * @param {Promise<T>} question
 */
export const orBack = (question) =>
  question.catch((error) => {
    if (error instanceof WentBack) return null;
    throw error;
  });

/**
 * @param {string} title
 * @param {(answer: Answer) => Sheet} build
 * @returns {Promise<string>}
 */
export function ask(title, build) {
  closeSheet();
  return new Promise((resolve, reject) => {
    const built = build((value) => {
      spend();
      resolve(value);
      closeSheet();
    });
    const run = () => closeSheet(new WentBack());
    const back = button({ name: "back", label: word("console.back"), keys: ["."], run });
    fill(byId("sheet"), el("div.top", el("h2", title), built.tool, back), built.body);
    byId("sheet").hidden = false;
    built.body.querySelector("input")?.focus();
    open = { ...built, reject, onKey: (key) => (key === "." ? run() : built.onKey(key)) };
  });
}

/**
 * @param {Item[]} items
 * @param {Answer} answer
 */
export function options(items, answer) {
  const pick = (/** @type {Item} */ item) => answer(item.value ?? item.name);
  return {
    buttons: items.map((item) =>
      button({ ...item, keys: item.key ? [item.key] : [], run: () => pick(item) }),
    ),
    onKey(/** @type {string} */ key) {
      const item = items.find((candidate) => candidate.key === key);
      if (item) pick(item);
    },
  };
}

/**
 * Items with no key are numbered, with as many digits as the list needs. A number works from any page.
 * @param {string} title
 * @param {Item[]} items
 */
export function choose(title, items) {
  const width = String(items.length).length;
  const keyed = items.map((item, at) => ({ key: String(at + 1).padStart(width, "0"), ...item }));
  const pages = Math.ceil(items.length / MOST_ON_A_PAGE);
  return ask(title, (answer) => {
    const { buttons, onKey } = options(keyed, answer);
    const [body, place] = [el(pages > 1 ? "div.options.paged" : "div.options"), el("span")];
    let [page, typed] = [-1, ""];

    function turn() {
      page = (page + 1) % pages;
      fill(body, ...buttons.slice(page * MOST_ON_A_PAGE, (page + 1) * MOST_ON_A_PAGE));
      place.textContent = word("console.more", { page: page + 1, pages });
    }

    turn();
    return {
      body,
      tool: pages > 1 ? button({ name: "more", label: place, keys: ["+"], run: turn }) : undefined,
      onKey(key) {
        typed = /^\d$/.test(key) ? typed + key : "";
        if (key === "+") turn();
        if (typed && typed.length < width) return;
        onKey(typed || key);
        typed = "";
      },
    };
  });
}

/** @param {string} title */
export function confirm(title) {
  return choose(title, [{ name: "yes", label: word("console.yes"), key: "Enter", kind: "main" }]);
}

/** @param {(key: string) => void} onKey */
function digitPad(onKey) {
  const pad = [..."789456123", "Backspace", "0", "Enter"].map((key) =>
    button({
      name: `key-${key}`,
      label: { Backspace: "⌫", Enter: word("console.ok") }[key] ?? key,
      kind: key === "Enter" ? "main" : "",
      types: key !== "Enter",
      run: () => onKey(key),
    }),
  );
  return el("div.pad", ...pad);
}

/**
 * @param {string} text
 * @param {string} key
 * @param {number} longest
 */
function typeInto(text, key, longest) {
  if (key === "Backspace") return [...text].slice(0, -1).join("");
  return /^\d$/.test(key) && text.length < longest ? text + key : text;
}

/** @param {string} title */
export function askNumber(title, { secret = false, usual = "" } = {}) {
  return ask(title, (answer) => {
    let digits = "";
    const shown = el("output", el("span.usual", usual));

    function onKey(/** @type {string} */ key) {
      if (key === "Enter" && (digits || usual)) return answer(digits || usual);
      digits = typeInto(digits, key, LONGEST_NUMBER);
      fill(shown, secret ? "●".repeat(digits.length) : digits || el("span.usual", usual));
    }

    return { body: el("div.number", shown, digitPad(onKey)), onKey };
  });
}

/**
 * Digits from the pad, or any text from a keyboard or a barcode reader.
 * @param {string} title
 */
export function askText(title) {
  return ask(title, (answer) => {
    const field = Object.assign(el("input"), { maxLength: LONGEST_TEXT, ariaLabel: title });

    function onKey(/** @type {string} */ key) {
      if (key === "Enter" && field.value.trim()) return answer(field.value);
      field.value = typeInto(field.value, key, LONGEST_TEXT);
      field.focus();
    }

    return { body: el("div.number", field, digitPad(onKey)), onKey };
  });
}

/**
 * If `optional`, the answer may be "none".
 * @param {string} title
 */
export function askCard(title, optional = false) {
  return ask(title, (answer) => {
    const noCard = { name: "none", label: word("console.no-card"), key: "Enter" };
    const none = options(optional ? [noCard] : [], answer);
    const cards = picker(answer, none.buttons);
    return {
      body: cards.node,
      onKey: (key) => (key === "Enter" ? none : cards).onKey(key),
      onCard: answer,
    };
  });
}
