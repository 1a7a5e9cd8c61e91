// The corrections that several views offer. Each gives false if the user backs out, null if the
// change was not made, and else the server's receipt.

import { ask, askIfSure, askWho } from "./parts/dialogs.js";
import { fill, h } from "./parts/dom.js";
import { offerToo, toast } from "./parts/messages.js";
import { button } from "./parts/widgets.js";
import { counted, labelOf, listed } from "./parts/words.js";
import { tick } from "./grid/selection.js";
import { get, post } from "./server/api.js";
import { act, command } from "./server/changes.js";
import { portrait } from "./server/portraits.js";

const PARTS_OFFERED = [2, 3, 4, 5];
const MOST_OFFERED = 60; // faces in a dialog
const idsOf = (items) => items.map((item) => item.id);
const some = (faces) => counted(faces.length, "face");
const everyone = (people) =>
  people.length > 3 ? `${people.length} people` : listed(people.map(labelOf));

/**
 * What the user saw, for the server to check. A person's size is `exact` only for changes that
 * take all their faces away, since a running scan adds to it at any time.
 */
export const seen = ({ faces = [], people = [], exact = false }) => ({
  faces: faces.map(({ id, person, name }) => ({ id, person, name })),
  people: people
    .filter(({ id }) => id)
    .map(({ id, name, cover, faces }) => ({ id, name, cover, faces: exact ? faces : null })),
});

/** A choice from a name box, as the server takes it: a number is an id, and text is a name. */
const target = (choice) => choice.id ?? choice.name;

const onFaces = (route, verb, to) => (faces) =>
  act(route, { faces: idsOf(faces), to, seen: seen({ faces }) }, `${verb} ${some(faces)}`);

export const confirmFaces = (faces) => onFaces("assign", "Confirm", faces[0].person)(faces);
export const rejectFaces = onFaces("reject", "Reject");
export const ignoreFaces = onFaces("ignore", "Ignore");

const assign = (faces, to) =>
  act(
    "assign",
    { faces: idsOf(faces), to: target(to), seen: seen({ faces, people: [to] }) },
    `Move ${some(faces)} to ${labelOf(to)}`,
  );

/** Only these faces move. Their look-alikes in the groups that they leave are then offered. */
export async function moveFaces(faces, to) {
  to ??= await askWho(faces.length > 1 ? `Who are these ${some(faces)}?` : "Who is this?");
  if (!to) return false;
  const receipt = await assign(faces, to);
  const people = [...new Set(faces.map(({ person }) => person))].filter(Boolean);
  if (receipt && people.length) offerLookAlikes(faces, people, receipt);
  return receipt;
}

async function offerLookAlikes(moved, among, { step, result: person }) {
  const { total, items } = await post("look-alikes", { faces: idsOf(moved), among });
  const to = total && (await get(`people/${person}`));
  const label = `See ${counted(total, "look-alike")}`;
  const run = () => offerFaces(`Are these ${labelOf(to)} too?`, items, to);
  if (total) offerToo(step, { label, key: "L", run });
}

/** Ask which of `faces` should go to the person `to`. */
async function offerFaces(title, faces, to) {
  faces = faces.slice(0, MOST_OFFERED);
  const chosen = new Set(faces);
  const taken = await ask(title, (answer) => {
    const move = button({ label: "", style: "primary", run: () => answer([...chosen]) });
    function count() {
      fill(move, `Move ${counted(chosen.size, "face")} to ${labelOf(to)}`);
      move.disabled = !chosen.size;
    }
    function toggle(face, { currentTarget: tile }) {
      if (!chosen.delete(face)) chosen.add(face);
      tile.ariaPressed = chosen.has(face);
      count();
    }
    const tile = (face) =>
      h(
        "button.tile",
        {
          type: "button",
          "aria-label": `Face ${face.id}`,
          "aria-pressed": "true",
          onclick: (event) => toggle(face, event),
        },
        portrait(face.id),
        tick(),
      );
    count();
    return [
      h("div.row", {}, move, button({ label: "Leave them", run: () => answer(null) })),
      h("div.offered.selecting", {}, faces.map(tile)),
    ];
  });
  return taken ? assign(taken, to) : false;
}

export async function tagFace(picture, box) {
  const to = await askWho("Who is this?");
  if (!to) return false;
  const body = { picture: picture.id, box, to: target(to), seen: seen({ people: [to] }) };
  return act("mark", body, `Tag ${labelOf(to)}`);
}

/** The request that gives `person` what was chosen in a name box. */
export const naming = (person, choice) => ({
  person: person.id,
  name: choice.name,
  another: Boolean(choice.another),
  seen: seen({ people: [person, choice] }),
});

