// A grid of faces that can be selected, corrected and opened.

import { getIfThere } from "./api.js";
import { h } from "./dom.js";
import { Grid } from "./grid.js";
import { icon } from "./icons.js";
import { portrait } from "./portraits.js";
import { Selection, tick } from "./selection.js";
import { openViewer } from "./viewer/viewer.js";
import { clock } from "./words.js";

export const timeBadge = (face) =>
  face.start !== null && h("span.badge.time", {}, icon("play"), clock(face.start));

export function faceGrid({ route, commands, empty, signal }) {
  const load = async (window) => (await getIfThere(route, window)) ?? { total: 0, items: [] };
  const grid = new Grid({ kind: "faces", label: "Faces", load, render: tile, empty, signal });
  const selection = new Selection(grid, {
    commands,
    open: (_, index) => openViewer(grid.list, index),
  });
  return { grid, selection };
}

function tile(face) {
  return h(
    "button.tile",
    { type: "button", "aria-label": `Face ${face.id}${face.confirmed ? ", confirmed" : ""}` },
    portrait(face.id),
    tick(),
    timeBadge(face),
    face.confirmed && h("span.badge.confirmed", { title: "Confirmed" }, icon("check")),
  );
}
