// What to ask. A question is `{key, title, note, sides, answers}`; an answer with no `run` skips.

import { get, getIfThere } from "./api.js";
import { confirmFaces, moveFaces, namePerson, rejectFaces, splitPerson } from "./corrections.js";
import { act } from "./state.js";
import { counted, labelOf } from "./words.js";

const SAMPLES = 5;
const YES = { icon: "check", key: "Y", style: "yes" };
const NO = { icon: "close", key: "N", style: "no" };

/** One half of a question, or null if the person is gone. */
async function sideOf(id, face, order = "clearest") {
  const [person, samples] = await Promise.all([
    getIfThere(`people/${id}`),
    getIfThere(`people/${id}/${order}`, { limit: SAMPLES }),
  ]);
  return person && samples && { person, face: face ?? person.cover, samples: samples.items };
}

export async function nextPair(skipped) {
  const keyOf = ({ person, other }) => `pair ${Math.min(person, other)} ${Math.max(person, other)}`;
  const pairs = await get("questions", { limit: skipped.size + 1 });
  const pair = pairs.find((one) => !skipped.has(keyOf(one)));
  if (!pair) return null;
  const sides = await Promise.all([
    sideOf(pair.person, pair.face),
    sideOf(pair.other, pair.other_face),
  ]);
  if (!sides.every(Boolean)) return null; // changed meanwhile, so the view asks again
  const both = sides.map(({ person }) => labelOf(person)).join(" and ");
  const answer = (same, message) => () =>
    act("answer", { person: pair.person, other: pair.other, same }, message);
  return {
    key: keyOf(pair),
    title: "Are these the same person?",
    note: `Your answer settles ${counted(pair.settles, "face")}.`,
    sides,
    answers: [
      { ...YES, label: "Same", run: answer(true, `Merged ${both}`) },
      { ...NO, label: "Different", run: answer(false, `Kept ${both} apart`) },
    ],
  };
}

/** Questions from the audit. It is slow on a large library, so one run serves many answers. */
export class Checks {
  heldBack = 0; // doubtful faces that the user has picked out as right
  #audit = null;
  #answered = [];
  #withAssigned = false;

  constructor(skipped, onWait) {
    Object.assign(this, { skipped, onWait });
  }

  includeAssigned() {
    this.#withAssigned = true;
  }

  takeBack() {
    if (!this.#answered.pop()?.startsWith("face")) this.#audit = null;
  }

  async next() {
    if (!this.#audit) this.onWait();
    const { people, faces } = await (this.#audit ??= get("suspects"));
    const asked = faces.filter(({ assigned }) => this.#withAssigned || !assigned);
    this.heldBack = faces.length - asked.length;
    for (const finding of [...people, ...asked]) {
      const key = finding.face ? `face ${finding.face}` : `${finding.kind} ${finding.person}`;
      if (this.skipped.has(key) || this.#answered.includes(key)) continue;
      const question = await (finding.face ? aboutFace : aboutPerson)(finding);
      if (question)
        return { ...question, key, answers: question.answers.map((one) => this.#noting(key, one)) };
    }
    return null;
  }

  #noting(key, answer) {
    const run = async () => {
      if ((await answer.run()) === false) return false;
      this.#answered.push(key);
      if (!key.startsWith("face")) this.#audit = null; // whole people changed
    };
    return { ...answer, run: answer.run && run };
  }
}

async function aboutFace({ face, person, suggested }) {
  const [own, other] = await Promise.all([sideOf(person), suggested && sideOf(suggested)]);
  if (!own) return null;
  const faces = [{ id: face, person }];
  return {
    title: `Is this ${labelOf(own.person)}?`,
    note: other
      ? `It looks more like ${labelOf(other.person)}.`
      : "It looks unlike their other faces.",
    sides: [{ face, caption: "This face" }, own, other].filter(Boolean),
    answers: [
      { ...YES, label: "Yes", run: () => confirmFaces(faces) },
      { ...NO, label: "No", run: () => rejectFaces(faces) },
      other && {
        label: `It is ${labelOf(other.person)}`,
        icon: "move",
        key: "M",
        run: () => moveFaces(faces, other.person),
      },
    ].filter(Boolean),
  };
}

async function aboutPerson({ kind, person, other }) {
  const isPair = kind === "same_person";
  const [own, second] = await Promise.all([
    sideOf(person),
    isPair ? sideOf(other) : sideOf(person, null, "doubtful"),
  ]);
  if (!own || !second) return null;
  if (isPair) {
    return {
      title: "Are these two names one person?",
      note: `If so, all the faces get the name ${labelOf(own.person)}.`,
      sides: [own, second],
      answers: [
        { ...YES, label: "Same", run: () => namePerson(second.person, own.person) },
        { ...NO, label: "Different" },
      ],
    };
  }
  return {
    title: `Is ${labelOf(own.person)} more than one person?`,
    note: "These faces share a name, but do not look alike.",
    sides: [
      own,
      { face: second.samples[0].id, samples: second.samples, caption: "The least alike" },
    ],
    answers: [
      { ...YES, label: "Split…", run: () => splitPerson(own.person) },
      { ...NO, label: "One person" },
    ],
  };
}
