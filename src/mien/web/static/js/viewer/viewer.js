// A face in its photo or video, with everyone else who is in it.

import { get } from "../api.js";
import { FACE_COMMANDS } from "../corrections.js";
import { askWho, showModal } from "../dialogs.js";
import { fill, h, latest } from "../dom.js";
import { icon } from "../icons.js";
import { bindKeys } from "../keys.js";
import { portrait } from "../portraits.js";
import { act, on } from "../state.js";
import { button, keysOf } from "../widgets.js";
import { clock, dayOf, fileName, labelOf, ownerOf } from "../words.js";
import { drawing } from "./drawing.js";
import { photoStage } from "./photo.js";
import { videoStage } from "./video.js";

const MOST_LISTED = 60; // a film has thousands of appearances

/** `list` is a `PagedList` to step through; `faceOf` picks the face from one of its items. */
export function openViewer(list, index, faceOf = (item) => item) {
  const [title, scene, roster, tools] = [
    h("div.titles"),
    h("div.scene"),
    h("ul.roster"),
    h("div.tools"),
  ];
  const stepper = (label, name, by) =>
    button({ label, icon: name, style: "bare", run: () => step(by) });
  const [back, forth] = [stepper("Previous", "left", -1), stepper("Next", "right", 1)];
  const place = h("span.quiet");
  const close = button({ label: "Close", icon: "close", style: "bare", run: () => dialog.close() });
  const dialog = h(
    "dialog.viewer",
    { "aria-label": "Picture", tabindex: -1 },
    h("header", {}, close, title, back, place, forth),
    scene,
    h("aside", {}, roster, tools),
  );
  const signal = showModal(dialog);
  dialog.focus();
  let picture, stage, current, pen;

  const show = latest(
    async () => {
      await list.fetch(index);
      const face = faceOf(list.peek(index));
      return [face, await get(`pictures/${face.picture}`)];
    },
    ([face, found]) => {
      if (signal.aborted) return;
      picture = found;
      stage?.stop?.();
      stage = (picture.kind === "video" ? videoStage : photoStage)(picture, choose);
      pen = picture.kind === "photo" && picture.path ? drawing(stage.frame, picture, tag) : null;
      fill(scene, stage.element);
      fill(title, caption(picture));
      fill(place, `${(index + 1).toLocaleString("en")} / ${list.total.toLocaleString("en")}`);
      back.disabled = index === 0;
      forth.disabled = index === list.total - 1;
      choose(face);
    },
  );
  const reload = latest(
    () => get(`pictures/${picture.id}`),
    (found) => {
      if (found.id !== picture.id) return;
      picture = found;
      paint();
    },
  );

  function step(by) {
    if (index + by < 0 || index + by >= list.total) return;
    index += by;
    show();
  }

  function choose(face) {
    current = face.id;
    stage.seek?.(face);
    paint();
  }

  function chooseNext(by) {
    const faces = picture.faces;
    const at = faces.findIndex((face) => face.id === current);
    if (faces.length) choose(faces.at((at + by) % faces.length));
  }

  async function tag(box) {
    const to = await askWho("Who is this?");
    if (!to) return;
    current = await act(
      "mark",
      { picture: picture.id, box, to: to.id ?? to.name },
      `Tagged ${labelOf(to)}`,
    );
  }

  function commands() {
    const face = picture?.faces.find(({ id }) => id === current);
    const { confirm, reject, name, ignore } = FACE_COMMANDS;
    const fitting = face
      ? [face.person && !face.confirmed && confirm, face.person && reject, name, ignore]
      : [];
    return [
      ...fitting.filter(Boolean).map((command) => ({ ...command, run: () => command.run([face]) })),
      ...(pen
        ? [{ label: "Tag a missed face", icon: "box", key: "D", style: "wide", run: pen.begin }]
        : []),
    ];
  }

  function paint() {
    const at = picture.faces.findIndex((face) => face.id === current);
    const first = Math.max(0, at - MOST_LISTED / 2);
    fill(
      roster,
      picture.faces.slice(first, first + MOST_LISTED).map((face) => entry(face, current, choose)),
    );
    roster.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
    fill(tools, commands().map(button));
    stage.mark(picture.faces, current);
    if (document.activeElement === document.body) dialog.focus();
  }

  const byKey = (key) => [key, () => keysOf(commands())[key]?.()];
  bindKeys(
    {
      ...Object.fromEntries([..."crnid"].map(byKey)),
      m: byKey("n")[1],
      p: () => stage?.toggle?.(),
      arrowleft: () => step(-1),
      arrowright: () => step(1),
      arrowup: () => chooseNext(-1),
      arrowdown: () => chooseNext(1),
    },
    signal,
    { within: dialog },
  );
  on("changed", signal, () => picture && reload());
  signal.addEventListener("abort", () => stage?.stop?.());
  return show();
}

function caption({ path, taken }) {
  return [
    h("h2", {}, path ? fileName(path) : "No file"),
    h("p.quiet", { title: path }, [taken && dayOf(taken), path].filter(Boolean).join(" · ")),
  ];
}

function entry(face, current, choose) {
  const state = face.confirmed ? "Confirmed" : face.name ? "Not confirmed" : null;
  const span = face.start !== null && `${clock(face.start)}–${clock(face.end)}`;
  return h(
    "li",
    { "aria-current": face.id === current && "true" },
    h(
      "button",
      { type: "button", onclick: () => choose(face) },
      portrait(face.id),
      h(
        "div",
        {},
        h("bdi", {}, ownerOf(face)),
        h("small", {}, [span, state].filter(Boolean).join(" · ")),
      ),
    ),
    face.person &&
      h(
        "a.button.bare",
        { href: `#/person/${face.person}`, title: "All their faces" },
        icon("right"),
        h("span", {}, `All faces of ${ownerOf(face)}`),
      ),
  );
}
