// A grid of faces that can be selected, corrected and opened.

import { h } from "../parts/dom.js";
import { icon } from "../parts/icons.js";
import { clock, counted } from "../parts/words.js";
import { getIfThere } from "../server/api.js";
import { portrait } from "../server/portraits.js";
import { openViewer } from "../viewer/viewer.js";
import { Grid } from "./grid.js";
import { Selection, tick } from "./selection.js";

export const timeBadge = (time) =>
  time !== null && h("span.badge.time", {}, icon("play"), clock(time));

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
    face.together?.length > 1
      ? h("span.badge.size", {}, counted(face.together.length, "face"))
      : timeBadge(face.start),
    face.confirmed && h("span.badge.confirmed", { title: "Confirmed" }, icon("check")),
  );
}
