// Modal dialogs.

import { h } from "./dom.js";
import { endTyping } from "./keys.js";
import { raiseMessages } from "./messages.js";
import { nameBox } from "./namebox.js";
import { button } from "./widgets.js";

/** Show a dialog, and remove it when it closes. The signal then aborts. */
export function showModal(dialog) {
  const life = new AbortController();
  dialog.addEventListener("close", () => {
    life.abort();
    dialog.remove();
    raiseMessages();
  });
  addEventListener("popstate", () => dialog.close(), { signal: life.signal });
  document.body.append(dialog);
  dialog.showModal();
  raiseMessages();
  return life.signal;
}

/** `content(answer)` builds the inside. Gives the answer, or null if the dialog is just closed. */
export function ask(title, content) {
  return new Promise((resolve) => {
    const answer = (value) => {
      resolve(value);
      endTyping();
      dialog.close();
    };
    const dialog = h(
      "dialog.sheet",
      {
        "aria-label": title,
        onclose: () => resolve(null),
        onmousedown: ({ target }) => target === dialog && answer(null),
      },
      h(
        "div",
        {},
        h("h2", {}, title),
        content(answer),
        button({ label: "Close", icon: "close", style: "bare", run: () => answer(null) }),
      ),
    );
    showModal(dialog);
  });
}

/** Gives a person, `{name}` for a new name, or null. */
export const askWho = (title, options = {}) =>
  ask(title, (choose) =>
    nameBox({ label: "Name", placeholder: "Type a name", eager: true, choose, ...options }),
  );

/** Gives true for `action`. Cancel has the focus, so that a stray Enter does no harm. */
export const askIfSure = (title, text, action) =>
  ask(title, (answer) => [
    h("p.quiet", {}, text),
    h(
      "div.row",
      {},
      button({ label: "Cancel", run: () => answer(false) }),
      button({ label: action, style: "danger", run: () => answer(true) }),
    ),
  ]);
