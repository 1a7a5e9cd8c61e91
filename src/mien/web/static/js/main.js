// The frame around the views, and which view an address means.

import { takeDoubleClicksAsOne } from "./parts/clicks.js";
import { fill, h } from "./parts/dom.js";
import { showHelp } from "./parts/help.js";
import { icon } from "./parts/icons.js";
import { bindKeys } from "./parts/keys.js";
import { hint, messages, raiseMessages, runExtra, toast } from "./parts/messages.js";
import { button, notice } from "./parts/widgets.js";
import { Refusal } from "./server/api.js";
import { redo, undo } from "./server/changes.js";
import { failure, loadAgain, on, poll, status } from "./server/state.js";
import { awayStrip, jobStrip, troubleStrip, waitingStrip } from "./strips.js";
import { findByPhoto, findView } from "./views/find.js";
import { historyView } from "./views/history.js";
import { libraryView, welcomeView } from "./views/library.js";
import { peopleView } from "./views/people.js";
import { personView } from "./views/person.js";
import { photosView } from "./views/photos.js";
import { questionsView } from "./views/questions.js";

const VIEWS = {
  people: peopleView,
  person: personView,
  questions: questionsView,
  find: findView,
  photos: photosView,
  history: historyView,
  library: libraryView,
};
const PLACES = [
  ["People", "#/people", "people"],
  ["Questions", "#/questions", "question"],
  ["Find", "#/find", "search"],
  ["Photos", "#/photos", "photo"],
  ["History", "#/history", "history"],
  ["Library", "#/library", "folder"],
];

const root = document.querySelector("main");
const links = PLACES.map(([label, href, picture]) => h("a", { href }, icon(picture), label));
const undoButton = button({ label: "Undo", icon: "undo", style: "text", run: () => undo() });
let life, shown;
let visits = 0;

/** The view for the address, and the rest of the address. */
function viewMeant() {
  const [, name, part] = location.hash.match(/^#\/(\w+)\/?(.*)/) ?? [];
  if (!Object.hasOwn(VIEWS, name)) {
    history.replaceState(null, "", "#/people");
    return viewMeant();
  }
  const isEmpty = !(status.people || status.undo || status.redo || status.away.length);
  const needsPeople = !status.folders.length || location.hash === "#/people";
  return { name, part, view: isEmpty && needsPeople ? welcomeView : VIEWS[name] };
}

/** A view that sets `root.readdress` is kept, and told, when only the rest of its address changes. */
async function route() {
  const { name, part, view } = viewMeant();
  const readdress = view === shown && root.readdress;
  const visit = ++visits;
  root.ariaBusy = "true";
  if (!readdress) {
    document.activeElement.blur(); // saves a name that is being typed
    life?.abort();
    [life, shown, root.readdress] = [new AbortController(), view, null];
    const place = name === "person" ? "people" : name;
    for (const link of links) link.ariaCurrent = link.hash === `#/${place}` ? "page" : null;
    root.dataset.view = name;
    scrollTo(0, 0);
  }
  try {
    await (readdress ? readdress() : view(root, part, life.signal));
  } finally {
    if (visit === visits) root.ariaBusy = "false";
  }
}

function followStatus() {
  undoButton.disabled = !status.undo;
  undoButton.title = status.undo ? `Undo: ${status.undo}` : "Nothing to undo";
  if (viewMeant().view !== shown) route();
}

function acceptPhotos() {
  const showTarget = (isShown) => document.body.classList.toggle("dropping", isShown);
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    showTarget(true);
  });
  addEventListener("dragleave", ({ relatedTarget }) => relatedTarget || showTarget(false));
  for (const name of ["drop", "paste"]) {
    addEventListener(name, (event) => {
      const [file] = (event.dataTransfer ?? event.clipboardData).files;
      showTarget(false);
      if (!file) return;
      event.preventDefault();
      findByPhoto(file);
    });
  }
}

// Whatever the server refuses to show, in whichever view, is told here.
addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Refusal)) return;
  event.preventDefault();
  if (!event.reason.status) loadAgain();
  if (event.reason.status || !failure) toast(event.reason.message, null, { isError: true });
});

addEventListener("straytext", () =>
  hint("What you type is going nowhere. Click a box, or press Esc to use the keys."),
);

function start() {
  const bar = h(
    "div.top",
    {},
    h("a.brand", { href: "#/people" }, h("img", { src: "icon.svg", alt: "" }), "mien"),
    h("nav.places", { "aria-label": "Main" }, links),
    undoButton,
    button({ label: "Keys", icon: "keyboard", style: "bare", run: showHelp }),
  );
  root.before(h("header.masthead", {}, bar, jobStrip()), awayStrip());
  messages.prepend(troubleStrip(), waitingStrip());
  raiseMessages();
  takeDoubleClicksAsOne();
  acceptPhotos();
  bindKeys(Object.fromEntries(links.map((link, at) => [at + 1, () => link.click()])));
  const back = ({ shiftKey }) => (shiftKey ? redo() : undo());
  bindKeys({ u: back, "ctrl+z": back, l: runExtra, "?": showHelp }, null, { everywhere: true });
  history.scrollRestoration = "manual";
  addEventListener("hashchange", route);
  on("status", undefined, followStatus);
  followStatus();
}

const starting = new AbortController();
on("status", starting.signal, () => {
  if (!status) return fill(root, notice("warning", "The library cannot be shown", failure.message));
  starting.abort();
  start();
});
poll();
