// One person: their faces, the least like them first, or their best faces of each year.

import {
  FACE_COMMANDS,
  forgetPerson,
  ignorePeople,
  joinPeople,
  onPerson,
  splitPerson,
} from "../corrections.js";
import { faceGrid } from "../grid/faces.js";
import { ownNameBox } from "../naming.js";
import { ask, askWho } from "../parts/dialogs.js";
import { fill, h, latest } from "../parts/dom.js";
import { bindKeys, expectText } from "../parts/keys.js";
import { button, keysOf, notice, tabs } from "../parts/widgets.js";
import { counted, labelOf } from "../parts/words.js";
import { getIfThere } from "../server/api.js";
import { portrait } from "../server/portraits.js";
import { on } from "../server/state.js";
import { viewFaces } from "../viewer/viewer.js";

export function personView(root, part, signal) {
  const id = parseInt(part) || 0;
  const content = (part.endsWith("/years") ? throughTheYears : allFaces)(id, signal);
  const [cover, title, size] = [h("div.cover"), h("h1.unseen"), h("p.quiet")];
  let person, box;

  // Unlike a step by the user, this does not end their typing.
  function follow(kept) {
    if (kept === id || signal.aborted) return;
    history.replaceState(null, "", `#/person/${kept}`);
    dispatchEvent(new HashChangeEvent("hashchange"));
  }

  async function merge(shown) {
    const other = await askWho(`Merge ${labelOf(shown)} with…`, { known: true, except: () => id });
    const receipt = other && (await joinPeople(shown, other));
    if (receipt) follow(receipt.result);
  }

  const ifShown = (run) => () => (person ? run(person) : expectText());
  const commands = [
    { label: "Photos", icon: "photo", key: "F", run: () => (location.hash = `#/find/${id}`) },
    { label: "Merge with…", icon: "merge", key: "J", run: ifShown(merge) },
    { label: "Split…", icon: "split", key: "S", run: ifShown(splitPerson) },
    { label: "More", icon: "more", style: "bare", run: ifShown(offerMore) },
  ];
  const header = h(
    "header.heading.person",
    {},
    cover,
    h("div.titles", {}, title, size),
    h("div.row", {}, commands.map(button)),
  );
  const links = tabs(["Faces", `#/person/${id}`], ["Through the years", `#/person/${id}/years`]);
  const controls = h("div.controls", {}, links, content.tools);

  const load = latest(
    () => getIfThere(`people/${id}`),
    (found) => {
      if (!found && box?.input === document.activeElement) return; // typing goes on
      person = found;
      header.hidden = controls.hidden = !person;
      if (!person) return;
      if (!box) title.after((box = ownNameBox(person, { label: "Name", saved: follow })));
      box.follow(person);
      const counts = `${counted(person.faces, "face")} in ${counted(person.files, "file")}`;
      fill(cover, portrait(person.cover));
      fill(title, labelOf(person));
      fill(size, person.name ? counts : `${labelOf(person)} · ${counts}`);
    },
  );

  bindKeys({ ...keysOf(commands), n: ifShown(() => box.input.focus()) }, signal);
  on("changed", signal, load);
  fill(root, header, controls, content.element);
  return Promise.all([load(), content.start()]);
}

async function offerMore(person) {
  const name = labelOf(person);
  const choices = [
    person.name && [
      "Take the name off",
      "The faces stay together, with no name.",
      () => onPerson("unname", person, `Take the name off ${name}`),
    ],
    ["Ignore", "For a stranger. They can be brought back.", () => ignorePeople([person])],
    ["Forget…", "Erase them from the library, for good.", () => forgetPerson(person)],
  ];
  const run = await ask(name, (answer) =>
    choices
      .filter(Boolean)
      .map(([label, text, chosen]) =>
        h("div.choice", {}, button({ label, run: () => answer(chosen) }), h("small", {}, text)),
      ),
  );
  await run?.();
}

const noFaces = () =>
  notice(
    "people",
    "No faces are left here",
    "They were moved, or merged into someone else.",
    h("a.button.primary", { href: "#/people" }, "See everyone"),
  );

function allFaces(id, signal) {
  const { confirm, reject, move, ignore, cover } = FACE_COMMANDS;
  const { grid, selection } = faceGrid({
    route: `people/${id}/doubtful`,
    commands: [confirm, reject, move, ignore, cover],
    empty: noFaces,
    signal,
  });
  const tools = [
    h("p.quiet", {}, "The least alike come first. Select any that are wrong."),
    button({ label: "Select all", style: "text", run: () => selection.selectAll() }),
  ];
  return { element: grid.element, tools, start: () => grid.start() };
}

function throughTheYears(id, signal) {
  const element = h("div.lifetime");
  const start = latest(
    () => getIfThere(`people/${id}/years`),
    (years) => {
      const everyFace = years?.flatMap(({ faces }) => faces) ?? [];
      const tile = (face) =>
        h(
          "button.tile",
          {
            type: "button",
            "aria-label": `Face ${face.id}`,
            onclick: () => viewFaces(everyFace, everyFace.indexOf(face)),
          },
          portrait(face.id),
        );
      const section = ({ year, pictures, faces }) =>
        h(
          "section",
          {},
          h(
            "a",
            { href: `#/find/${id}${year ? `?since=${year}&until=${year}` : ""}` },
            h("h2", {}, String(year ?? "No date")),
            h("small", {}, counted(pictures, "picture")),
          ),
          h("div", {}, faces.map(tile)),
        );
      fill(element, years?.length ? years.map(section) : noFaces());
    },
  );
  on("changed", signal, start);
  return { element, start };
}
