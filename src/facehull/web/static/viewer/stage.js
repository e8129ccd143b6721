// A picture that fits the window, can be zoomed and dragged, and has a box on each face.

import { h, place } from "../parts/dom.js";
import { placeLabels } from "./labels.js";
import { nameOf } from "./panel.js";

const [MOST_ZOOM, MOST_ENLARGED, SMALLEST_MARK] = [12, 4, 8];

/** `content` is stretched over a canvas of the picture's own shape, so boxes in shares of it lie right at any size. */
export function stage(content, [width, height], { onChoose, onMarked, onZoomed }) {
  const canvas = h("div", { class: "canvas" }, content);
  const element = h("div", { class: "stage", tabindex: 0, role: "group", "aria-label": "Picture", onpointerdown, onpointermove, onpointerup, onpointercancel: endDrag }, canvas);
  const sketch = h("div", { class: "sketch" });
  const boxes = new Map();
  let [zoom, drag] = [1, null];

  const shares = ([x1, y1, x2, y2]) => ({ left: `${(100 * x1) / width}%`, top: `${(100 * y1) / height}%`, width: `${(100 * (x2 - x1)) / width}%`, height: `${(100 * (y2 - y1)) / height}%` });
  const isMarking = () => element.classList.contains("marking");

  function pointAt({ clientX, clientY }) {
    const shown = canvas.getBoundingClientRect();
    const within = (share) => Math.min(Math.max(share, 0), 1);
    return [width * within((clientX - shown.left) / shown.width), height * within((clientY - shown.top) / shown.height)];
  }

  function fit() {
    const scale = zoom * Math.min(element.offsetWidth / width, element.offsetHeight / height, MOST_ENLARGED);
    place(canvas, { width: `${Math.floor(width * scale)}px`, height: `${Math.floor(height * scale)}px` });
    element.classList.toggle("zoomed", zoom > 1);
    placeLabels(canvas, [...boxes.values()]);
    if (zoom > 1) onZoomed(Math.max(width, height) * scale * devicePixelRatio);
  }

  /** What lies under the pointer, or else in the middle, stays where it is. */
  function zoomBy(factor, pointer) {
    const frame = element.getBoundingClientRect();
    const held = pointer ?? { clientX: frame.left + frame.width / 2, clientY: frame.top + frame.height / 2 };
    const [x, y] = pointAt(held);
    zoom = Math.min(Math.max(zoom * factor, 1), MOST_ZOOM);
    fit();
    const shown = canvas.getBoundingClientRect();
    element.scrollBy(shown.left + (x / width) * shown.width - held.clientX, shown.top + (y / height) * shown.height - held.clientY);
  }

  function onpointerdown(event) {
    if (event.button || !(isMarking() || (event.pointerType === "mouse" && !event.target.closest(".box")))) return;
    drag = { from: pointAt(event) };
    element.setPointerCapture(event.pointerId);
  }

  function onpointermove(event) {
    if (!drag) return;
    if (!isMarking()) return element.scrollBy(-event.movementX, -event.movementY);
    const [[x1, y1], [x2, y2]] = [drag.from, pointAt(event)];
    drag.box = [Math.min(x1, x2), Math.min(y1, y2), Math.max(x1, x2), Math.max(y1, y2)];
    canvas.append(place(sketch, shares(drag.box)));
  }

  function onpointerup() {
    if (drag?.box && Math.min(sketch.offsetWidth, sketch.offsetHeight) >= SMALLEST_MARK) {
      onMarked(drag.box);
      drag = null;
    } else endDrag();
  }

  function endDrag() {
    if (drag) sketch.remove();
    drag = null;
  }

  function showFaces(faces, chosen) {
    for (const [key, box] of boxes) {
      if (faces.some((face) => face.key === key)) continue;
      box.remove();
      box.label.remove();
      boxes.delete(key);
    }
    for (const face of faces) {
      const box = boxes.get(face.key) ?? newBox(face.key);
      const kind = face.label === "hidden" ? "hidden" : !face.person ? "unknown" : face.label === "is" ? "confirmed" : "guess";
      Object.assign(box, { className: `box ${kind}`, ariaLabel: nameOf(face), ariaPressed: face.key === chosen });
      Object.assign(box.label, { className: `label ${kind}`, textContent: nameOf(face) });
      place(box, shares(face.box));
    }
    placeLabels(canvas, [...boxes.values()]);
  }

  function newBox(key) {
    const box = h("button", { onclick: () => onChoose(key) });
    box.label = h("span", { "aria-hidden": "true", onclick: () => onChoose(key) });
    canvas.append(box, box.label);
    return boxes.set(key, box).get(key);
  }

  element.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoomBy(Math.exp(-event.deltaY / 400), event);
  }, { passive: false });
  new ResizeObserver(fit).observe(element, { box: "border-box" });
  return {
    element, zoomBy, showFaces,
    setMarking(isOn) {
      element.classList.toggle("marking", isOn);
      sketch.remove();
    },
  };
}
