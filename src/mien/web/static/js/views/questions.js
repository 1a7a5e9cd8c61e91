// One question at a time, with one key for each answer.

import { DOUBLE_MS } from "../parts/clicks.js";
import { fill, h, latest } from "../parts/dom.js";
import { bindKeys } from "../parts/keys.js";
import { button, heading, liveKeys, notice, tabs } from "../parts/widgets.js";
import { counted, labelOf } from "../parts/words.js";
import { Checks, nextPair } from "../questions.js";
import { address, get } from "../server/api.js";
import { portrait, sharpening } from "../server/portraits.js";
import { on } from "../server/state.js";
import { viewFaces } from "../viewer/viewer.js";

export function questionsView(root, part, signal) {
  const panel = h("div");
  const skipped = new Set();
  const checks = new Checks(skipped, () => question || fill(panel, checking()));
  let question = null;
  let isOpen = false; // the question in sight takes an answer
  let isAnswering = false;
  let timer;

  const show = latest(
    async (isUnasked) => {
      const shown = isUnasked && question?.key;
      const next = (part !== "names" && (await nextPair(skipped, shown))) || checks.next(shown);
      return [await next, shown];
    },
    ([next, shown]) => {
      const looksSame = question && JSON.stringify(next) === JSON.stringify(question);
      question = next;
      if (!looksSame) fill(panel, question ? card(question, commands) : ending());
      // A key that was meant for the question before must not answer this one.
      setOpen(!shown || shown === question?.key);
      if (!isOpen) timer = setTimeout(setOpen, DOUBLE_MS, true);
    },
  );

  function setOpen(value) {
    clearTimeout(timer);
    isOpen = value;
    for (const one of panel.querySelectorAll(".answers button")) one.ariaDisabled = !isOpen;
  }

  async function answer(at) {
    if (!isOpen) return;
    setOpen(false);
    isAnswering = true;
    try {
      const chosen = question.answers[at];
      if (!chosen) skipped.add(question.key);
      else if ((await chosen.run()) && !question.key.startsWith("face")) checks.expire();
    } finally {
      isAnswering = false;
    }
    await show().catch((error) => {
      setOpen(true);
      throw error;
    });
  }

  const commands = () =>
    question
      ? [...question.answers, { label: "Skip", key: "S", style: "text" }].map((command, at) => ({
          ...command,
          run: () => answer(at),
        }))
      : [];

  function ending() {
    function run() {
      skipped.clear();
      show();
    }
    return notice(
      "check",
      skipped.size ? "Only those that you skipped are left" : "No questions are left",
      "New ones come up as you name people and scan more photos.",
      skipped.size > 0 && button({ label: `Ask the ${skipped.size} skipped again`, run }),
    );
  }

  bindKeys(liveKeys("ynms", commands), signal, { once: true });
  on("changed", signal, ({ detail }) => {
    if (isAnswering && detail.here) return;
    checks.expire();
    if (!isAnswering) show(!detail.here);
  });
  const links = tabs(["Same person?", "#/questions"], ["Check names", "#/questions/names"]);
  fill(root, heading("Questions", h("p.quiet", {}, "The most useful come first."), links), panel);
  return show();
}

const checking = () =>
  notice("search", "Checking every name…", null, h("progress", { "aria-label": "Checking" }));

function card({ title, note, sides }, commands) {
  return h(
    "section.question",
    {},
    h("h2", {}, title),
    h("p.quiet", {}, note),
    h("div.sides", {}, sides.map(side)),
    h("div.row.answers", {}, commands().map(button)),
  );
}

function side({ person, face = person.cover, samples = [], caption }) {
  const sample = ({ id }, index) =>
    h(
      "button.tile",
      { type: "button", "aria-label": `Face ${id}`, onclick: () => viewFaces(samples, index) },
      portrait(id),
    );
  const open = async () => viewFaces([await get(`faces/${face}`)], 0);
  return h(
    "figure",
    {},
    h(
      "button.tile",
      { type: "button", "aria-label": `Open the picture of face ${face}`, onclick: open },
      sharpening(face, address(`faces/${face}/closeup`)),
    ),
    h(
      "figcaption",
      {},
      person
        ? [
            h("a", { href: `#/person/${person.id}` }, h("bdi", {}, labelOf(person))),
            h("small", {}, counted(person.faces, "face")),
          ]
        : caption,
    ),
    h("div.samples", {}, samples.map(sample)),
  );
}
