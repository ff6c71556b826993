// Builds elements from names and text, so that no text is ever parsed as markup.

/** @typedef {Node | string | number | false | null | undefined} Child The last three are left out. */

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [kind] What the element must be, if more than an HTMLElement.
 * @returns {T}
 */
export function byId(id, kind) {
  const node = document.getElementById(id);
  if (!(node instanceof (kind ?? HTMLElement))) throw new Error(`the page lacks #${id}`);
  return /** @type {T} */ (/** @type {Element} */ (node));
}

/**
 * el("div.hand.player", "text", child)
 * @template {keyof HTMLElementTagNameMap} Name
 * @param {Name | `${Name}.${string}`} kind
 * @param {Child[]} children
 */
export function el(kind, ...children) {
  const [name, ...classes] = kind.split(".");
  const node = document.createElement(/** @type {Name} */ (name));
  for (const name of classes) if (name) node.classList.add(name);
  fill(node, ...children);
  return node;
}

/**
 * @template {keyof SVGElementTagNameMap} Name
 * @param {Name} name
 * @param {Record<string, string | number | undefined>} attributes
 * @param {Child[]} children
 */
export function svg(name, attributes = {}, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", name);
  setAttributes(node, attributes);
  fill(node, ...children);
  return node;
}

/**
 * @param {Element} node
 * @param {Record<string, string | number | undefined>} attributes
 */
export function setAttributes(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) node.setAttribute(name, String(value));
  }
}

/**
 * @param {Element} node
 * @param {Child[]} children
 */
export function fill(node, ...children) {
  node.replaceChildren(
    ...children.flatMap((child) => (typeof child === "number" ? String(child) : child || [])),
  );
}

/** @type {WeakMap<Element, string>} */
const drawnFrom = new WeakMap();

/**
 * Redraws only when `from` has changed, so that a button stays under a finger and a card lands once.
 * @param {Element} node
 * @param {unknown} from
 * @param {() => Child[]} draw
 */
export function redraw(node, from, draw) {
  const text = JSON.stringify([document.documentElement.lang, from]);
  if (drawnFrom.get(node) === text) return;
  drawnFrom.set(node, text);
  fill(node, ...draw());
}

/**
 * Shrinks the node's text, through its --fit, until it no longer overflows.
 * @param {HTMLElement} node
 */
export function fit(node) {
  node.style.setProperty("--fit", "1");
  const over = node.scrollWidth / node.clientWidth;
  if (over > 1) node.style.setProperty("--fit", String(0.97 / over));
}

/** @param {number} ms */
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
