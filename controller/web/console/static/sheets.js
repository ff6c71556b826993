// Questions, one at a time, over the lower part of the console. The prompt stays in sight.
//
// Each gives a promise of its answer, which rejects with Cancelled if the sheet is closed.

import { byId, el, fill } from "/static/common/dom.js";
import { word } from "/static/common/words.js";
import { button, spend } from "./buttons.js";
import { picker } from "./picker.js";

export class Cancelled extends Error {}

const LONGEST_NUMBER = 12;

let open = null;

export const sheet = () => open;

export function closeSheet() {
  open?.reject(new Cancelled());
  open = null;
  byId("sheet").hidden = true;
}

// `build(answer)` gives { body, onKey }, and may give `onCard` for a scan and `refresh`.
export function ask(title, build) {
  closeSheet();
  return new Promise((resolve, reject) => {
    const { body, onKey, ...more } = build((value) => {
      resolve(value);
      closeSheet();
    });
    const back = button({
      name: "back",
      label: word("console.back"),
      keys: ["."],
      run: closeSheet,
    });
    fill(byId("sheet"), el("div.top", el("h2", title), back), body);
    byId("sheet").hidden = false;
    open = { reject, onKey: (key) => (key === "." ? closeSheet() : onKey(key)), ...more };
  });
}

// Items are { name, label, key, kind, value }.
export function options(items, answer) {
  const pick = (item) => {
    spend();
    answer(item.value ?? item.name);
  };
  return {
    buttons: items.map((item) =>
      button({ ...item, keys: item.key ? [item.key] : [], run: () => pick(item) }),
    ),
    onKey(key) {
      const item = items.find((candidate) => candidate.key === key);
      if (item) pick(item);
    },
  };
}

// Items with no key are numbered, with as many digits as the list needs.
export function choose(title, items) {
  const width = String(items.length).length;
  const keyed = items.map((item, at) => ({ key: String(at + 1).padStart(width, "0"), ...item }));
  return ask(title, (answer) => {
    const { buttons, onKey } = options(keyed, answer);
    let typed = "";
    return {
      body: el("div.options", ...buttons),
      onKey(key) {
        typed = /^\d$/.test(key) ? typed + key : "";
        if (typed && typed.length < width) return;
        onKey(typed || key);
        typed = "";
      },
    };
  });
}

export function confirm(title) {
  return choose(title, [{ name: "yes", label: word("console.yes"), key: "Enter", kind: "main" }]);
}

export function askNumber(title, { secret = false, usual = "" } = {}) {
  return ask(title, (answer) => {
    let digits = "";
    const shown = el("output", el("span.usual", usual));

    function onKey(key) {
      if (key === "Enter" && (digits || usual)) {
        spend();
        return answer(digits || usual);
      }
      if (key === "Backspace") digits = digits.slice(0, -1);
      else if (/^\d$/.test(key) && digits.length < LONGEST_NUMBER) digits += key;
      fill(shown, secret ? "●".repeat(digits.length) : digits || el("span.usual", usual));
    }

    const labels = { Backspace: "⌫", Enter: word("console.ok") };
    const pad = [..."789456123", "Backspace", "0", "Enter"].map((key) =>
      button({
        name: `key-${key}`,
        label: labels[key] ?? key,
        kind: key === "Enter" && "main",
        run: () => onKey(key),
      }),
    );
    return { body: el("div.number", shown, el("div.pad", ...pad)), onKey };
  });
}

// If `optional`, the answer may be "none".
export function askCard(title, optional = false) {
  return ask(title, (answer) => {
    const cards = picker((card) => {
      spend();
      answer(card);
    });
    const none = options(
      optional ? [{ name: "none", label: word("console.no-card"), key: "Enter" }] : [],
      answer,
    );
    cards.node.firstChild.append(...none.buttons);
    return {
      body: cards.node,
      onKey: (key) => (key === "Enter" ? none : cards).onKey(key),
      onCard: answer,
    };
  });
}
