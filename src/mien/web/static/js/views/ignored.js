// What was ignored: one tile for each stranger, and one for each single face.

import { FACE_COMMANDS, seen } from "../corrections.js";
import { faceGrid } from "../grid/faces.js";
import { h } from "../parts/dom.js";
import { notice } from "../parts/widgets.js";
import { counted } from "../parts/words.js";
import { act } from "../server/changes.js";

/** Each tile with the faces that were ignored together with it. */
const whole = (tiles) =>
  tiles.flatMap(({ together }) => together.map((id) => ({ id, person: null, name: null })));

function bringBack(tiles) {
  const faces = whole(tiles);
  const body = { faces: faces.map(({ id }) => id), seen: seen({ faces }) };
  return act("unignore", body, `Bring back ${counted(faces.length, "face")}`);
}

export function ignoredGrid(signal) {
  const { name } = FACE_COMMANDS;
  const { grid } = faceGrid({
    route: "faces/ignored",
    commands: [
      { label: "Bring back", icon: "undo", key: "B", run: bringBack },
      { ...name, run: (tiles) => name.run(whole(tiles)) },
    ],
    empty: () =>
      notice("people", "Nothing is ignored", "Strangers and faces that you ignore wait here."),
    signal,
  });
  return {
    grid,
    tool: h("p.quiet", {}, "Select some to bring them back, with or without a name."),
  };
}
