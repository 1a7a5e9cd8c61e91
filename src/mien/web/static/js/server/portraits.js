// Small pictures of faces: fetched together, and remembered in memory only.

import { get } from "./api.js";
import { h } from "../parts/dom.js";

const KEPT = 3000;
const MOST_AT_ONCE = 200;
const known = new Map(); // face id -> promise of a base64 JPEG
let batch = null;

export function portrait(face) {
  const image = h("img.portrait", { alt: "", draggable: "false" });
  if (!known.has(face)) known.set(face, fetched(face));
  if (known.size > KEPT) known.delete(known.keys().next().value);
  known.get(face).then(
    (jpeg) => jpeg && (image.src = `data:image/jpeg;base64,${jpeg}`),
    () => known.delete(face),
  );
  return image;
}

/** After someone is erased, not even this memory keeps their face. */
export const forgetPortraits = () => known.clear();

async function fetched(face) {
  if (!batch || batch.faces.length >= MOST_AT_ONCE) {
    const faces = [];
    const jpegs = Promise.resolve().then(() => {
      batch = null;
      return get("portraits", { faces: faces.join() });
    });
    batch = { faces, jpegs };
  }
  batch.faces.push(face);
  return (await batch.jpegs)[face];
}

/** A portrait at once, and the sharper picture at `source` over it when that has loaded. */
export function sharpening(face, source) {
  const sharp = h("img.sharp", { alt: "", draggable: "false", src: source });
  sharp.onload = () => sharp.classList.add("loaded");
  return [face && portrait(face), sharp];
}