/** Join two people, even if both have names. The result is the id of the one who is left. */
export function joinPeople(person, other) {
  if (!(person.name && other.name)) return mergePeople([other, person]);
  return act("name", naming(person, other), `Merge ${everyone([person, other])}`);
}

export function mergePeople(people) {
  const names = people.filter((person) => person.name).map(labelOf);
  if (people.length < 2) toast("Select two or more people to merge.");
  else if (names.length > 1)
    toast(`To merge ${names[0]} and ${names[1]}, give them the same name.`);
  else {
    const body = { people: idsOf(people), seen: seen({ people }) };
    return act("merge", body, `Merge ${everyone(people)}`);
  }
  return false;
}

export function keepApart(people) {
  const body = { people: idsOf(people), seen: seen({ people }) };
  return act("apart", body, `Keep ${everyone(people)} apart`);
}

/** Call a route that takes one person. */
export const onPerson = (route, person, label, more = {}) =>
  act(route, { person: person.id, seen: seen({ people: [person] }), ...more }, label);

export async function ignorePeople(people) {
  const named = people.filter(({ name }) => name);
  const warning = "Their faces leave every list and search. They can be brought back.";
  if (named.length && !(await askIfSure(`Ignore ${everyone(named)}?`, warning, "Ignore")))
    return false;
  const body = { people: idsOf(people), seen: seen({ people, exact: true }) };
  return act("ignore-people", body, `Ignore ${everyone(people)}`);
}

export async function forgetPerson(person) {
  const warning =
    `This erases ${counted(person.faces, "face")}, the name and the whole undo history from ` +
    "the library. It cannot be undone. Your photos are not changed.";
  if (!(await askIfSure(`Forget ${labelOf(person)}?`, warning, "Forget for good"))) return false;
  await command("forget", { person: person.id, seen: seen({ people: [person], exact: true }) });
  location.hash = "#/people";
}

export async function splitPerson(person) {
  const choice = await ask(`How many people is ${labelOf(person)}?`, (answer) => [
    h(
      "p.quiet",
      {},
      "The faces are sorted by likeness. The name stays with those that had it first.",
    ),
    h(
      "div.row",
      {},
      button({ label: "Let mien decide", style: "primary", run: () => answer({}) }),
      PARTS_OFFERED.map((into) => button({ label: String(into), run: () => answer({ into }) })),
    ),
  ]);
  if (!choice) return false;
  const receipt = await onPerson("split", person, `Split ${labelOf(person)}`, choice);
  if (receipt) await offerParts(receipt.result.slice(1));
  return receipt;
}

/** Offer each part of a split to the named person whom it looks like. */
async function offerParts(parts) {
  if (!parts.length) return;
  const pairs = await get("questions", { about: idsOf(parts).join() });
  for (const { id } of parts) {
    const others = pairs.map(({ person, other }) =>
      person === id ? other : other === id && person,
    );
    const alike = await Promise.all(others.filter(Boolean).map((one) => get(`people/${one}`)));
    const like = alike.find(({ name }) => name);
    if (!like) continue;
    const part = await get(`people/${id}`);
    const { items: faces } = await get(`people/${id}/clearest`, { limit: MOST_OFFERED });
    const title = `${counted(part.faces, "face")} that you split off may be ${labelOf(like)}`;
    const isSame = await ask(title, (answer) => [
      h(
        "div.row",
        {},
        button({
          label: `Give them to ${labelOf(like)}`,
          style: "primary",
          run: () => answer(true),
        }),
        button({ label: "Leave them unnamed", run: () => answer(false) }),
      ),
      h(
        "div.offered",
        {},
        faces.map(({ id }) => h("div.tile", {}, portrait(id))),
      ),
    ]);
    if (isSame) await mergePeople([like, part]);
  }
}

function chooseCover(faces) {
  if (faces.length > 1) return toast("Select one face for the cover.") ?? false;
  return act("cover", { face: faces[0].id, seen: seen({ faces }) }, "Choose a cover");
}

export const FACE_COMMANDS = {
  confirm: { label: "Confirm", icon: "check", key: "C", run: confirmFaces },
  reject: { label: "Reject", icon: "reject", key: "R", run: rejectFaces },
  move: { label: "Move to…", icon: "move", key: "M", run: moveFaces },
  name: { label: "Name…", icon: "people", key: "N", run: moveFaces },
  ignore: { label: "Ignore", icon: "ignore", key: "I", run: ignoreFaces },
  cover: { label: "Cover", icon: "star", key: "V", run: chooseCover },
};
