// A double click acts once. Its second half would land on whatever the first put under the pointer.

export const DOUBLE_MS = 500;
const DOUBLE_PIXELS = 8;
// A second click is meant in text, on a picture, and on buttons such as Next.
const REPEATABLE = "input[type=text], [data-repeats]";

export function takeDoubleClicksAsOne() {
  let first = null;
  let isSecond = false;

  function onPress(event) {
    const isNear = first && Math.hypot(event.x - first.x, event.y - first.y) < DOUBLE_PIXELS;
    const isSoon = isNear && event.timeStamp - first.timeStamp < DOUBLE_MS; // taps are not counted
    isSecond = Boolean(first) && (event.detail > 1 || isSoon);
    if (!isSecond) first = event.target.closest(REPEATABLE) ? null : event;
    swallow(event);
  }

  function swallow(event) {
    if (!isSecond || !event.detail) return; // a click by the keyboard has no count
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  addEventListener("mousedown", onPress, { capture: true });
  addEventListener("click", swallow, { capture: true });
  addEventListener("keydown", () => (first = null), { capture: true });
}
