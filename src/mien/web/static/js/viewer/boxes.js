// A picture at its largest, with a labelled box on each face.

import { fill, h } from "../parts/dom.js";
import { notice } from "../parts/widgets.js";
import { ownerOf } from "../parts/words.js";
import { arrangeLabels } from "./labels.js";

export function placeBox(element, [x, y, w, h], { width, height }) {
  const shares = { left: x / width, top: y / height, width: w / width, height: h / height };
  for (const [side, share] of Object.entries(shares)) element.style[side] = `${100 * share}%`;
  return element;
}

/** A `stage` with a `frame` of the picture's shape, which holds `content` and the boxes. */
export function boxedStage(picture, content, choose, resized) {
  const layer = h("div.boxes");
  const frame = h("div.frame", {}, content, layer);
  const stage = h("div.stage", { "data-repeats": true }, frame);
  const arrange = () => arrangeLabels([...layer.children], stage);
  let shown = null;
  frame.style.setProperty("--shape", picture.width / picture.height);
  new ResizeObserver(resized ?? arrange).observe(stage);

  function boxFor(face, current) {
    return h(
      face.name || face.id === current ? "button.box" : "button.box.nameless",
      {
        type: "button",
        tabindex: -1,
        title: ownerOf(face),
        "aria-current": face.id === current && "true",
        onclick: () => choose(face),
      },
      h("bdi", {}, ownerOf(face)),
    );
  }

  /** Boxes are only moved while the faces stay the same, so that one in motion can be clicked. */
  function mark(faces, current) {
    const shows = JSON.stringify([current, faces.map((face) => [face.id, ownerOf(face)])]);
    if (shows !== shown)
      fill(
        layer,
        faces.map((face) => boxFor(face, current)),
      );
    shown = shows;
    faces.forEach((face, at) => placeBox(layer.children[at], face.box, picture));
    arrange();
  }
  return { stage, frame, mark, arrange };
}

export const unavailable = () =>
  notice(
    "photo",
    "This file cannot be shown",
    "Was it moved, or is its drive unplugged? A new scan finds moved files.",
  );
