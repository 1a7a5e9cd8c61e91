// A photo or video, with everyone who is in it.

import { FACE_COMMANDS, moveFaces, tagFace } from "../corrections.js";
import { closeOnBack } from "../parts/back.js";
import { showModal } from "../parts/dialogs.js";
import { fill, h, latest } from "../parts/dom.js";
import { icon } from "../parts/icons.js";
import { bindKeys, expectText } from "../parts/keys.js";
import { button, liveKeys } from "../parts/widgets.js";
import { clock, dayOf, fileName, labelOf, ownerOf } from "../parts/words.js";
import { get, getIfThere } from "../server/api.js";
import { command } from "../server/changes.js";
import { portrait } from "../server/portraits.js";
import { on } from "../server/state.js";
import { drawing } from "./drawing.js";
import { photoStage } from "./photo.js";
import { videoStage } from "./video.js";

const MOST_LISTED = 60; // a film has thousands of appearances

/**
 * `list` is a `PagedList` to step through. `placeOf` gives for one of its items the `picture`,
 * and if known the `id` of a face, the time to `start` at, and the person whom the face `maybe` is.
 */
export function openViewer(list, index, placeOf = (face) => face) {
  const [title, scene, roster, tools] = [
    h("div.titles"),
    h("div.scene"),
    h("ul.roster", { "aria-label": "Faces" }),
    h("div.tools"),
  ];
  const bare = (label, name, run) =>
    button({ label, icon: name, style: "bare", run, repeats: true });
  const back = bare("Previous", "left", () => step(-1));
  const forth = bare("Next", "right", () => step(1));
  const zoomers = h(
    "div.zoomers",
    {},
    bare("Zoom out", "minus", () => stage.zoom.out()),
    bare("Zoom in", "plus", () => stage.zoom.in()),
  );
  const place = h("span.quiet");
  const close = button({ label: "Close", icon: "close", style: "bare", run: () => dialog.close() });
  const dialog = h(
    "dialog.viewer",
    { "aria-label": "Picture", tabindex: -1 },
    h("header", {}, close, title, zoomers, back, place, forth),
    scene,
    h("aside", {}, roster, tools),
  );
  const signal = showModal(dialog);
  closeOnBack(signal);
  dialog.focus();
  let picture, stage, current, pen, reloading, opened;
  let isBusy = false; // until the picture is as the last key or click left it

  const show = latest(
    async () => {
      isBusy = true;
      const at = index;
      try {
        await list.fetch(at);
        const wanted = list.peek(at) && placeOf(list.peek(at));
        return [wanted, wanted && (await get(`pictures/${wanted.picture}`))];
      } finally {
        isBusy &&= at !== index;
      }
    },
    ([wanted, found]) => {
      if (!found) return dialog.close(); // the list has become shorter
      fill(place, `${(index + 1).toLocaleString("en")} / ${list.total.toLocaleString("en")}`);
      back.disabled = index === 0;
      forth.disabled = index === list.total - 1;
      if (!signal.aborted) setUp(found, wanted);
    },
  );

  const reload = latest(
    () => getIfThere(`pictures/${picture.id}`).then((found) => [picture.id, found]),
    ([id, found]) => {
      if (signal.aborted || id !== picture.id) return;
      if (!found || (picture.path && !found.path)) return dialog.close(); // a scan replaced it
      if (found.changed !== picture.changed) return setUp(found, { id: current });
      picture = found;
      paint();
    },
  );

  function setUp(found, wanted) {
    [picture, opened] = [found, wanted];
    stage?.stop?.();
    stage = (picture.kind === "video" ? videoStage : photoStage)(picture, choose);
    const canTag = picture.kind === "photo" && picture.path && !picture.changed;
    pen = canTag ? drawing(stage.frame, picture, tag) : null;
    zoomers.hidden = !stage.zoom;
    fill(scene, picture.changed && changedNotice(), stage.element);
    fill(title, caption(picture));
    const isMeant = ({ id }) => id === wanted.id || picture.faces.length === 1;
    choose(picture.faces.find(isMeant) ?? null, wanted.start ?? 0);
  }

  function step(by) {
    if (index + by < 0 || index + by >= list.total) return;
    index += by;
    show();
  }

  function choose(face, time = face?.start ?? 0) {
    current = face?.id;
    stage.seek?.(face, time);
    paint();
  }

  function chooseNext(by) {
    const faces = picture?.faces ?? [];
    const at = faces.findIndex((face) => face.id === current);
    if (faces.length) choose(faces.at(at < 0 ? Math.min(by, 0) : (at + by) % faces.length));
  }

  async function tag(box) {
    const receipt = await tagFace(picture, box);
    await reloading;
    if (receipt && !signal.aborted) {
      current = receipt.result;
      paint();
    }
  }

  async function correct({ label, run }, face) {
    if (isBusy) return void (label.endsWith("…") && expectText());
    isBusy = true;
    try {
      await run([face]);
      await reloading;
    } finally {
      isBusy = false;
    }
  }

  // Buttons that do not apply are disabled, not removed, so that none moves under the pointer.
  function commands() {
    const face = picture?.faces.find(({ id }) => id === current);
    const { confirm, reject, name, ignore } = FACE_COMMANDS;
    const applies = [face?.person && !face.confirmed, face?.person, face, face];
    const maybe = face && face.id === opened.id && opened.maybe;
    const accept = maybe && {
      label: `It is ${labelOf(maybe)}`,
      run: () => moveFaces([face], maybe),
    };
    return [
      accept && {
        ...accept,
        icon: "check",
        key: "Y",
        style: "primary.wide",
        disabled: face.person === maybe.id,
        run: () => correct(accept, face),
      },
      ...[confirm, reject, name, ignore].map((one, at) => ({
        ...one,
        disabled: !applies[at],
        run: () => correct(one, face),
      })),
      pen && { label: "Tag a missed face", icon: "box", key: "D", style: "wide", run: pen.begin },
    ].filter(Boolean);
  }

  function paint() {
    const at = picture.faces.findIndex((face) => face.id === current);
    const first = Math.max(0, at - MOST_LISTED / 2);
    const listed = picture.faces.slice(first, first + MOST_LISTED);
    fill(
      roster,
      listed.map((face) => entry(face, current, choose)),
      !listed.length && h("li.quiet", {}, "No face was found here."),
    );
    roster.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
    fill(tools, commands().map(button));
    stage.mark(picture.changed ? [] : picture.faces, current);
    if (document.activeElement === document.body) dialog.focus();
  }

  const arrow = (dx, dy, plain) => (event) => (event.shiftKey ? stage?.zoom?.pan(dx, dy) : plain());
  const corrections = liveKeys("crnidy", commands);
  bindKeys({ ...corrections, m: corrections.n }, signal, { within: dialog, once: true });
  bindKeys(
    {
      p: () => stage?.toggle?.(),
      "+": () => stage?.zoom?.in(),
      "=": () => stage?.zoom?.in(),
      "-": () => stage?.zoom?.out(),
      0: () => stage?.zoom?.fit(),
      arrowleft: arrow(-1, 0, () => step(-1)),
      arrowright: arrow(1, 0, () => step(1)),
      arrowup: arrow(0, -1, () => chooseNext(-1)),
      arrowdown: arrow(0, 1, () => chooseNext(1)),
    },
    signal,
    { within: dialog },
  );
  on("changed", signal, () => picture && (reloading = reload()));
  signal.addEventListener("abort", () => stage?.stop?.());
  return show();
}

/** Open the viewer on one of a few faces. */
export const viewFaces = (faces, index) =>
  openViewer({ total: faces.length, fetch() {}, peek: (at) => faces[at] }, index);

const changedNotice = () =>
  h(
    "div.alert",
    {},
    h("p", {}, "This file was changed after the last scan, so its faces are not marked."),
    button({ label: "Scan again", run: () => command("scan") }),
  );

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
