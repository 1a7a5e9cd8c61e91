// One person's faces, the most doubtful first.

import { getIfThere } from "../api.js";
import { FACE_COMMANDS, namePerson, splitPerson } from "../corrections.js";
import { askWho } from "../dialogs.js";
import { fill, h, latest } from "../dom.js";
import { faceGrid } from "../faces.js";
import { bindKeys } from "../keys.js";
import { nameBox } from "../namebox.js";
import { portrait } from "../portraits.js";
import { on } from "../state.js";
import { button, keysOf, notice } from "../widgets.js";
import { counted, labelOf } from "../words.js";

export function personView(root, part, signal) {
  const id = Number(part);
  const header = h("header.heading.person");
  const { confirm, reject, move, ignore } = FACE_COMMANDS;
  const { grid, selection } = faceGrid({
    route: `people/${id}/doubtful`,
    commands: [confirm, reject, move, ignore],
    empty: () =>
      notice(
        "people",
        "No faces are left here",
        "They were moved, or merged into someone else.",
        h("a.button.primary", { href: "#/people" }, "See everyone"),
      ),
    signal,
  });
  let person;

  async function rename(choice) {
    const kept = choice && (await namePerson(person, choice));
    if (kept && kept !== id) location.replace(`#/person/${kept}`);
  }

  const merge = async () =>
    rename(await askWho(`Merge ${labelOf(person)} with…`, { known: true, except: id }));
  const commands = [
    { label: "Photos", icon: "photo", key: "F", run: () => (location.hash = `#/find/${id}`) },
    { label: "Merge with…", icon: "merge", key: "J", run: () => person && merge() },
    { label: "Split…", icon: "split", key: "S", run: () => person && splitPerson(person) },
  ];
  const controls = h(
    "div.controls",
    {},
    h("p.quiet", {}, "The most doubtful faces come first. Select those that are wrong."),
    button({ label: "Select all", style: "text", run: () => selection.selectAll() }),
  );

  const load = latest(
    () => getIfThere(`people/${id}`),
    (found) => {
      const input = header.querySelector("input:focus");
      const isTyping = input && input.value !== input.defaultValue;
      if (isTyping || JSON.stringify(found) === JSON.stringify(person)) return;
      person = found;
      header.hidden = controls.hidden = !person;
      if (!person) return;
      const name = nameBox({
        label: "Name",
        value: person.name ?? "",
        placeholder: "Add a name",
        except: id,
        verb: "Merge",
        choose: rename,
      });
      const size = `${counted(person.faces, "face")} in ${counted(person.files, "file")}`;
      fill(
        header,
        portrait(person.cover),
        h(
          "div.titles",
          {},
          h("h1.unseen", {}, labelOf(person)),
          name,
          h("p.quiet", {}, person.name ? size : `${labelOf(person)} · ${size}`),
        ),
        h("div.row", {}, commands.map(button)),
      );
    },
  );

  bindKeys({ ...keysOf(commands), n: () => header.querySelector("input")?.focus() }, signal);
  on("changed", signal, load);
  fill(root, header, controls, grid.element);
  return Promise.all([load(), grid.start()]);
}
