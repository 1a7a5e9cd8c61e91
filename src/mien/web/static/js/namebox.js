// A box for a name, which offers the people whose names fit.

import { get } from "./api.js";
import { fill, h, latest } from "./dom.js";
import { portrait } from "./portraits.js";
import { textBox } from "./widgets.js";
import { counted, labelOf } from "./words.js";

const OFFERS = 6;
const LONGEST_NAME = 200;
let boxes = 0;

/**
 * `choose` is called with `{name}` for typed text, or with a person from the list.
 * With `known`, only people from the list count. With `eager`, the list shows before any typing.
 */
export function nameBox({
  label,
  value = "",
  placeholder = label,
  except,
  verb,
  known,
  eager,
  choose,
  skip,
}) {
  const id = `offers-${++boxes}`;
  const input = textBox({
    value,
    placeholder,
    maxlength: LONGEST_NAME,
    role: "combobox",
    enterkeyhint: "done",
    "aria-label": label,
    "aria-controls": id,
    "aria-autocomplete": "list",
    "aria-expanded": "false",
  });
  // Pressing on the list must not take the focus from the box.
  const list = h("ul.offers", {
    id,
    role: "listbox",
    onmousedown: (event) => event.preventDefault(),
  });
  const typed = () => input.value.trim();
  let offers = [];
  let marked = -1;
  let lookup = null;

  const lookUp = latest(async (wanted) => {
    if (!wanted) return [];
    const named = typed() ? null : true;
    const { items } = await get("people", { search: typed(), named, limit: OFFERS + 1 });
    return items.filter((person) => person.id !== except).slice(0, OFFERS);
  }, show);

  function show(people) {
    offers = people;
    fill(list, people.map(option));
    input.setAttribute("aria-expanded", people.length > 0);
    list.classList.remove("leftward");
    list.classList.toggle(
      "leftward",
      list.getBoundingClientRect().right > document.body.clientWidth,
    );
    mark(known && typed() && people.length ? 0 : -1);
  }

  function option(person, place) {
    const size = counted(person.faces, "face");
    return h(
      "li",
      { id: `${id}-${place}`, role: "option", onclick: () => commit(person) },
      portrait(person.cover),
      h(
        "div",
        {},
        h("bdi", {}, labelOf(person)),
        h("small", {}, verb ? `${verb} · ${size}` : size),
      ),
    );
  }

  function mark(place) {
    marked = place;
    [...list.children].forEach((item, at) => item.setAttribute("aria-selected", at === place));
    input.setAttribute("aria-activedescendant", list.children[place]?.id ?? "");
  }

  async function commit(choice) {
    lookUp(false);
    input.value = input.defaultValue = known ? "" : (choice.name ?? value);
    try {
      await choose(choice);
    } catch (error) {
      input.defaultValue = value; // the text stays, to be tried again
      throw error;
    }
  }

  async function enter() {
    if (known) await lookup;
    if (offers[marked]) commit(offers[marked]);
    else if (!typed() || typed() === value) skip?.();
    else if (!known) commit({ name: typed() });
  }

  function leave() {
    lookUp(false);
    input.value = input.defaultValue;
  }

  input.addEventListener("input", () => {
    mark(-1);
    lookup = lookUp(typed() || eager);
  });
  input.addEventListener("focus", () => (eager ? lookUp(true) : input.select()));
  input.addEventListener("blur", () => document.hasFocus() && leave());
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const isEdited = !known && typed() && typed() !== value;
    if (event.isComposing) return;
    if (step) mark(((marked + 1 + step + offers.length + 1) % (offers.length + 1)) - 1);
    else if (event.key === "Enter" || (event.key === "Tab" && skip && isEdited)) enter();
    else if (event.key === "Escape" && !input.closest("dialog")) {
      input.blur();
      input.closest(".cell")?.querySelector(".tile").focus();
    } else return;
    event.preventDefault();
  });
  return h("div.namebox", {}, input, list);
}
