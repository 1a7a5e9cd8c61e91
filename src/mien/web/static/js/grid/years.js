// A scrubber beside a grid of pictures by date: click or drag to go to a year.

import { clamp, fill, h } from "../parts/dom.js";
import { counted } from "../parts/words.js";

const LABEL_HEIGHT = 20; // pixels

/** `show(years)` takes `{year, pictures}` for each year, in the grid's order. */
export function yearScrubber(grid) {
  const element = h("div.years", {
    role: "slider",
    tabindex: 0,
    hidden: true,
    "aria-label": "Year",
    "aria-orientation": "vertical",
    "data-repeats": true,
  });
  let years = [];
  let chosen = null; // `{at, top}`: the last rows cannot be scrolled to the top

  function current() {
    if (chosen?.top === scrollY) return chosen.at;
    return years.findLastIndex(({ first }) => first <= grid.firstInSight);
  }

  function go(at) {
    at = clamp(at, 0, years.length - 1);
    grid.scrollToTop(years[at].first);
    chosen = { at, top: scrollY };
    paint();
  }

  function paint() {
    if (element.hidden) return;
    const at = clamp(current(), 0, years.length - 1);
    const every = Math.ceil((years.length * LABEL_HEIGHT) / element.offsetHeight);
    [...element.children].forEach((mark, place) => {
      mark.classList.toggle("current", place === at);
      mark.classList.toggle("minor", place % every > 0);
    });
    element.ariaValueNow = years[at].year;
    element.ariaValueText = `${years[at].year}, ${counted(years[at].pictures, "picture")}`;
  }

  function drag({ y }) {
    const { top, height } = element.getBoundingClientRect();
    go(Math.floor((years.length * (y - top)) / height));
  }

  element.onpointerdown = (event) => {
    element.setPointerCapture(event.pointerId);
    drag(event);
  };
  element.onpointermove = (event) => element.hasPointerCapture(event.pointerId) && drag(event);
  element.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1, End: Infinity, Home: -Infinity }[event.key];
    if (!step) return;
    event.preventDefault();
    go(current() + step);
  };
  grid.addEventListener("drawn", paint);

  function show(found) {
    let before = 0;
    years = found.map((one) => ({ ...one, first: (before += one.pictures) - one.pictures }));
    element.hidden = !years.length;
    element.ariaValueMin = years.at(-1)?.year;
    element.ariaValueMax = years[0]?.year;
    element.style.setProperty("--years", years.length);
    fill(
      element,
      years.map(({ year }) => h("div", {}, h("span", {}, String(year)))),
    );
    paint();
  }
  return { element, show };
}
