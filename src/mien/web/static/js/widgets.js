// Small parts that several views share.

import { h } from "./dom.js";
import { icon } from "./icons.js";

/** A command is `{label, run}`, and may have an `icon`, a `key` and a `style`. */
export function button({ label, run, icon: picture, key, style = "plain" }) {
  return h(
    `button.button.${style}`,
    {
      type: "button",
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
    commands.filter(({ key }) => key).map(({ key, run }) => [key.toLowerCase(), run]),
  );

export function tabs(...links) {
  const tab = ([label, href]) =>
    h("a", { href, "aria-current": href === location.hash && "page" }, label);
  return h("nav.tabs", {}, links.map(tab));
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
