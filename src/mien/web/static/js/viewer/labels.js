// Place the names on a picture so that each can be read whole, and none covers another.

import { clamp } from "../parts/dom.js";

const GAP = 3; // pixels
const ROWS = 8; // tried below a face, and as many above
const FACE_COST = 200; // covering someone's face is as bad as being this many pixels away

const overlap = (a, b) =>
  Math.max(0, Math.min(a.x + a.width, b.x + b.width) - Math.max(a.x, b.x)) *
  Math.max(0, Math.min(a.y + a.height, b.y + b.height) - Math.max(a.y, b.y));

const padded = ({ x, y, width, height }) => ({
  x: x - GAP / 2,
  y: y - GAP / 2,
  width: width + GAP,
  height: height + GAP,
});

/** Places for a label of `size` round `face`, inside `bounds`. */
function* placesFor(face, { width, height }, bounds) {
  const centred = face.x + (face.width - width) / 2;
  for (let row = 0; row < ROWS; row++) {
    const away = GAP + row * (height + GAP);
    for (const top of [face.y + face.height + away, face.y - away - height]) {
      for (const left of [centred, centred - width / 2, centred + width / 2]) {
        const x = clamp(left, bounds.x, bounds.right - width);
        const y = clamp(top, bounds.y, bounds.bottom - height);
        const distance = away + Math.abs(x - centred) / 2 + (top < face.y ? height : 0);
        yield { x, y, width, height, distance };
      }
    }
  }
}

function bestPlace(face, size, bounds, faces, taken) {
  let best = null;
  for (const place of placesFor(face, size, bounds)) {
    if (best && place.distance >= best.cost) continue;
    if (taken.some((other) => overlap(padded(place), other))) continue;
    const covered = faces.reduce((sum, other) => sum + overlap(place, other), 0);
    const cost = place.distance + (FACE_COST * covered) / (size.width * size.height);
    if (!best || cost < best.cost) best = { ...place, cost };
  }
  return best;
}

/**
 * `boxes` are `.box` elements, each with a label and a line that leads to it. In a crowd, a label
 * that finds no room within `stage` shows only while its box is pointed at.
 */
export function arrangeLabels(boxes, stage) {
  const bounds = stage.getBoundingClientRect();
  const measured = boxes
    .map((box) => ({
      box,
      face: box.getBoundingClientRect(),
      size: box.querySelector("bdi").getBoundingClientRect(),
      border: box.clientLeft,
    }))
    .sort((a, b) => a.box.matches(".nameless") - b.box.matches(".nameless"));
  const faces = measured.map(({ face }) => face);
  const taken = [];
  for (const { box, face, size, border } of measured) {
    const place = overlap(face, bounds) && bestPlace(face, size, bounds, faces, taken);
    box.classList.toggle("crowded", !place);
    if (!place) continue;
    taken.push(place);
    const set = (name, value, unit = "px") => box.style.setProperty(name, value + unit);
    set("--label-x", place.x - face.x - border);
    set("--label-y", place.y - face.y - border);
    const isBelow = place.y > face.y;
    const from = { x: face.x + face.width / 2, y: isBelow ? face.bottom : face.y };
    const dx = clamp(from.x, place.x + GAP, place.x + place.width - GAP) - from.x;
    const dy = clamp(from.y, place.y, place.y + place.height) - from.y;
    set("--line-y", isBelow ? 100 : 0, "%");
    set("--line-length", Math.hypot(dx, dy));
    set("--line-angle", Math.atan2(dy, dx), "rad");
  }
}
