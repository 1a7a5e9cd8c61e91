// The corrections that several views offer. Each gives false if the user backs out.

import { get } from "./api.js";
import { ask, askWho } from "./dialogs.js";
import { h } from "./dom.js";
import { act } from "./state.js";
import { toast } from "./toast.js";
import { button } from "./widgets.js";
import { counted, labelOf } from "./words.js";

const PARTS_OFFERED = [2, 3, 4, 5];
const idsOf = (items) => items.map((item) => item.id);
const some = (faces) => counted(faces.length, "face");

export const confirmFaces = (faces) =>
  act("assign", { faces: idsOf(faces), to: faces[0].person }, `Confirmed ${some(faces)}`);

export const rejectFaces = (faces) =>
  act("reject", { faces: idsOf(faces) }, `Rejected ${some(faces)}`);

export const ignoreFaces = (faces) =>
  act("ignore", { faces: idsOf(faces) }, `Ignored ${some(faces)}`);

export async function moveFaces(faces, to) {
  to ??= await askWho(faces.length > 1 ? `Who are these ${some(faces)}?` : "Who is this?");
  if (!to) return false;
  return act(
    "assign",
    { faces: idsOf(faces), to: to.id ?? to.name },
    `Moved ${some(faces)} to ${labelOf(to)}`,
  );
}

/** `choice` comes from a name box. Gives the person's id, which a merge may have changed. */
export function namePerson(person, choice) {
  if (!choice.name) return mergePeople([person, choice]);
  const message = choice.id ? `Merged with ${choice.name}` : `Named ${choice.name}`;
  return act("name", { person: person.id, name: choice.name }, message);
}

export function mergePeople(people) {
  const names = people.filter((person) => person.name).map(labelOf);
  if (people.length < 2) toast("Select two or more people to merge.");
  else if (names.length > 1)
    toast(`To merge ${names[0]} and ${names[1]}, give them the same name.`);
  else return act("merge", { people: idsOf(people) }, `Merged ${people.length} people`);
  return false;
}

export async function ignorePeople(people) {
  const faces = [];
  for (const { id, faces: limit } of people) {
    faces.push((await get(`people/${id}/clearest`, { limit })).items);
  }
  return ignoreFaces(faces.flat());
}

export async function splitPerson(person) {
  const choice = await ask(`How many people is ${labelOf(person)}?`, (answer) => [
    h(
      "p.quiet",
      {},
      "The faces are sorted by likeness. A name stays with those that you confirmed.",
    ),
    h(
      "div.row",
      {},
      button({ label: "Let mien decide", style: "primary", run: () => answer({}) }),
      PARTS_OFFERED.map((into) => button({ label: String(into), run: () => answer({ into }) })),
    ),
  ]);
  if (!choice) return false;
  return act(
    "split",
    { person: person.id, ...choice },
    `Split ${labelOf(person)}. The rest is under People.`,
  );
}

export const FACE_COMMANDS = {
  confirm: { label: "Confirm", icon: "check", key: "C", run: confirmFaces },
  reject: { label: "Reject", icon: "reject", key: "R", run: rejectFaces },
  move: { label: "Move to…", icon: "move", key: "M", run: moveFaces },
  name: { label: "Name…", icon: "people", key: "N", run: moveFaces },
  ignore: { label: "Ignore", icon: "ignore", key: "I", run: ignoreFaces },
};
