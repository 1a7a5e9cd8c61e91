// One short message at a time.

import { fill, h } from "./dom.js";
import { button } from "./widgets.js";

const SHOWN_MS = 8000;
const host = h("div.toasts", { role: "status" });
let timer;

export function toast(message, command, { isError = false } = {}) {
  raiseToasts();
  fill(
    host,
    h(
      isError ? "div.toast.error" : "div.toast",
      {},
      h("p", {}, message),
      command && button(command),
    ),
  );
  clearTimeout(timer);
  timer = setTimeout(dismissToast, isError ? 2 * SHOWN_MS : SHOWN_MS);
}

export const dismissToast = () => fill(host);

/** Nothing outside the topmost dialog can be seen or clicked. */
export function raiseToasts() {
  const top = [...document.querySelectorAll("dialog[open]")].pop() ?? document.body;
  if (host.parentNode !== top) top.append(host);
}
