// A picture at its largest, with a labelled box on each face.

import { address } from "../api.js";
import { fill, h } from "../dom.js";
import { notice } from "../widgets.js";
import { ownerOf } from "../words.js";

const EDGE = 0.1; // of the picture's side

/** An element of the picture's shape, as large as fits. */
export function frameFor({ width, height }, ...children) {
  const frame = h("div.frame", {}, children);
  frame.style.setProperty("--shape", width / height);
  return frame;
}

export function placeBox(element, [x, y, w, h], { width, height }) {
  const shares = { left: x / width, top: y / height, width: w / width, height: h / height };
  for (const [side, share] of Object.entries(shares)) element.style[side] = `${100 * share}%`;
  // Near an edge, the label turns inward.
  const centre = (x + w / 2) / width;
  element.style.setProperty("--along", centre < EDGE ? 0 : centre > 1 - EDGE ? 1 : 0.5);
  element.classList.toggle("low", (y + h) / height > 1 - EDGE);
  return element;
}

export function boxes(picture, faces, current, choose) {
  return faces.map((face) => {
    const box = h(
      face.name ? "button.box" : "button.box.nameless",
      {
        type: "button",
        tabindex: -1,
        "aria-current": face.id === current && "true",
        onclick: () => choose(face),
      },
      h("bdi", {}, ownerOf(face)),
    );
    return placeBox(box, face.box, picture);
  });
}

export const unavailable = () =>
  notice(
    "photo",
    "This file cannot be shown",
    "Was it moved, or is its drive unplugged? A new scan finds moved files.",
  );

export function photoStage(picture, choose) {
  const layer = h("div.boxes");
  const image = h("img", {
    alt: "",
    draggable: "false",
    src: address(`pictures/${picture.id}/preview`),
    onerror: () => frame.replaceWith(unavailable()),
  });
  const frame = frameFor(picture, image, layer);
  return {
    frame,
    element: h("div.stage", {}, frame),
    mark: (faces, current) => fill(layer, boxes(picture, faces, current, choose)),
  };
}
