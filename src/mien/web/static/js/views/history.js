// What was changed, the latest first, with undo and redo.

import { fill, h, latest } from "../parts/dom.js";
import { button, heading, notice } from "../parts/widgets.js";
import { get } from "../server/api.js";
import { redo, undo } from "../server/changes.js";
import { on } from "../server/state.js";

const WHEN = { dateStyle: "medium", timeStyle: "short" };

export function historyView(root, _, signal) {
  const panel = h("div");
  const load = latest(
    () => get("history"),
    ({ done, undone }) => {
      const rows = [
        ...undone
          .map((step, at) => row(step, "undone", !at && { label: "Redo", icon: "redo", run: redo }))
          .reverse(),
        ...done.map((step, at) =>
          row(step, "done", !at && { label: "Undo", icon: "undo", run: undo }),
        ),
      ];
      const nothing = notice(
        "history",
        "Nothing is changed yet",
        "Names and corrections are listed here.",
      );
      fill(panel, rows.length ? h("ul.panel.steps", {}, rows) : nothing);
    },
  );
  on("changed", signal, load);
  const note = h("p.quiet", {}, "Changes are taken back one at a time, the latest first.");
  fill(root, heading("History", note), panel);
  return load();
}

function row({ step, outcome, time }, state, command) {
  const when = time && new Date(1000 * time).toLocaleString(undefined, WHEN);
  return h(
    `li.${state}`,
    {},
    h(
      "div",
      {},
      h("p", {}, outcome),
      h("small", {}, [state === "undone" && "Undone", when].filter(Boolean).join(" · ")),
    ),
    command && button({ ...command, run: () => command.run(step) }),
  );
}
