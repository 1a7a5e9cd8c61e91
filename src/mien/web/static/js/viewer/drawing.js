// Draw a box on a photo: by dragging, or with the arrow keys.

import { clamp, h } from "../parts/dom.js";
import { placeBox } from "./boxes.js";

const LEAST_DRAG = 10; // screen pixels; anything smaller was a click
const STEP = 0.02; // of the photo's shorter side, for each key press
const FIRST_SIZE = 0.2;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const HELP =
  "Drag around the face. Or: arrows move the box, Shift and arrows resize it, Enter names it.";

/** `done` is given `[x, y, w, h]` in the photo's pixels. `begin` offers a box for the keyboard. */
export function drawing(frame, picture, done) {
  const { width, height } = picture;
  const draft = h("div.box.draft", {
    tabindex: -1,
    role: "application",
    "aria-label": HELP,
    hidden: true,
  });
  const help = h("p.hint", { hidden: true }, HELP);
  let box, origin;

  const sideInSight = () => Math.min(width, height) / (frame.style.getPropertyValue("--zoom") || 1);

  function set(next) {
    box = next;
    draft.hidden = false;
    placeBox(draft, box, picture);
  }

  function end() {
    draft.hidden = help.hidden = true;
    frame.classList.remove("drawing");
  }

  const finish = () => done(box.map(Math.round)).finally(end);

  function pointOf({ clientX, clientY }) {
    const area = frame.getBoundingClientRect();
    const scale = width / area.width;
    return [
      clamp((clientX - area.left) * scale, 0, width),
      clamp((clientY - area.top) * scale, 0, height),
    ];
  }

  function drag(event) {
    const [[x0, y0], [x1, y1]] = [origin, pointOf(event)];
    set([Math.min(x0, x1), Math.min(y0, y1), Math.abs(x1 - x0), Math.abs(y1 - y0)]);
  }

  function nudge([dx, dy], resizes) {
    const step = STEP * sideInSight();
    const [x, y, w, h] = box;
    if (resizes)
      set([x, y, clamp(w + dx * step, step, width - x), clamp(h + dy * step, step, height - y)]);
    else set([clamp(x + dx * step, 0, width - w), clamp(y + dy * step, 0, height - h), w, h]);
  }

  frame.addEventListener("pointerdown", (event) => {
    const isAsked = frame.classList.contains("drawing");
    const pans = event.pointerType !== "mouse" || (frame.closest(".zoomed") && !event.shiftKey);
    if (event.button || !(isAsked || !(pans || event.target.closest("button")))) return;
    origin = pointOf(event);
    frame.setPointerCapture(event.pointerId);
    event.preventDefault();
  });
  frame.addEventListener("pointermove", (event) => origin && drag(event));
  frame.addEventListener("pointerup", (event) => {
    if (!origin) return;
    drag(event);
    origin = null;
    if (Math.min(draft.offsetWidth, draft.offsetHeight) < LEAST_DRAG) end();
    else finish();
  });
  frame.addEventListener("pointercancel", () => {
    origin = null;
    end();
  });
  draft.addEventListener("keydown", (event) => {
    if (event.key in ARROWS) nudge(ARROWS[event.key], event.shiftKey);
    else if (event.key === "Enter") finish();
    else if (event.key === "Escape") end();
    else return;
    event.preventDefault();
  });
  frame.append(draft);
  frame.after(help);

  return {
    begin() {
      const area = frame.parentNode.getBoundingClientRect();
      const [x, y] = pointOf({
        clientX: area.x + area.width / 2,
        clientY: area.y + area.height / 2,
      });
      const side = FIRST_SIZE * sideInSight();
      set([x - side / 2, y - side / 2, side, side]);
      frame.classList.add("drawing");
      help.hidden = false;
      draft.focus({ preventScroll: true });
    },
  };
}
