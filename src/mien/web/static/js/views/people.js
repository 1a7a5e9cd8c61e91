// Everyone at a glance, with a box for each name; and the faces that belong to no one.

import { get } from "../api.js";
import { FACE_COMMANDS, ignorePeople, mergePeople, namePerson } from "../corrections.js";
import { fill, h } from "../dom.js";
import { faceGrid } from "../faces.js";
import { Grid } from "../grid.js";
import { icon } from "../icons.js";
import { bindKeys } from "../keys.js";
import { nameBox } from "../namebox.js";
import { portrait } from "../portraits.js";
import { Selection, tick } from "../selection.js";
import { on, status } from "../state.js";
import { heading, notice, tabs, textBox } from "../widgets.js";
import { counted, labelOf } from "../words.js";

let search = ""; // kept out of the address, and so out of the browser's history

const LOOSE = {
  single: ["No single faces", "Faces that look like no other would be here."],
  ignored: ["Nothing is ignored", "Faces that you ignore wait here. Naming one brings it back."],
};

export function peopleView(root, part, signal) {
  const content = Object.hasOwn(LOOSE, part) ? looseFaces(part, signal) : everyone(part, signal);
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
      h("progress", { value: share, max: 100, "aria-label": "Faces with a name" }),
      `${named.toLocaleString("en")} of ${counted(people, "person", "people")} named · ${share}% of their faces`,
    );
  }
  on("status", signal, update);
  update();
  return line;
}

function looseFaces(part, signal) {
  const { name, ignore } = FACE_COMMANDS;
  const commands = part === "single" ? [name, ignore] : [name];
  const { grid } = faceGrid({
    route: `faces/${part}`,
    commands,
    empty: () => notice("people", ...LOOSE[part]),
    signal,
  });
  return {
    grid,
    tool: h("p.quiet", {}, "Select faces to name them, or open one to see its photo."),
  };
}

function everyone(part, signal) {
  const named = part === "named" || null;
  const load = (window) => get("people", { search, named, ...window });
  const grid = new Grid({ kind: "people", label: "People", load, render: card, empty, signal });
  const { cursor } = new Selection(grid, {
    open: (person) => (location.hash = `#/person/${person.id}`),
    commands: [
      { label: "Merge", icon: "merge", key: "M", run: mergePeople },
      { label: "Find together", icon: "search", key: "F", run: findTogether },
      { ...FACE_COMMANDS.ignore, run: ignorePeople },
    ],
  });

  function card(person) {
    // The next box takes the focus at once, so that one name can follow another.
    function next() {
      const { index } = box.closest(".cell");
      if (grid.list.peek(index + 1)?.name === null) cursor.moveTo(index + 1, "input");
      else cursor.moveTo(index);
    }
    const choose = (choice) => {
      next();
      return namePerson(person, choice);
    };
    const box = nameBox({
      label: `Name of ${labelOf(person)}`,
      value: person.name ?? "",
      placeholder: "Add a name",
      except: person.id,
      verb: "Merge",
      choose,
      skip: next,
    });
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
    grid.refresh();
  });
  input.addEventListener("keydown", (event) => {
    if (!["Enter", "ArrowDown", "Escape"].includes(event.key)) return;
    event.preventDefault();
    input.blur();
    grid.refresh().then(() => cursor.moveTo(0));
  });
  bindKeys({ "/": () => input.select(), n: () => cursor.moveTo(cursor.index, "input") }, signal);
  return { grid, tool: h("label.search", {}, icon("search"), input) };
}

function findTogether(people) {
  location.hash = `#/find/${people.map((person) => person.id).join("+")}`;
}
