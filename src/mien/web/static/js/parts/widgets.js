// Small parts that several views share.

import { on } from "../server/state.js";
import { fill, h } from "./dom.js";
import { icon } from "./icons.js";

/**
 * A command is `{label, run}`, and may have an `icon`, a `key` and a `style`.
 * With `repeats`, quick clicks all count.
 */
export function button({ label, run, icon: picture, key, style = "plain", disabled, repeats }) {
  return h(
    `button.button.${style}`,
    {
      type: "button",
      disabled,
      "data-repeats": repeats,
      onclick: () => run(),
      "aria-keyshortcuts": key,
      title: style === "bare" && label,
    },
    picture && icon(picture),
    h("span", {}, label),
    key && h("kbd", { "aria-hidden": "true" }, key),
  );
}

export const keysOf = (commands) =>
  Object.fromEntries(
    commands
      .filter(({ key, disabled }) => key && !disabled)
      .map(({ key, run }) => [key.toLowerCase(), run]),
  );

/** Bindings for `letters`, which run whichever of `commands()` has that key at the time. */
export const liveKeys = (letters, commands) =>
  Object.fromEntries([...letters].map((key) => [key, () => keysOf(commands())[key]?.()]));

export const download = (label, href, style = "plain") =>
  h(`a.button.${style}`, { href, download: true }, icon("download"), h("span", {}, label));

/** An element that is built anew on the events in `names`, if what `watch` returns has changed. */
export function live(names, signal, watch, build) {
  const element = h("div.live");
  let seen = null;
  function update() {
    const now = JSON.stringify([watch()]);
    if (now !== seen) fill(element, build());
    seen = now;
  }
  for (const name of names.split(" ")) on(name, signal, update);
  update();
  return element;
}

export function tabs(...links) {
  const tab = ([label, href]) =>
    h("a", { href, "aria-current": href === location.hash && "page" }, label);
  return h("nav.tabs", { "aria-label": "Parts of this view" }, links.map(tab));
}

export const heading = (title, note, ...tools) =>
  h("header.heading", {}, h("div.titles", {}, h("h1", {}, title), note), tools);

export const notice = (picture, title, text, ...more) =>
  h("div.notice", {}, icon(picture), h("h2", {}, title), text && h("p", {}, text), more);

/** A text box whose content the browser neither stores nor sends to a spelling service. */
export const textBox = (attributes) =>
  h("input", {
    type: "text",
    autocomplete: "off",
    spellcheck: "false",
    dir: "auto",
    ...attributes,
  });
