// A box for a name, which offers the people whose names fit.

import { get } from "../server/api.js";
import { portrait } from "../server/portraits.js";
import { fill, h, latest } from "./dom.js";
import { icon } from "./icons.js";
import { textBox } from "./widgets.js";
import { counted, labelOf } from "./words.js";

const OFFERS = 6;
const LONGEST_NAME = 200;
let boxes = 0;

/** The people whose names fit `text`, the best first. With no text, those who have a name. */
export async function peopleFitting(text, except, signal) {
  const { items } = await get("people", { search: text, named: true, limit: OFFERS + 1 }, signal);
  return items.filter((person) => person.id !== except).slice(0, OFFERS);
}

const isSameName = (name, text) => name?.toLowerCase() === text.toLowerCase();
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** The person whose name `text` may be the first letters of, unless it is someone's whole name. */
export function completionOf(text, people) {
  const begins = ({ name }) => plain(name ?? "").startsWith(plain(text));
  return people.some(({ name }) => isSameName(name, text)) ? undefined : people.find(begins);
}

/**
 * `choose` is called with `{name}` for typed text, or with a person from the list.
 * With `known`, only people from the list count. With `eager`, the list shows before any typing.
 * `leave(text, byTab)` is given edited text that was left without Enter. `next` moves on.
 */
export function nameBox({
  label,
  placeholder = label,
  except = () => null,
  verb,
  known,
  eager,
  choose,
  leave,
  next,
  isUnsaved = () => false,
}) {
  const id = `offers-${++boxes}`;
  const input = textBox({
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
    "aria-label": "People",
    onmousedown: (event) => event.preventDefault(),
  });
  const note = h("p.unknown", { role: "status" });
  const typed = () => input.value.trim();
  const isEdited = () => typed() !== input.defaultValue;
  let offers = [];
  let marked = -1;

  const lookUp = latest((wanted) => (wanted ? fitting(typed()) : []), show);

  // Only where no new name can be meant is a number taken for an unnamed person's id.
  async function fitting(text) {
    if (!known || !text) return peopleFitting(text, except());
    const { items } = await get("people", { search: text, limit: OFFERS + 1 });
    return items.filter((person) => person.id !== except()).slice(0, OFFERS);
  }

  function show(people) {
    const isTaken = leave && people.some(({ name }) => isSameName(name, typed()));
    offers = isTaken ? [...people, { name: typed(), another: true }] : people;
    fill(list, offers.map(option));
    fill(note, known && typed() && !people.length && `No one is named “${typed()}”.`);
    input.setAttribute("aria-expanded", people.length > 0);
    list.classList.remove("leftward");
    list.classList.toggle(
      "leftward",
      list.getBoundingClientRect().right > document.body.clientWidth,
    );
    mark(known && typed() && people.length ? 0 : -1);
  }

  function option(person, place) {
    const size = person.id ? [verb, counted(person.faces, "face")] : ["Someone else of this name"];
    return h(
      "li",
      { id: `${id}-${place}`, role: "option", onclick: () => commit(person) },
      person.id ? portrait(person.cover) : h("span.portrait", {}, icon("people")),
      h("div", {}, h("bdi", {}, labelOf(person)), h("small", {}, size.filter(Boolean).join(" · "))),
    );
  }

  function mark(place) {
    marked = place;
    [...list.children].forEach((item, at) => item.setAttribute("aria-selected", at === place));
    if (list.children[place]) input.setAttribute("aria-activedescendant", list.children[place].id);
    else input.removeAttribute("aria-activedescendant");
  }

  function settle(text) {
    input.value = input.defaultValue = text;
    mark(-1);
    lookUp(false);
  }

  function commit(choice) {
    settle(known ? "" : choice.name);
    choose(choice);
    next?.();
  }

  async function enter() {
    const text = typed();
    if (offers[marked]) commit(offers[marked]);
    else if (!text || !(isEdited() || isUnsaved())) {
      settle(input.defaultValue);
      next?.();
    } else if (!known) commit({ name: text });
    else {
      settle(""); // the next name may follow before this one is found
      const [best] = await fitting(text);
      if (best) choose(best);
      else if (!typed()) {
        input.value = text;
        show([]);
      }
    }
  }

  /** Tab completes a half-typed name, and otherwise moves on as Enter does. */
  function tab() {
    const whole = isEdited() && typed() && marked < 0 && completionOf(typed(), offers);
    if (whole) {
      input.value = whole.name;
      mark(offers.indexOf(whole));
    } else if (offers[marked]) commit(offers[marked]);
    else {
      handOver(true);
      next?.();
    }
  }

  function handOver(byTab) {
    const text = isEdited() && typed();
    if (!leave) return;
    settle(text || input.defaultValue);
    if (text) leave(text, byTab);
  }

  input.addEventListener("input", () => {
    mark(-1);
    lookUp(typed() || eager);
  });
  input.addEventListener("focus", () => (eager ? lookUp(true) : isEdited() || input.select()));
  input.addEventListener("blur", () => {
    if (input === document.activeElement) return; // the user went to another window, and may come back
    handOver(false);
    lookUp(false);
  });
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (step) mark(((marked + 1 + step + offers.length + 1) % (offers.length + 1)) - 1);
    else if (event.key === "Enter") enter();
    else if (event.key === "Tab" && !event.shiftKey && leave && isEdited()) tab();
    else if (event.key === "Escape" && !input.closest("dialog")) {
      settle(input.defaultValue);
      input.blur();
      input.closest(".cell")?.querySelector(".tile").focus();
    } else return;
    event.preventDefault();
  });

  return Object.assign(h("div.namebox", {}, input, list, note), {
    input,
    /** Show `text` as what the box holds, unless the user is changing it. */
    hold(text) {
      if (isEdited() || text === input.defaultValue) return;
      input.value = input.defaultValue = text;
      if (input === document.activeElement) input.select();
    },
    isEdited,
  });
}
