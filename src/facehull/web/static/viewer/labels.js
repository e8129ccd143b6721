// Putting each face's name where it covers no other name and, if it can, no face. One that has no room shows on pointing.

import { place } from "../parts/dom.js";

const overlap = (a, b) => a.left < b.left + b.width && b.left < a.left + a.width && a.top < b.top + b.height && b.top < a.top + a.height;
const rank = (box) => (box.ariaPressed === "true" ? 0 : box.matches(".confirmed, .guess") ? 1 : 2);

export function placeLabels(canvas, boxes) {
  const [width, height] = [canvas.offsetWidth, canvas.offsetHeight];
  const measured = boxes.toSorted((a, b) => rank(a) - rank(b)).map((box) => ({
    box,
    face: { left: box.offsetLeft, top: box.offsetTop, width: box.offsetWidth, height: box.offsetHeight },
    size: { width: box.label.offsetWidth, height: box.label.offsetHeight },
  }));
  const taken = [];
  for (const { box, face, size } of measured) {
    const left = Math.max(Math.min(face.left + (face.width - size.width) / 2, width - size.width), 0);
    const tops = [face.top + face.height + 2, face.top - size.height - 2].map((top) => Math.max(Math.min(top, height - size.height), 0));
    const spots = tops.map((top) => ({ left, top, ...size }));
    const clearOf = (obstacles) => spots.find((spot) => !obstacles.some((other) => overlap(spot, other)));
    const faces = measured.filter((other) => other.box !== box).map((other) => other.face);
    const free = clearOf([...taken, ...faces]) ?? (rank(box) < 2 ? clearOf(taken) : null);
    if (free) taken.push(free);
    box.label.classList.toggle("crowded", !free);
    place(box.label, { left: `${left}px`, top: `${(free ?? spots[0]).top}px` });
  }
}
