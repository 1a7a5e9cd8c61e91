// Zoom and pan a picture: by wheel, pinch, double click, drag or keys.

import { clamp } from "../parts/dom.js";

const MOST = 16;
const STEP = 1.5;
const DOUBLE_CLICK = 3;
const PAN_STEP = 0.2; // of the stage

/** The frame is resized, not scaled, so that lines and names keep their size. */
export function zooming(stage, frame, changed) {
  let [zoom, x, y] = [1, 0, 0]; // x and y lead from the stage's centre to the frame's
  const pointers = new Map();
  let presses = 0;

  function apply() {
    frame.style.setProperty("--zoom", zoom);
    const spareX = Math.max(0, frame.offsetWidth - stage.offsetWidth) / 2;
    const spareY = Math.max(0, frame.offsetHeight - stage.offsetHeight) / 2;
    [x, y] = [clamp(x, -spareX, spareX), clamp(y, -spareY, spareY)];
    frame.style.translate = `calc(${x}px - 50%) calc(${y}px - 50%)`;
    stage.classList.toggle("zoomed", zoom > 1);
    changed();
  }

  /** The part of the picture at `point`, by default the centre, stays where it is. */
  function zoomBy(factor, point) {
    const area = stage.getBoundingClientRect();
    const fixedX = point ? point.x - area.x - area.width / 2 : 0;
    const fixedY = point ? point.y - area.y - area.height / 2 : 0;
    const gain = clamp(zoom * factor, 1, MOST) / zoom;
    [zoom, x, y] = [zoom * gain, fixedX + gain * (x - fixedX), fixedY + gain * (y - fixedY)];
    apply();
  }

  function move(event) {
    const before = pointers.get(event.pointerId);
    if (!before) return;
    pointers.set(event.pointerId, event);
    x += (event.x - before.x) / pointers.size;
    y += (event.y - before.y) / pointers.size;
    const other = [...pointers.values()].find((one) => one !== event);
    if (!other) return apply();
    const spread = (one) => Math.hypot(one.x - other.x, one.y - other.y) || 1;
    zoomBy(spread(event) / spread(before), {
      x: (event.x + other.x) / 2,
      y: (event.y + other.y) / 2,
    });
  }

  stage.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaMode ? 40 * event.deltaY : event.deltaY;
    zoomBy(STEP ** (-pixels / (event.ctrlKey ? 30 : 120)), event); // Ctrl: a touchpad's pinch
  });
  stage.addEventListener("dblclick", (event) => {
    if (presses > 1) zoomBy(zoom > 1 ? 0 : DOUBLE_CLICK, event); // else it opened the picture
  });
  stage.addEventListener("pointerdown", (event) => {
    presses += 1;
    if (event.button || event.defaultPrevented || event.target.closest("button")) return;
    pointers.set(event.pointerId, event);
    stage.setPointerCapture(event.pointerId);
  });
  stage.addEventListener("pointermove", move);
  stage.addEventListener("lostpointercapture", ({ pointerId }) => pointers.delete(pointerId));

  return {
    apply,
    in: () => zoomBy(STEP),
    out: () => zoomBy(1 / STEP),
    fit: () => zoomBy(0),
    pan(dx, dy) {
      x -= dx * PAN_STEP * stage.offsetWidth;
      y -= dy * PAN_STEP * stage.offsetHeight;
      apply();
    },
  };
}
