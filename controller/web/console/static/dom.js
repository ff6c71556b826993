// Builds elements from names and text, so that no text is ever parsed as markup.

export const byId = (id) => document.getElementById(id);

// el("div.hand.player", "text", child)
export function el(kind, ...children) {
  const [name, ...classes] = kind.split(".");
  const node = document.createElement(name);
  node.classList.add(...classes);
  fill(node, ...children);
  return node;
}

export function fill(node, ...children) {
  node.replaceChildren(...children.filter((child) => child || child === 0));
}

const drawnFrom = new WeakMap();

// Redraws only when `from` has changed, so that a button stays under a finger and a card lands once.
export function redraw(node, from, draw) {
  const text = JSON.stringify([document.documentElement.lang, from]);
  if (drawnFrom.get(node) === text) return;
  drawnFrom.set(node, text);
  fill(node, ...draw());
}

// Shrinks the node's text, through its --fit, until it no longer overflows.
export function fit(node) {
  node.style.setProperty("--fit", 1);
  const over = node.scrollWidth / node.clientWidth;
  if (over > 1) node.style.setProperty("--fit", 0.97 / over);
}
