// Photos and videos that show all the chosen people.

import { address, get, getIfThere, upload } from "../api.js";
import { Cursor } from "../cursor.js";
import { fill, h } from "../dom.js";
import { timeBadge } from "../faces.js";
import { Grid } from "../grid.js";
import { icon } from "../icons.js";
import { bindKeys } from "../keys.js";
import { nameBox } from "../namebox.js";
import { portrait, sharpening } from "../portraits.js";
import { dismissToast, toast } from "../toast.js";
import { openViewer } from "../viewer/viewer.js";
import { button, heading, notice } from "../widgets.js";
import { counted, dayOf, fileName, labelOf } from "../words.js";

const THUMBNAIL_SIDE = 640;
const SUGGESTED = 12;
let wasTyping = false;

// The address holds a group of ids for each person sought, as in "#/find/3+7,12".
const groupsIn = (part) => part.match(/\d+(,\d+)*/g) ?? [];
const sought = () => (location.hash.startsWith("#/find/") ? groupsIn(location.hash) : []);
const seek = (groups) =>
  (location.hash = ["#/find", [...new Set(groups)].join("+")].filter(Boolean).join("/"));

export async function findByPhoto(file) {
  toast("Looking for that face…");
  const people = await upload("people-like", file);
  if (!people.length) return toast("No one in the library looks like that face.");
  dismissToast();
  seek([...sought(), people.join()]);
}

export async function findView(root, part, signal) {
  const groups = groupsIn(part);
  const [count, chips, suggestions] = [h("p.quiet"), h("div.chips"), h("div.chips.suggested")];
  const grid = new Grid({
    kind: "photos",
    label: "Photos",
    signal,
    render: tile,
    load: (window) => get("pictures", { of: groups, ...window }),
    empty: () =>
      groups.length
        ? notice("search", "Nothing found", "No photo or video shows all of these people.")
        : notice(
            "photo",
            "Whom are you looking for?",
            "Choose one or more people, or drop a photo of someone anywhere on this page.",
            suggestions,
          ),
  });
  new Cursor(grid);
  grid.body.addEventListener("click", ({ target }) => {
    if (target.closest(".tile"))
      openViewer(grid.list, target.closest(".cell").index, (hit) => hit.face);
  });
  grid.addEventListener("refreshed", () =>
    fill(
      count,
      groups.length
        ? `${counted(grid.list.total, "result")}, the newest first`
        : "Photos and videos that show people together.",
    ),
  );

  const box = nameBox({
    label: "Add a person",
    known: true,
    choose(person) {
      wasTyping = true;
      seek([...groups, String(person.id)]);
    },
  });
  const picker = h("input", { type: "file", hidden: true });
  picker.onchange = () => findByPhoto(picker.files[0]).finally(() => (picker.value = ""));
  const byPhoto = { label: "Search by photo", icon: "photo", key: "P", run: () => picker.click() };
  const type = () => box.firstChild.focus();
  bindKeys({ "/": type, p: byPhoto.run }, signal);
  fill(
    root,
    heading("Find", count),
    h(
      "div.controls",
      {},
      h("div.search.wide", {}, icon("search"), chips, box),
      button(byPhoto),
      picker,
    ),
    grid.element,
  );
  if (wasTyping) type();
  wasTyping = false;
  await Promise.all([
    grid.start(),
    groups.length ? showChosen(chips, groups) : suggest(suggestions),
  ]);
}

async function showChosen(chips, groups) {
  const people = await Promise.all(groups.map((group) => getIfThere(`people/${parseInt(group)}`)));
  const remove = (group) => seek(groups.filter((other) => other !== group));
  fill(
    chips,
    groups.map((group, at) =>
      chip(people[at] ?? { id: parseInt(group) }, () => remove(group), true),
    ),
  );
}

async function suggest(chips) {
  const named = await get("people", { named: true, limit: SUGGESTED });
  const { items } = named.total ? named : await get("people", { limit: SUGGESTED });
  fill(
    chips,
    items.map((person) => chip(person, () => seek([String(person.id)]))),
  );
}

function chip(person, onclick, removes) {
  return h(
    "button.chip",
    { type: "button", onclick, "aria-label": removes && `Remove ${labelOf(person)}` },
    person.cover && portrait(person.cover),
    h("bdi", {}, labelOf(person)),
    removes && icon("close"),
  );
}

function tile({ path, day, size, face }) {
  const ms = Math.floor((face.moment ?? 0) * 1000);
  const images = sharpening(
    face.id,
    address(`pictures/${face.picture}/preview`, { side: THUMBNAIL_SIDE, ms }),
  );
  const [x, y, width, height] = face.box;
  images[1].style.objectPosition = `${(100 * (x + width / 2)) / size[0]}% ${(100 * (y + height / 2)) / size[1]}%`;
  return [
    h(
      "button.tile",
      { type: "button", "aria-label": fileName(path), title: path },
      images,
      timeBadge(face),
    ),
    h("small", {}, dayOf(day)),
  ];
}
