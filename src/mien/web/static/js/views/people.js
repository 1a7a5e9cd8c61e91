// Everyone at a glance, with a box for each name; and the faces that belong to no one.

import { FACE_COMMANDS, ignorePeople, mergePeople } from "../corrections.js";
import { faceGrid } from "../grid/faces.js";
import { Grid } from "../grid/grid.js";
import { Selection, tick } from "../grid/selection.js";
import { ownNameBox } from "../naming.js";
import { fill, h } from "../parts/dom.js";
import { icon } from "../parts/icons.js";
import { bindKeys, expectText } from "../parts/keys.js";
import { heading, notice, tabs, textBox } from "../parts/widgets.js";
import { counted, labelOf } from "../parts/words.js";
import { get } from "../server/api.js";
import { portrait } from "../server/portraits.js";
import { on, status } from "../server/state.js";
import { ignoredGrid } from "./ignored.js";

let search = ""; // kept out of the address, and so out of the browser's history

export function peopleView(root, part, signal) {
  const build = part === "single" ? singleFaces : part === "ignored" ? ignoredGrid : everyone;
  const content = build(signal, part === "named" || null);
  const links = tabs(
    ["Everyone", "#/people"],
    ["Named", "#/people/named"],
    ["Single faces", "#/people/single"],
    ["Ignored", "#/people/ignored"],
  );
  fill(
    root,
    heading("People", progress(signal)),
    h("div.controls", {}, links, content.tool),
    content.grid.element,
  );
  return content.grid.start();
}

function progress(signal) {
  const line = h("p.quiet.tally");
  function update() {
    const { people, named_people: named, faces, named_faces: done } = status;
    const share = faces ? Math.floor((100 * done) / faces) : 0;
    fill(
      line,
      people > 0 && [
        h("progress", { value: share, max: 100, "aria-label": "Faces with a name" }),
        `${named.toLocaleString("en")} of ${counted(people, "person", "people")} named · ${share}% of their faces`,
      ],
    );
  }
  on("status", signal, update);
  update();
  return line;
}

function singleFaces(signal) {
  const { grid } = faceGrid({
    route: "faces/single",
    commands: [FACE_COMMANDS.name, FACE_COMMANDS.ignore],
    empty: () =>
      notice("people", "No single faces", "Faces that look like no other would be here."),
    signal,
  });
  return {
    grid,
    tool: h("p.quiet", {}, "Select faces to name them, or open one to see its photo."),
  };
}

function everyone(signal, named) {
  const load = (window) => get("people", { search, named, ...window });
  const grid = new Grid({ kind: "people", label: "People", load, render: card, empty, signal });
  const selection = new Selection(grid, {
    open: (person) => (location.hash = `#/person/${person.id}`),
    commands: [
      { label: "Merge", icon: "merge", key: "M", run: mergePeople },
      { label: "Find together", icon: "search", key: "F", run: findTogether },
      { ...FACE_COMMANDS.ignore, run: ignorePeople },
    ],
  });
  const { cursor } = selection;

  function card(person) {
    // The next box takes the focus at once, so that one name can follow another. After the last
    // unnamed person it goes to the search box, where typing on costs no one their name.
    function next() {
      const index = box.closest(".cell").index + 1;
      const following = grid.cellAt(index)?.item;
      if (following && (person.name || !following.name)) cursor.moveTo(index, "input");
      else input.focus({ preventScroll: true });
    }
    const box = ownNameBox(person, { label: `Name of ${labelOf(person)}`, next });
    return [
      h(
        "button.tile",
        { type: "button", "aria-label": `Open ${labelOf(person)}` },
        portrait(person.cover),
        tick(),
      ),
      box,
      h("small", {}, counted(person.faces, "face")),
    ];
  }

  function empty() {
    if (search) return notice("search", "No one has that name", "Try a part of it.");
    if (status.away.length)
      return notice("folder", "No one can be shown", "Their files are away. The names are kept.");
    if (named)
      return notice("people", "No one is named yet", "Under Everyone, type a name below a face.");
    return notice("people", "No people yet", "They appear when a scan has found faces.");
  }

  const input = textBox({
    value: search,
    placeholder: "Search names",
    "aria-label": "Search names",
    role: "searchbox",
  });
  input.addEventListener("input", () => {
    search = input.value;
    selection.clear(); // or a command would reach people who are no longer in sight
    grid.refresh().then(() => selection.clear());
  });
  input.addEventListener("keydown", async (event) => {
    if (!["ArrowDown", "Escape"].includes(event.key)) return;
    event.preventDefault();
    input.blur();
    await grid.refreshing;
    if (document.activeElement === document.body) cursor.moveTo(0);
  });
  grid.addEventListener("drawn", () => {
    for (const cell of grid.body.children) cell.querySelector(".namebox").follow(cell.item);
  });
  const name = () => (grid.list.total ? cursor.moveTo(cursor.index, "input") : expectText());
  bindKeys({ "/": () => input.select(), n: name }, signal);
  return { grid, tool: h("label.search", {}, icon("search"), input) };
}

function findTogether(people) {
  location.hash = `#/find/${people.map((person) => person.id).join("+")}`;
}
