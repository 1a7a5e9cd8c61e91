// The library's state, its folders, and ways to take its names elsewhere. An empty one begins here.

import { askIfSure } from "../parts/dialogs.js";
import { fill, h, latest } from "../parts/dom.js";
import { icon } from "../parts/icons.js";
import { endTyping } from "../parts/keys.js";
import { button, download, heading, live, notice, textBox } from "../parts/widgets.js";
import { counted } from "../parts/words.js";
import { address, get } from "../server/api.js";
import { act, command } from "../server/changes.js";
import { on, stage, status } from "../server/state.js";
import { isBadNews, outcomeOf } from "../strips.js";

const WHEN = { dateStyle: "medium", timeStyle: "short" };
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
    endTyping();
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

/** A folded list of `[path, remark]`, of which there are `total`. */
function fileList(title, files, total = files.length) {
  const line = ([path, remark]) => h("li", {}, h("bdi", {}, path), remark && `: ${remark}`);
  const rest = total - files.length;
  return (
    total > 0 &&
    h(
      "details",
      {},
      h("summary", {}, title),
      h("ul", {}, files.map(line), rest > 0 && h("li", {}, `and ${counted(rest, "more", "more")}`)),
    )
  );
}

const paths = (files = []) => files.map((path) => [path]);

const skipList = (title, { skipped = [], skips = 0 }) =>
  fileList(
    title,
    skipped.map(({ path, reason }) => [path, reason]),
    skips,
  );

function report(kind, signal) {
  const ended = () => (status.job?.kind === kind && !status.job.stage ? status.job : null);
  return live("status", signal, ended, () => {
    if (!ended()) return [];
    const result = ended().result ?? {};
    const change = ({ path, was, now }) => [path, `${was} is now ${now ?? "unnamed"}`];
    return [
      h(
        isBadNews(ended()) ? "p.report.error" : "p.report",
        {},
        outcomeOf(ended()),
        result.notice && ` ${result.notice}`,
      ),
      skipList("Which files were skipped, and why", result),
      fileList(
        "Kinds of file that mien cannot read",
        Object.entries(result.other_types ?? {}).map(([type, count]) => [
          type,
          counted(count, "file"),
        ]),
      ),
      fileList("Left out, since you removed them before", paths(result.left_out)),
      fileList("Whose name changed", result.renamed?.map(change) ?? []),
      fileList("Files that still hold the name", paths(result.sidecars)),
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
      "The first people appear here soon. You can name them while the scan goes on.",
    );
  const content = live(
    "status",
    signal,
    () => !stage(),
    () => (stage() ? wait() : begin()),
  );
  fill(root, h("div.welcome", {}, h("h1.unseen", {}, "Welcome"), content, report("scan", signal)));
}

async function removeFolder({ path, files }) {
  const warning = `Its ${counted(files, "file")} will leave the library. The files are not changed.`;
  if (await askIfSure(`Remove ${path}?`, warning, "Remove"))
    await act("drop", { folder: path }, `Remove ${path}`);
}

function folderRow(folder) {
  const { path, present, files } = folder;
  const state = present ? counted(files, "file") : "Not there; its names are kept";
  const remove = button({ label: "Remove", style: "text", run: () => removeFolder(folder) });
  remove.ariaLabel = `Remove ${path}`;
  return h(
    present ? "li" : "li.absent",
    {},
    icon(present ? "folder" : "warning"),
    h("div", {}, h("bdi", {}, path), h("small", {}, state)),
    remove,
  );
}

function facts({ files, faces, people, named, missing, model, last_scan: scanned }) {
  const rows = {
    Files: files,
    Faces: faces,
    People: people,
    Named: named,
    "Files away": missing || null,
    Model: model,
    "Last scan": scanned && new Date(scanned).toLocaleString(undefined, WHEN),
  };
  return Object.entries(rows)
    .filter(([, value]) => value != null)
    .map(([label, value]) =>
      h("div", {}, h("dt", {}, label), h("dd", {}, value.toLocaleString("en"))),
    );
}

const panel = (title, text, action, ...rest) =>
  h(
    "section.panel",
    {},
    h("header", {}, h("div", {}, h("h2", {}, title), h("p.quiet", {}, text)), action),
    rest,
  );

export function libraryView(root, _, signal) {
  const [totals, folders, unreadable] = [h("dl.panel.facts"), h("ul.folders"), h("div.live")];
  const load = latest(
    () => get("library"),
    (found) => {
      fill(totals, facts(found));
      fill(folders, found.folders.map(folderRow));
      fill(
        unreadable,
        skipList(`${counted(found.skips, "file")} cannot be read`, found),
        fileList("What scans leave out", paths(found.dropped)),
      );
    },
  );
  on("changed", signal, load);
  fill(
    root,
    heading("Library", h("p.quiet", {}, "Where the photos come from, and where the names go.")),
    report("forget", signal),
    totals,
    panel(
      "Folders",
      "A scan reads only new and changed files, and keeps everything that you have said.",
      button({ label: "Scan again", icon: "again", run: () => command("scan") }),
      folders,
      folderForm("", "Add and scan"),
      report("scan", signal),
      unreadable,
    ),
    panel(
      "Take the names elsewhere",
      "Writes a small XMP file beside each photo with a named face, for programs such as digiKam and immich. The photos are not changed.",
      button({ label: "Export to XMP", icon: "export", run: () => command("export") }),
      report("export", signal),
    ),
    panel(
      "Backup",
      "One file with every face, name and correction. Keep it private, and delete it if you have someone forgotten.",
      download("Download a backup", address("backup")),
    ),
  );
  return load();
}
