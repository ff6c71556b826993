// The table's name, and where it is in the shoe.

import { el, redraw } from "./dom.js";
import { word } from "./words.js";

/**
 * @param {HTMLElement} node
 * @param {OwnTable} table
 */
export function showHeading(node, { setup, state }) {
  const { shoe, coup, last_coup: lastCoup } = state;
  document.title = setup.title;
  redraw(node, [setup.title, shoe, coup, lastCoup], () => [
    el("h1", setup.title),
    el("span", word("page.shoe", { shoe })),
    (lastCoup === null || coup <= lastCoup) && el("span", word("page.coup", { coup })),
    lastCoup !== null &&
      coup <= lastCoup &&
      el("span.tag.notice", word(coup === lastCoup ? "page.last-coup" : "page.cut-card")),
  ]);
}
