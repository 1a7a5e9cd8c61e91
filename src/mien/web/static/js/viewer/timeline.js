// A bar for each person in a video, which shows when they are seen.

import { fill, h } from "../parts/dom.js";
import { clock, ownerOf } from "../parts/words.js";

const MOST_LANES = 6;

/** `pick(face, time)` is called for a click on an appearance. */
export function timeline({ duration }, pick) {
  const element = h("div.timeline", { role: "group", "aria-label": "Who is seen when" });
  const share = (seconds) => `${(100 * seconds) / duration}%`;

  function appearance(face, current) {
    const label = `${ownerOf(face)}, ${clock(face.start)} to ${clock(face.end)}`;
    const bar = h("button", {
      type: "button",
      tabindex: -1, // the list beside the video has the same entries
      title: label,
      "aria-label": label,
      "aria-current": face.id === current && "true",
      onclick: ({ offsetX }) =>
        pick(face, face.start + ((face.end - face.start) * offsetX) / bar.offsetWidth),
    });
    Object.assign(bar.style, { left: share(face.start), width: share(face.end - face.start) });
    return bar;
  }

  /** The lanes of those who are seen longest, and that of the current face. */
  function show(faces, current) {
    const seen = (lane) => lane.reduce((sum, { start, end }) => sum + end - start, 0);
    const lanes = [...Map.groupBy(faces, ({ person }) => person).values()]
      .sort((a, b) => seen(b) - seen(a))
      .filter((lane, at) => at < MOST_LANES || lane.some(({ id }) => id === current));
    fill(
      element,
      lanes.map((lane) => [
        h("bdi", {}, ownerOf(lane[0])),
        h(
          "div.lane",
          {},
          lane.map((face) => appearance(face, current)),
        ),
      ]),
    );
  }

  return { element, show, moveTo: (time) => element.style.setProperty("--now", share(time)) };
}
