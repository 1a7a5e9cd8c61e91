// A photo that can be zoomed, and tagged.

import { h } from "../parts/dom.js";
import { address } from "../server/api.js";
import { boxedStage, unavailable } from "./boxes.js";
import { zooming } from "./zoom.js";

const USUAL_SIDE = 2048;
const LARGEST_SIDE = 8192;

export function photoStage(picture, choose) {
  const source = (side) => address(`pictures/${picture.id}/preview`, { side });
  const image = h("img", {
    alt: "",
    draggable: "false",
    src: source(USUAL_SIDE),
    onerror: () => frame.replaceWith(unavailable()),
  });
  const { stage, frame, mark, arrange } = boxedStage(picture, image, choose, () => zoom.apply());
  let hasMoreDetail = Math.max(picture.width, picture.height) > USUAL_SIDE;

  const zoom = zooming(stage, frame, () => {
    arrange();
    const side = devicePixelRatio * Math.max(frame.offsetWidth, frame.offsetHeight);
    if (!hasMoreDetail || side <= USUAL_SIDE || !stage.matches(".zoomed")) return;
    hasMoreDetail = false;
    image.after(h("img", { alt: "", draggable: "false", src: source(LARGEST_SIDE) }));
  });
  return { element: stage, frame, zoom, mark };
}
