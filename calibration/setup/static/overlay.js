// The boxes and markers drawn over the live picture, and the dragging of boxes.

import { byId, setAttributes, svg } from "/static/common/dom.js";

/** @typedef {[number, number]} Point */
/** @typedef {Record<string, Point[]>} Boxes */
/** @typedef {{size: Point, boxes: Boxes}} Layout */

const overlay = byId("overlay", SVGSVGElement);

/** @type {Record<string, Point>} */
const ARROWS = { ArrowLeft: [-3, 0], ArrowRight: [3, 0], ArrowUp: [0, -3], ArrowDown: [0, 3] };

/** @param {string} slot */
export const boxName = (slot) => slot[0].toUpperCase() + slot.slice(1).replace("_", " ");

/** @param {Point[]} corners */
const centre = (corners) => [0, 1].map((axis) => corners.reduce((sum, c) => sum + c[axis], 0) / 4);

/**
 * @param {Point} size
 * @param {boolean} editing
 */
function begin([width, height], editing) {
  setAttributes(overlay, { viewBox: `0 0 ${width} ${height}`, "font-size": width / 58 });
  overlay.classList.toggle("editing", editing);
  overlay.replaceChildren();
}

/**
 * @param {Point} size
 * @param {Point[][]} markers
 */
export function drawMarkers(size, markers) {
  begin(size, false);
  overlay.append(
    ...markers.map((one) => svg("polygon", { class: "marker", points: one.join(" ") })),
  );
}

/**
 * @param {Layout} layout
 * @param {Record<string, string>} labels
 * @param {(boxes: Boxes) => unknown} [onChange] Lets the boxes be moved, and is given all six.
 */
export function drawBoxes(layout, labels, onChange) {
  const selected = document.activeElement?.getAttribute("data-slot");
  const unit = layout.size[0] / 100;
  begin(layout.size, Boolean(onChange));
  for (const [slot, corners] of Object.entries(layout.boxes)) {
    const outline = svg("polygon");
    const name = svg("text", {}, boxName(slot));
    const label = svg("text", { "font-size": 2.6 * unit }, labels[slot]);
    const handles = onChange ? corners.map(() => svg("circle", { r: 0.65 * unit })) : [];
    const group = svg("g", { class: slot.split("_")[0], "data-slot": slot });
    group.append(outline, name, label, ...handles);
    overlay.append(group);
    /** @param {Point[]} moved */
    const place = (moved) => {
      const [x] = centre(moved);
      const heights = moved.map(([, y]) => y);
      outline.setAttribute("points", moved.join(" "));
      setAttributes(name, { x, y: Math.max(2 * unit, Math.min(...heights) - 1.2 * unit) });
      setAttributes(label, {
        x,
        y: Math.min(layout.size[1] - unit, Math.max(...heights) + 3 * unit),
      });
      for (const [at, handle] of handles.entries()) {
        setAttributes(handle, { cx: moved[at][0], cy: moved[at][1] });
      }
    };
    place(corners);
    if (onChange) makeMovable(group, slot, layout.boxes, place, onChange);
    if (slot === selected) group.focus();
  }
}

/**
 * @param {SVGGElement} group
 * @param {string} slot
 * @param {Boxes} boxes
 * @param {(moved: Point[]) => void} place
 * @param {(boxes: Boxes) => unknown} onChange
 */
function makeMovable(group, slot, boxes, place, onChange) {
  const corners = boxes[slot];
  /** @type {(dx: number, dy: number, only?: number) => Point[]} */
  const shifted = (dx, dy, only = -1) =>
    corners.map(([x, y], at) => (only < 0 || only === at ? [x + dx, y + dy] : [x, y]));
  /** @param {PointerEvent} event */
  const inPicture = (event) =>
    new DOMPoint(event.clientX, event.clientY).matrixTransform(overlay.getScreenCTM()?.inverse());

  setAttributes(group, { tabindex: 0, "aria-label": boxName(slot) });
  group.onkeydown = (event) => {
    const step = ARROWS[event.key];
    if (!step) return;
    event.preventDefault();
    onChange({ ...boxes, [slot]: shifted(...step) });
  };
  group.onpointerdown = (down) => {
    const start = inPicture(down);
    const handle = [...group.querySelectorAll("circle")].indexOf(
      /** @type {SVGCircleElement} */ (down.target),
    );
    let moved = corners;
    group.setPointerCapture(down.pointerId);
    group.onpointermove = (move) => {
      const now = inPicture(move);
      moved = shifted(now.x - start.x, now.y - start.y, handle);
      place(moved);
    };
    group.onlostpointercapture = () => {
      group.onpointermove = null;
      if (moved === corners) return;
      const middle = new DOMPoint(...centre(moved));
      const under = [...overlay.querySelectorAll("g")].find(
        (other) => other !== group && other.querySelector("polygon")?.isPointInFill(middle),
      )?.dataset.slot;
      const swapped = handle < 0 && under && { [slot]: boxes[under], [under]: corners };
      onChange({ ...boxes, ...(swapped || { [slot]: moved }) });
    };
  };
}
