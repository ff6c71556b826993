// The boxes and markers drawn over the live picture, and the dragging of boxes.

import { byId, svg } from "/static/common/dom.js";

const overlay = byId("overlay", SVGSVGElement);

export const boxName = (slot) => slot[0].toUpperCase() + slot.slice(1).replace("_", " ");

const centre = (corners) => [0, 1].map((axis) => corners.reduce((sum, c) => sum + c[axis], 0) / 4);

const add = (parent, tag, attributes) => parent.appendChild(svg(tag, attributes));

function begin([width, height], editing) {
  overlay.setAttribute("viewBox", `0 0 ${width} ${height}`);
  overlay.setAttribute("font-size", width / 58);
  overlay.classList.toggle("editing", editing);
  overlay.replaceChildren();
}

export function drawMarkers(size, markers) {
  begin(size, false);
  for (const corners of markers)
    add(overlay, "polygon", { class: "marker", points: corners.join(" ") });
}

// With `onChange` the boxes can be moved, and it is given all six after each move.
export function drawBoxes(layout, { labels = {}, onChange } = {}) {
  const selected = document.activeElement?.dataset?.slot;
  const unit = layout.size[0] / 100;
  begin(layout.size, Boolean(onChange));
  for (const [slot, corners] of Object.entries(layout.boxes)) {
    const group = add(overlay, "g", { class: slot.split("_")[0], "data-slot": slot });
    const outline = add(group, "polygon");
    const [name, label] = [boxName(slot), labels[slot]].map((words) => {
      const text = add(group, "text");
      text.textContent = words ?? "";
      return text;
    });
    label.setAttribute("font-size", 2.6 * unit);
    const handles = onChange ? corners.map(() => add(group, "circle", { r: 0.65 * unit })) : [];
    const place = (moved) => {
      const heights = moved.map(([, y]) => y);
      outline.setAttribute("points", moved.join(" "));
      for (const text of [name, label]) text.setAttribute("x", centre(moved)[0]);
      name.setAttribute("y", Math.max(2 * unit, Math.min(...heights) - 1.2 * unit));
      label.setAttribute("y", Math.min(layout.size[1] - unit, Math.max(...heights) + 3 * unit));
      handles.forEach((handle, at) => {
        handle.setAttribute("cx", moved[at][0]);
        handle.setAttribute("cy", moved[at][1]);
      });
    };
    place(corners);
    if (onChange) makeMovable(group, handles, layout, place, onChange);
    if (slot === selected) group.focus();
  }
}

function makeMovable(group, handles, layout, place, onChange) {
  const { slot } = group.dataset;
  const corners = layout.boxes[slot];
  const shifted = (dx, dy, only = -1) =>
    corners.map(([x, y], at) => (only < 0 || only === at ? [x + dx, y + dy] : [x, y]));
  const inPicture = (event) =>
    new DOMPoint(event.clientX, event.clientY).matrixTransform(overlay.getScreenCTM().inverse());

  group.setAttribute("tabindex", 0);
  group.setAttribute("aria-label", boxName(slot));
  group.onkeydown = (event) => {
    const step = { ArrowLeft: [-3, 0], ArrowRight: [3, 0], ArrowUp: [0, -3], ArrowDown: [0, 3] }[
      event.key
    ];
    if (!step) return;
    event.preventDefault();
    onChange({ ...layout.boxes, [slot]: shifted(...step) });
  };
  group.onpointerdown = (down) => {
    const start = inPicture(down);
    const handle = handles.indexOf(down.target);
    let moved = corners;
    group.setPointerCapture(down.pointerId);
    group.onpointermove = (move) => {
      const now = inPicture(move);
      place((moved = shifted(now.x - start.x, now.y - start.y, handle)));
    };
    group.onlostpointercapture = () => {
      group.onpointermove = null;
      if (moved === corners) return;
      const under = [...overlay.querySelectorAll("g")].find(
        (other) =>
          other !== group && other.firstChild.isPointInFill(new DOMPoint(...centre(moved))),
      )?.dataset.slot;
      const swap = handle < 0 && under;
      onChange({
        ...layout.boxes,
        ...(swap ? { [slot]: layout.boxes[under], [under]: corners } : { [slot]: moved }),
      });
    };
  };
}
