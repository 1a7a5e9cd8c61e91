// Folders to scan, and the export of names. An empty library begins here.

import { fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { outcomeOf } from "../jobs.js";
import { command, on, stage, status } from "../state.js";
import { button, heading, notice, textBox } from "../widgets.js";

let lastTried = null; // so that a slip of the finger can be mended

function folderForm(value, label) {
  const input = textBox({
    value,
    placeholder: status.usual_folder,
    "aria-label": "Folder",
    required: true,
  });
  function submit(event) {
    event.preventDefault();
    lastTried = input.value;
    command("scan", { folder: input.value });
  }
  return h(
    "form.row",
    { onsubmit: submit },
    h("label.search.wide", {}, icon("folder"), input),
    h("button.button.primary", {}, label),
  );
}

/** An element that is built anew whenever what `watch` returns changes. */
function live(signal, watch, build) {
  const element = h("div.live");
  let seen = null;
  function update() {
    const now = JSON.stringify([watch()]);
    if (now !== seen) fill(element, build());
    seen = now;
  }
  on("status", signal, update);
  update();
  return element;
}

function report(kind, signal) {
  const ended = () => (status.job?.kind === kind && !status.job.stage ? status.job : null);
  return live(signal, ended, () => {
    if (!ended()) return [];
    const { skips, skipped, notice: warning } = ended().result ?? {};
    const line = ({ path, reason }) => h("li", {}, h("bdi", {}, path), `: ${reason}`);
    return [
      h(
        ended().error ? "p.report.error" : "p.report",
        {},
        outcomeOf(ended()),
        warning && ` ${warning}`,
      ),
      skips > 0 &&
        h(
          "details",
          {},
          h("summary", {}, "Which files were skipped, and why"),
          h("ul", {}, skipped.map(line)),
        ),
    ];
  });
}

export function welcomeView(root, _, signal) {
  const begin = () =>
    notice(
      "people",
      "Find the people in your photos",
      "Type the folder that holds your photos and videos. mien groups the faces, and you name each person once.",
      folderForm(lastTried ?? status.folders[0] ?? status.usual_folder, "Scan this folder"),
      h("p.small", {}, "Nothing leaves this computer, and your photos are never changed."),
    );
  const wait = () =>
    notice(
      "search",
      "Looking for faces…",
      "People appear here when the scan is done. A large archive takes a while.",
    );
  fill(
    root,
    h(
      "div.welcome",
      {},
      live(
        signal,
        () => !stage(),
        () => (stage() ? wait() : begin()),
      ),
      report("scan", signal),
    ),
  );
}

export function libraryView(root, _, signal) {
  const folders = () =>
    h(
      "ul.folders",
      {},
      status.folders.map((path) => h("li", {}, icon("folder"), h("bdi", {}, path))),
    );
  const panel = (title, text, action, ...rest) =>
    h(
      "section.panel",
      {},
      h("header", {}, h("div", {}, h("h2", {}, title), h("p.quiet", {}, text)), button(action)),
      rest,
    );
  fill(
    root,
    heading("Library", h("p.quiet", {}, "Where the photos come from, and where the names go.")),
    panel(
      "Folders",
      "A scan reads only new and changed files, and keeps everything that you have said.",
      { label: "Scan again", icon: "again", run: () => command("scan") },
      live(signal, () => status.folders, folders),
      folderForm("", "Add and scan"),
      report("scan", signal),
    ),
    panel(
      "Take the names elsewhere",
      "Writes a small XMP file beside each photo with a named face, for programs such as digiKam and immich. The photos are not changed.",
      { label: "Export to XMP", icon: "export", run: () => command("export") },
      report("export", signal),
    ),
  );
}
