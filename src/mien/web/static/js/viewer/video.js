// Play a video with a box on each face in sight, or show frames if the browser cannot play it.

import { fill, h } from "../parts/dom.js";
import { clock } from "../parts/words.js";
import { address, get } from "../server/api.js";
import { boxedStage, unavailable } from "./boxes.js";
import { timeline } from "./timeline.js";

const STILLS = 8;
const BOX_SECONDS = 0.25; // how long a box shows for a face whose place is known only once

/** Where a face is at `time`, or null. `path` holds rows of `[time, x, y, w, h]`. */
function boxAt(face, path, time) {
  if (!path) return Math.abs(face.moment - time) < BOX_SECONDS ? face.box : null;
  if (time < face.start - BOX_SECONDS / 5 || time > face.end) return null;
  const next = path.findIndex(([at]) => at >= time);
  if (next <= 0) return path.at(next).slice(1);
  const [[from, ...before], [to, ...after]] = [path[next - 1], path[next]];
  return before.map((value, at) => value + ((after[at] - value) * (time - from)) / (to - from));
}

export function videoStage(picture, choose) {
  const frameAt = (time, side) =>
    address(`pictures/${picture.id}/preview`, { ms: Math.floor(time * 1000), side });
  const video = h("video", {
    controls: true,
    playsinline: true,
    preload: "auto",
    "aria-label": "Video",
    src: address(`pictures/${picture.id}/video`),
  });
  const { stage, mark } = boxedStage(picture, video, choose);
  const lanes = timeline(picture, choose);
  const stills = h("div.stills");
  const element = h("div.reel", {}, stage, lanes.element);
  const image = h("img", { alt: "", onerror: () => fill(element, unavailable()) });
  let wanted = { time: 0 };
  let marked = [[], null];
  let paths = {};
  let origin = null; // what the browser calls the video's start: its first timestamp, or 0
  let stillTime = null;
  let nextFrame;

  function paint() {
    if (stillTime === null && origin === null) return;
    const time = stillTime ?? video.currentTime - origin;
    const placed = marked[0].map((face) => ({ ...face, box: boxAt(face, paths[face.id], time) }));
    mark(
      placed.filter(({ box }) => box),
      marked[1],
    );
    lanes.moveTo(time);
    cancelAnimationFrame(nextFrame);
    if (!video.paused) nextFrame = requestAnimationFrame(paint);
  }

  function giveUp() {
    stop();
    video.replaceWith(image);
    element.append(
      h("p.quiet", {}, "This browser cannot play the file, so here are frames from it."),
      stills,
    );
    showFrames();
  }

  function showFrames() {
    const { face, time } = wanted;
    const [start, end] = face ? [face.start, face.end] : [0, picture.duration];
    const first = face && time === face.start ? face.moment : time;
    const spread = Array.from(
      { length: STILLS - 1 },
      (_, n) => start + (n * (end - start)) / (STILLS - 1),
    );
    const times = [...spread, first].sort((a, b) => a - b);
    const still = (at) =>
      h(
        "button",
        { type: "button", onclick: () => showStill(at) },
        h("img", { alt: "", src: frameAt(at, 240) }),
        clock(at, { tenths: true }),
      );
    function showStill(at) {
      stillTime = at;
      image.src = frameAt(at);
      [...stills.children].forEach((one, n) => (one.ariaPressed = n === times.indexOf(at)));
      paint();
    }
    fill(stills, times.map(still));
    showStill(first);
  }

  function stop() {
    video.onerror = video.onloadeddata = video.ontimeupdate = video.onplay = null;
    cancelAnimationFrame(nextFrame);
    origin = null;
    video.removeAttribute("src");
    video.load();
  }

  const play = () => video.play().catch(() => {}); // the browser may want a click first

  function seek(face, time) {
    wanted = { face, time };
    if (stillTime !== null) return showFrames();
    if (origin === null) return; // its first frame is still on the way
    video.currentTime = origin + time;
    play();
  }

  video.onerror = giveUp;
  video.onloadeddata = () => {
    // Firefox puts an MP4 whose sound starts late at the wrong time, and cuts off its end.
    const isMisread = video.buffered.length && video.buffered.start(0) > video.currentTime + 1;
    if (isMisread || !video.videoWidth) return giveUp(); // with no width, only sound would play
    origin = video.currentTime;
    seek(wanted.face, wanted.time);
  };
  video.ontimeupdate = video.onplay = paint;
  get(`pictures/${picture.id}/tracks`).then((found) => {
    paths = found;
    paint();
  });
  return {
    element,
    seek,
    toggle: () => (video.paused ? play() : video.pause()),
    stop,
    mark(...now) {
      marked = now;
      lanes.show(...now);
      paint();
    },
  };
}
