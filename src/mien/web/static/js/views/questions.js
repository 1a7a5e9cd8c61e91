// One question at a time, with one key for each answer.

import { address } from "../api.js";
import { fill, h, latest } from "../dom.js";
import { bindKeys } from "../keys.js";
import { portrait, sharpening } from "../portraits.js";
import { Checks, nextPair } from "../questions.js";
import { on } from "../state.js";
import { button, heading, keysOf, notice, tabs } from "../widgets.js";
import { openViewer } from "../viewer/viewer.js";
import { PagedList } from "../paged.js";
import { counted, labelOf } from "../words.js";

export function questionsView(root, part, signal) {
  const panel = h("div");
  const skipped = new Set();
  const checks = new Checks(skipped, () => fill(panel, notice("search", "Checking every name…")));
  let commands = [];

  const show = latest(
    async () => (part !== "names" && (await nextPair(skipped))) || checks.next(),
    (question) => {
      commands = question ? commandsFor(question) : [];
      fill(panel, question ? card(question, commands) : ending());
    },
  );

  function commandsFor(question) {
    // Until the next question shows, a second key must not answer this one again.
    const once = (run) => async () => {
      if (!commands.length) return;
      const before = commands;
      commands = [];
      try {
        if ((await run()) === false) commands = before;
      } catch (error) {
        commands = before;
        throw error;
      }
    };
    const skip = () => {
      skipped.add(question.key);
      return show();
    };
    const answers = question.answers.map((answer) => ({ ...answer, run: answer.run ?? skip }));
    return [...answers, { label: "Skip", key: "S", style: "text", run: skip }].map((command) => ({
      ...command,
      run: once(command.run),
    }));
  }

  function ending() {
    const again = (label, prepare) =>
      button({
        label,
        run() {
          prepare();
          show();
        },
      });
    return notice(
      "check",
      "No questions are left",
      "New ones come up as you name people and scan more photos.",
      h(
        "div.row",
        {},
        skipped.size > 0 && again(`Ask the ${skipped.size} skipped again`, () => skipped.clear()),
        checks.heldBack > 0 &&
          again(
            `Look again at ${counted(checks.heldBack, "doubtful face")} that you confirmed`,
            () => checks.includeAssigned(),
          ),
      ),
    );
  }

  const byKey = (key) => [key, () => keysOf(commands)[key]?.()];
  bindKeys(Object.fromEntries([..."ynms"].map(byKey)), signal);
  on("undone", signal, () => checks.takeBack());
  on("changed", signal, show);
  const links = tabs(["Same person?", "#/questions"], ["Check names", "#/questions/names"]);
  fill(root, heading("Questions", h("p.quiet", {}, "The most useful come first."), links), panel);
  return show();
}

function card({ title, note, sides }, commands) {
  return h(
    "section.question",
    {},
    h("h2", {}, title),
    h("p.quiet", {}, note),
    h("div.sides", {}, sides.map(side)),
    h("div.row.answers", {}, commands.map(button)),
  );
}

function side({ face, person, samples = [], caption }) {
  const open = (index) =>
    openViewer(new PagedList(async () => ({ total: samples.length, items: samples })), index);
  const sample = ({ id }, index) =>
    h(
      "button.tile",
      { type: "button", "aria-label": `Face ${id}`, onclick: () => open(index) },
      portrait(id),
    );
  return h(
    "figure",
    {},
    h("div.tile", {}, sharpening(face, address(`faces/${face}/closeup`))),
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
