// Photos and videos by who is in them, when they were taken and where they are.

import { pictureGrid } from "../grid/pictures.js";
import { ask } from "../parts/dialogs.js";
import { fill, h, latest } from "../parts/dom.js";
import { icon } from "../parts/icons.js";
import { bindKeys } from "../parts/keys.js";
import { dismissToast, toast } from "../parts/messages.js";
import { nameBox } from "../parts/namebox.js";
import { button, download, heading, notice, textBox } from "../parts/widgets.js";
import { counted, labelOf } from "../parts/words.js";
import { address, get, getIfThere, upload } from "../server/api.js";
import { portrait } from "../server/portraits.js";
import { on, status } from "../server/state.js";
import { currentSearch, forgetFolder, isBlank, seek } from "./search.js";

const SUGGESTED = 12;

export async function findByPhoto(file) {
  toast("Looking for the faces in that photo…");
  const faces = await upload("people-in", file);
  if (!faces.some(({ people }) => people.length)) {
    const which = faces.length > 1 ? `any of those ${faces.length} faces` : "that face";
    return toast(`No one in the library looks like ${which}.`);
  }
  dismissToast();
  const face = faces.length > 1 ? await chooseFace(faces) : faces[0];
  if (face) seek({ of: [...currentSearch().of, face.people.map(({ id }) => id).join()] });
}

function chooseFace(faces) {
  const choice = (answer, face) =>
    h(
      "button",
      { type: "button", disabled: !face.people.length, onclick: () => answer(face) },
      h("span.tile", {}, h("img", { alt: "", src: `data:image/jpeg;base64,${face.portrait}` })),
      h("bdi", {}, face.people.length ? labelOf(face.people[0]) : "Not in the library"),
    );
  return ask("Which face?", (answer) =>
    h(
      "div.offered",
      {},
      faces.map((face) => choice(answer, face)),
    ),
  );
}

export async function findView(root, _, signal) {
  const [count, remarks, suggestions] = [h("p.quiet"), h("div.remarks"), h("div.chips.suggested")];
  const zip = download("Download as zip", "");
  const query = () => (isBlank(currentSearch()) ? null : currentSearch());
  const grid = pictureGrid({ query, empty, signal, counted: remark });

  function empty() {
    if (!isBlank(currentSearch()))
      return notice("search", "Nothing found", "No photo or video fits this search.");
    suggest(suggestions);
    const advice = "Choose one or more people, or drop a photo of someone anywhere on this page.";
    return notice("photo", "Whom are you looking for?", advice, suggestions);
  }

  function remark({ near_misses: near, undated }) {
    const { maybe, since, until } = currentSearch();
    const show = (label, value) => button({ label, run: () => seek({ maybe: value }) });
    fill(
      remarks,
      maybe
        ? h(
            "p",
            {},
            "These are near misses. Open one to say who it is.",
            show("Back to the results", null),
          )
        : near > 0 &&
            h("p", {}, `${counted(near, "more picture")} may fit.`, show("See near misses", 1)),
      (since || until) &&
        undated > 0 &&
        h("p", {}, `${counted(undated, "picture")} may be missed, for want of a real date.`),
    );
  }

  grid.addEventListener("refreshed", () => {
    const search = currentSearch();
    const found = `${counted(grid.list.total, search.maybe ? "near miss" : "result", search.maybe ? "near misses" : "results")}, the newest first`;
    fill(count, isBlank(search) ? "Photos and videos that show people together." : found);
    zip.hidden = !grid.list.total || Boolean(search.maybe);
    zip.href = address("pictures/zip", search);
  });

  const people = {
    of: peopleField("of", "Add a person"),
    any: peopleField("any", "At least one of"),
    without: peopleField("without", "Without"),
  };
  const texts = {
    since: textField("since", "From", "2015 or 2015-06-30"),
    until: textField("until", "To", "2019-12"),
    folder: textField("folder", "In the folder", status.folders[0], update),
  };
  const only = h("input", { type: "checkbox", onchange: () => seek({ only: only.checked && 1 }) });
  const labelled = (label, field) =>
    h("div.field", {}, h("small", { "aria-hidden": "true" }, label), field);
  const filters = h(
    "div.filters",
    { hidden: true },
    labelled("At least one of", people.any),
    labelled("Without", people.without),
    labelled("From", texts.since),
    labelled("To", texts.until),
    labelled("In the folder", texts.folder),
    h("label.check", {}, only, "No one else is in it"),
  );
  const toggle = button({
    label: "Filters",
    icon: "filter",
    run: () => showFilters(filters.hidden),
  });

  function showFilters(shown) {
    filters.hidden = !shown;
    toggle.ariaExpanded = shown;
  }

  // The view stays as the address changes, so that typing can go on.
  async function update() {
    const search = currentSearch();
    const { any, without, since, until, folder } = search;
    const isFiltered = any.length || without.length || since || until || folder || search.only;
    showFilters(Boolean(isFiltered) || !filters.hidden);
    only.checked = Boolean(search.only);
    for (const [name, field] of Object.entries(texts)) field.show(search[name] ?? "");
    await Promise.all([grid.start(), ...Object.values(people).map((field) => field.show())]);
    await grid.tallying;
  }

  const picker = h("input", { type: "file", hidden: true });
  picker.onchange = () => findByPhoto(picker.files[0]).finally(() => (picker.value = ""));
  const byPhoto = { label: "Search by photo", icon: "photo", key: "P", run: () => picker.click() };
  bindKeys({ "/": () => people.of.querySelector("input").focus(), p: byPhoto.run }, signal);
  on("changed", signal, () => Object.values(people).forEach((field) => field.show()));
  signal.addEventListener("abort", forgetFolder);
  zip.hidden = true;
  fill(
    root,
    heading("Find", count, zip),
    h("div.controls", {}, people.of, toggle, button(byPhoto), picker),
    filters,
    remarks,
    grid.element,
  );
  root.readdress = update;
  await update();
}

/** The people chosen for one part of the search, and a box that adds to them. */
function peopleField(part, label) {
  const chips = h("div.chips");
  const groups = () => currentSearch()[part];
  const choose = ({ id }) => seek({ [part]: [...groups(), String(id)] });
  const remove = (group) => seek({ [part]: groups().filter((other) => other !== group) });
  const chipFor = async (group) => {
    const id = parseInt(group);
    return chip((await getIfThere(`people/${id}`)) ?? { id }, () => remove(group), true);
  };
  const show = latest(
    () => Promise.all(groups().map(chipFor)),
    (found) => fill(chips, found),
  );
  const placeholder = "Add a person";
  const box = nameBox({ label, placeholder, known: true, choose });
  return Object.assign(h("div.search.wide", {}, part === "of" && icon("search"), chips, box), {
    show,
  });
}

function textField(part, label, placeholder, changed) {
  const input = textBox({ placeholder, "aria-label": label });
  input.onchange = () => {
    seek({ [part]: input.value.trim() || null });
    changed?.();
  };
  const show = (text) => input === document.activeElement || (input.value = text);
  return Object.assign(h("div.search", {}, input), { show });
}

async function suggest(chips) {
  const named = await get("people", { named: true, limit: SUGGESTED });
  const { items } = named.total ? named : await get("people", { limit: SUGGESTED });
  fill(
    chips,
    items.map((person) => chip(person, () => seek({ of: [String(person.id)] }))),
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
