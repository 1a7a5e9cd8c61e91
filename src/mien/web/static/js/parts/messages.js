// Where the page speaks: one short message at a time, under whatever must stay in sight.

import { fill, h } from "./dom.js";
import { topDialog } from "./keys.js";
import { button } from "./widgets.js";

const SHOWN_MS = 8000;
const toasts = h("div.toasts", { role: "status" });
export const messages = h("div.messages", {}, toasts);
let timer, offered, extra;

export function toast(message, command, { isError = false } = {}) {
  [offered, extra] = [command, null];
  fill(
    toasts,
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

/** Add a command to the message about `step`, if that is still in sight. */
export function offerToo(step, command) {
  if (step !== offeredStep()) return;
  extra = command;
  toasts.firstChild.append(button(command));
}

export const runExtra = () => extra?.run() ?? false;

/** A message that gives way to any other. */
export const hint = (message) => toasts.firstChild ?? toast(message);

export function dismissToast() {
  offered = extra = null;
  fill(toasts);
}

/** The step that the message in sight offers to undo. */
export const offeredStep = () => offered?.step;

/** Nothing outside the topmost dialog can be seen or clicked, so messages move into it. */
export function raiseMessages() {
  const top = topDialog() ?? document.querySelector(".masthead");
  if (messages.parentNode !== top) top.append(messages);
}
