// Modal dialogs.

import { h } from "./dom.js";
import { nameBox } from "./namebox.js";
import { raiseToasts } from "./toast.js";
import { button } from "./widgets.js";

/** Show a dialog, and remove it when it closes. The signal then aborts. */
export function showModal(dialog) {
  const life = new AbortController();
  dialog.addEventListener("close", () => {
    life.abort();
    dialog.remove();
    raiseToasts();
  });
  addEventListener("hashchange", () => dialog.close(), { signal: life.signal });
  document.body.append(dialog);
  dialog.showModal();
  return life.signal;
}

/** `content(answer)` builds the inside. Gives the answer, or null if the dialog is just closed. */
export function ask(title, content) {
  return new Promise((resolve) => {
    const answer = (value) => {
      resolve(value);
      dialog.close();
    };
    const dialog = h(
      "dialog.sheet",
      {
        "aria-label": title,
        onclose: () => resolve(null),
        onmousedown: ({ target }) => target === dialog && dialog.close(),
      },
      h(
        "div",
        {},
        h("h2", {}, title),
        content(answer),
        button({ label: "Close", icon: "close", style: "bare", run: () => dialog.close() }),
      ),
    );
    showModal(dialog);
  });
}

/** Gives a person, `{name}` for a typed name, or null. */
export const askWho = (title, options = {}) =>
  ask(title, (choose) =>
    nameBox({ label: "Name", placeholder: "Type a name", eager: true, choose, ...options }),
  );
