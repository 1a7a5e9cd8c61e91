// The frame around the views, and which view an address means.

import { Refusal } from "./api.js";
import { h } from "./dom.js";
import { showHelp } from "./help.js";
import { icon } from "./icons.js";
import { jobStrip } from "./jobs.js";
import { bindKeys } from "./keys.js";
import { on, poll, status, undo } from "./state.js";
import { raiseToasts, toast } from "./toast.js";
import { findByPhoto, findView } from "./views/find.js";
import { libraryView, welcomeView } from "./views/library.js";
import { peopleView } from "./views/people.js";
import { personView } from "./views/person.js";
import { questionsView } from "./views/questions.js";
import { button } from "./widgets.js";

const VIEWS = {
  people: peopleView,
  person: personView,
  questions: questionsView,
  find: findView,
  library: libraryView,
};
const PLACES = [
  ["People", "#/people", "people"],
  ["Questions", "#/questions", "question"],
  ["Find", "#/find", "search"],
  ["Library", "#/library", "folder"],
];

const root = document.querySelector("main");
const links = PLACES.map(([label, href, picture]) => h("a", { href }, icon(picture), label));
const undoButton = button({ label: "Undo", icon: "undo", style: "text", run: undo });
const isEmpty = () => !status.people && !status.undo;
let life, wasEmpty;

async function route() {
  life?.abort();
  const { signal } = (life = new AbortController());
  if (!Object.hasOwn(VIEWS, location.hash.split("/")[1]))
    history.replaceState(null, "", "#/people");
  const [, name, part = ""] = location.hash.split("/");
  const place = name === "person" ? "people" : name;
  for (const link of links) link.ariaCurrent = link.hash === `#/${place}` ? "page" : null;
  wasEmpty = isEmpty();
  const needsNoPeople = status.folders.length && (name === "library" || part === "single");
  root.ariaBusy = "true";
  root.dataset.view = name;
  scrollTo(0, 0);
  await (wasEmpty && !needsNoPeople ? welcomeView : VIEWS[name])(root, part, signal);
  if (!signal.aborted) root.ariaBusy = "false";
}

function followStatus() {
  undoButton.disabled = !status.undo;
  undoButton.title = status.undo ? `Undo: ${status.undo}` : "Nothing to undo";
  if (isEmpty() !== wasEmpty) route();
}

function acceptPhotos() {
  const showTarget = (shown) => document.body.classList.toggle("dropping", shown);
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

// Whatever the server refuses, from whichever view, is told here.
addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Refusal)) return;
  event.preventDefault();
  toast(event.reason.message, null, { isError: true });
});

async function start() {
  await poll();
  const bar = h(
    "div.top",
    {},
    h("a.brand", { href: "#/people" }, h("img", { src: "icon.svg", alt: "" }), "mien"),
    h("nav.places", { "aria-label": "Main" }, links),
    undoButton,
    button({ label: "Keys", icon: "keyboard", style: "bare", run: showHelp }),
  );
  root.before(h("header.masthead", {}, bar, jobStrip()));
  raiseToasts();
  acceptPhotos();
  bindKeys(Object.fromEntries(links.map((link, at) => [at + 1, () => link.click()])));
  bindKeys({ u: undo, "ctrl+z": (event) => !event.shiftKey && undo(), "?": showHelp }, null, {
    everywhere: true,
  });
  history.scrollRestoration = "manual";
  addEventListener("hashchange", route);
  on("status", undefined, followStatus);
  followStatus();
}

start();
