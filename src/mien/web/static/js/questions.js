// What to ask. A question is `{key, title, note, sides, answers}`.

import {
  confirmFaces,
  joinPeople,
  keepApart,
  moveFaces,
  onPerson,
  rejectFaces,
  splitPerson,
} from "./corrections.js";
import { counted, labelOf } from "./parts/words.js";
import { get, getIfThere } from "./server/api.js";

const SAMPLES = 5;
const SPARE_PAIRS = 10; // among which the pair in sight is sought, so that it stays
const YES = { icon: "check", key: "Y", style: "yes" };
const NO = { icon: "close", key: "N", style: "no" };

/** One half of a question, or null if the person is gone. */
async function sideOf(id, face, order = "clearest") {
  const [person, samples] = await Promise.all([
    getIfThere(`people/${id}`),
    getIfThere(`people/${id}/${order}`, { limit: SAMPLES }),
  ]);
  if (!person || !samples?.total) return null;
  return { person: { ...person, cover: face ?? person.cover }, samples: samples.items };
}

/** `shown` first, if it is still among `items`, and none that were skipped. */
const inOrder = (items, keyOf, skipped, shown) =>
  items
    .filter((item) => !skipped.has(keyOf(item)))
    .sort((a, b) => (keyOf(b) === shown) - (keyOf(a) === shown));

export async function nextPair(skipped, shown) {
  const keyOf = ({ person, other }) => `pair ${Math.min(person, other)} ${Math.max(person, other)}`;
  const pairs = await get("questions", { limit: skipped.size + SPARE_PAIRS });
  for (const pair of inOrder(pairs, keyOf, skipped, shown)) {
    const sides = await Promise.all([
      sideOf(pair.person, pair.face),
      sideOf(pair.other, pair.other_face),
    ]);
    if (!sides.every(Boolean)) continue;
    return {
      key: keyOf(pair),
      title: "Are these the same person?",
      note: `Your answer settles ${counted(pair.settles, "face")}.`,
      sides,
      answers: sameOrNot(sides),
    };
  }
  return null;
}

const sameOrNot = ([{ person }, { person: other }]) => [
  { ...YES, label: "Same", run: () => joinPeople(other, person) },
  { ...NO, label: "Different", run: () => keepApart([person, other]) },
];

/** Questions from the audit. It is slow on a large library, so one run serves many answers. */
export class Checks {
  #audit = null;
  #answered = new Set();

  constructor(skipped, onWait) {
    Object.assign(this, { skipped, onWait });
  }

  /** Something changed other than by an answer about a face. */
  expire() {
    this.#audit = null;
    this.#answered.clear();
  }

  async next(shown) {
    if (!this.#audit) this.onWait();
    const { people, faces } = await (this.#audit ??= get("flags")).catch((error) => {
      this.expire();
      throw error;
    });
    const keyOf = ({ face, kind, person }) => (face ? `face ${face}` : `${kind} ${person}`);
    for (const finding of inOrder([...people, ...faces], keyOf, this.skipped, shown)) {
      const key = keyOf(finding);
      const about = finding.face ? aboutFace : aboutPerson;
      const question = !this.#answered.has(key) && (await about(finding));
      if (question)
        return { ...question, key, answers: question.answers.map((one) => this.#noting(key, one)) };
    }
    return null;
  }

  #noting(key, answer) {
    const run = async () => {
      const receipt = await answer.run();
      if (receipt && key.startsWith("face")) this.#answered.add(key);
      else if (receipt !== false) this.expire();
      return receipt;
    };
    return { ...answer, run };
  }
}

async function aboutFace({ face: id, person, suggested }) {
  const [face, own, other] = await Promise.all([
    getIfThere(`faces/${id}`),
    sideOf(person),
    suggested && sideOf(suggested),
  ]);
  if (!own || face?.person !== person) return null;
  return {
    title: `Is this ${labelOf(own.person)}?`,
    note: other
      ? `It looks more like ${labelOf(other.person)}.`
      : "It looks unlike their other faces.",
    sides: [{ face: id, caption: "This face" }, own, other].filter(Boolean),
    answers: [
      { ...YES, label: "Yes", run: () => confirmFaces([face]) },
      { ...NO, label: "No", run: () => rejectFaces([face]) },
      other && {
        label: `It is ${labelOf(other.person)}`,
        icon: "move",
        key: "M",
        run: () => moveFaces([face], other.person),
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
  const name = labelOf(own.person);
  if (isPair) {
    return {
      title: "Are these two names one person?",
      note: `If so, all the faces get the name ${name}.`,
      sides: [own, second],
      answers: sameOrNot([own, second]),
    };
  }
  return {
    title: `Is ${name} more than one person?`,
    note: "These faces share a name, but do not look alike.",
    sides: [
      own,
      { face: second.samples[0].id, samples: second.samples, caption: "The least alike" },
    ],
    answers: [
      { ...YES, label: "Split…", run: () => splitPerson(own.person) },
      {
        ...NO,
        label: "One person",
        run: () => onPerson("whole", own.person, `Keep ${name} whole`),
      },
    ],
  };
}
