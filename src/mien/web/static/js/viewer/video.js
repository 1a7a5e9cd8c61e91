// Play a video from a face's appearance, or show its frames if the browser cannot play it.

import { address } from "../api.js";
import { fill, h } from "../dom.js";
import { clock } from "../words.js";
import { boxes, frameFor, unavailable } from "./photo.js";

const STILLS = 8;
const BOX_SECONDS = 0.25; // a face's place is known at one moment only

export function videoStage(picture, choose) {
  const frameAt = (time, side) =>
    address(`pictures/${picture.id}/preview`, { ms: Math.floor(time * 1000), side });
  const layer = h("div.boxes");
  const video = h("video", {
    controls: true,
    playsinline: true,
    src: address(`pictures/${picture.id}/video`),
  });
  const element = h("div.reel", {}, h("div.stage", {}, frameFor(picture, video, layer)));
  let face, stillTime;
  let marked = [[], null];

  function paint() {
    const time = stillTime ?? video.currentTime;
    const inSight = marked[0].filter(({ moment }) => Math.abs(moment - time) < BOX_SECONDS);
    fill(layer, boxes(picture, inSight, marked[1], choose));
  }

  function showFrames() {
    stop();
    const image = h("img", { alt: "", onerror: () => fill(element, unavailable()) });
    const spread = Array.from(
      { length: STILLS - 1 },
      (_, n) => face.start + (n * (face.end - face.start)) / (STILLS - 1),
    );
    const times = [...spread, face.moment].sort((a, b) => a - b);
    const stills = times.map((time) =>
      h(
        "button",
        { type: "button", onclick: () => showStill(time) },
        h("img", { alt: "", src: frameAt(time, 240) }),
        clock(time, { tenths: true }),
      ),
    );
    function showStill(time) {
      stillTime = time;
      image.src = frameAt(time);
      stills.forEach((still, n) => still.setAttribute("aria-pressed", n === times.indexOf(time)));
      paint();
    }
    fill(
      element,
      h("div.stage", {}, frameFor(picture, image, layer)),
      h("p.quiet", {}, "This browser cannot play the file, so here are frames from it."),
      h("div.stills", {}, stills),
    );
    showStill(face.moment);
  }

  function stop() {
    video.onerror = video.onloadedmetadata = video.ontimeupdate = null;
    video.removeAttribute("src");
    video.load();
  }

  const play = () => video.play().catch(() => {}); // the browser may want a click first

  function seek(chosen) {
    face = chosen;
    if (stillTime !== undefined) return showFrames();
    if (!video.videoWidth) return; // its header is still on the way
    video.currentTime = face.start;
    play();
  }

  video.onerror = showFrames;
  video.onloadedmetadata = () => (video.videoWidth ? seek(face) : showFrames()); // or only sound would play
  video.ontimeupdate = paint;
  return {
    element,
    seek,
    toggle: () => (video.paused ? play() : video.pause()),
    stop,
    mark(...now) {
      marked = now;
      paint();
    },
  };
}
