// The list of keys.

import { ask } from "./dialogs.js";
import { h } from "./dom.js";

const KEYS = {
  Anywhere: {
    "1 … 6": "The views, from People to Library",
    U: "Undo; with Shift, redo",
    L: "See the look-alikes after a move",
    "/": "Search",
    "?": "This list",
  },
  "In a grid": {
    "← ↑ ↓ →": "Move; with Shift, select",
    Space: "Select",
    "Ctrl A": "Select all",
    Enter: "Open",
    Esc: "Clear the selection",
  },
  People: {
    N: "Name, then Enter for the next",
    M: "Merge",
    F: "Find their photos",
    I: "Ignore all their faces",
    "J S": "Merge or split an open person",
  },
  Faces: {
    C: "Confirm",
    R: "Reject: not this person",
    "M N": "Move to someone, name",
    I: "Ignore: of no interest",
    B: "Bring back what was ignored",
    V: "Use as the person's cover",
  },
  "In a photo": {
    "← →": "Previous, next",
    "↑ ↓": "Choose a face",
    "+ − 0": "Zoom; Shift and arrows pan",
    D: "Tag a missed face",
    P: "Play or pause a video",
  },
  Questions: { "Y N": "Yes, no", M: "It is the suggested person", S: "Skip" },
};

export function showHelp() {
  const line = ([keys, meaning]) => [
    h(
      "dt",
      {},
      keys.split(" ").map((key) => h("kbd", {}, key)),
    ),
    h("dd", {}, meaning),
  ];
  const section = ([title, keys]) =>
    h("section", {}, h("h3", {}, title), h("dl", {}, Object.entries(keys).map(line)));
  if (!document.querySelector(".help"))
    ask("Keys", () => h("div.help", {}, Object.entries(KEYS).map(section)));
}
