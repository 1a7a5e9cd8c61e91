// A grid of any length that holds, and loads, only the rows in sight.

import { DOUBLE_MS } from "../parts/clicks.js";
import { clamp, fill, h, latest } from "../parts/dom.js";
import { PagedList } from "../server/paged.js";
import { on } from "../server/state.js";

const SPARE_ROWS = 1;
const scrolls = new Map(); // where each address was left

/**
 * Fires "refreshed" when it has a new list, and "drawing" and "drawn" round each change of cells.
 * CSS gives `--cell`, `--gap` and `--caption`.
 */
export class Grid extends EventTarget {
  columns = 1;
  #cells = new Map(); // by the item's id
  #step = { x: 1, y: 1 };
  #blank = h("div");

  constructor({ kind, label, load, render, empty, signal }) {
    super();
    Object.assign(this, { load, render, empty, signal, list: new PagedList(load) });
    this.body = h(`div.grid.${kind}`, { role: "list", "aria-label": label });
    this.element = h("div", {}, this.body, this.#blank);
    addEventListener("scroll", () => this.#follow(), { signal, passive: true });
    addEventListener("resize", () => this.#follow(), { signal });
    on("changed", signal, () => this.refresh());
    // A cell that was kept for typing goes once the click that left it is over.
    this.body.addEventListener("focusout", ({ target }) => {
      if (target.matches("input")) setTimeout(() => signal.aborted || this.#draw(), DOUBLE_MS);
    });
    signal.addEventListener("abort", () => scrolls.set(this.address, scrollY));
  }

  /** Call it once the element is in the page. */
  async start() {
    this.address = location.hash;
    await this.refresh();
    if (this.signal.aborted) return;
    scrollTo(0, scrolls.get(this.address) ?? 0);
    await this.#follow();
  }

  refresh() {
    return (this.refreshing = this.#reload());
  }

  #reload = latest(
    async () => {
      const list = new PagedList(this.load);
      await list.fetch(...this.#range());
      return list;
    },
    (list) => {
      if (this.signal.aborted) return;
      this.list = list;
      fill(this.#blank, !list.total && this.empty());
      this.dispatchEvent(new Event("refreshed"));
      this.#draw();
      this.#follow();
    },
  );

  cellAt(index) {
    return [...this.#cells.values()].find((cell) => cell.index === index);
  }

  /** The index of the first item below the masthead. */
  get firstInSight() {
    const below = document.querySelector(".masthead").offsetHeight;
    const rows = (below - this.body.getBoundingClientRect().top) / this.#step.y;
    return Math.max(0, Math.round(rows)) * this.columns;
  }

  /** Scroll until an item's row is the first in sight. */
  scrollToTop(index) {
    const below = document.querySelector(".masthead").offsetHeight + this.#step.gap;
    scrollBy(0, this.#topOf(index) - below);
  }

  #topOf(index) {
    return this.body.getBoundingClientRect().top + Math.floor(index / this.columns) * this.#step.y;
  }

  /** Scroll to an item, and return its cell. */
  async reveal(index) {
    if (!this.cellAt(index)) {
      scrollBy(0, this.#topOf(index) - innerHeight / 2);
      await this.#follow();
    }
    this.cellAt(index)?.scrollIntoView({ block: "nearest" });
    return this.cellAt(index);
  }

  #range() {
    const style = getComputedStyle(this.body);
    const [cell, gap, caption] = ["--cell", "--gap", "--caption"].map(
      (name) => parseFloat(style.getPropertyValue(name)) || 0,
    );
    const { top, width } = this.body.getBoundingClientRect();
    if (!width) return [0, 0];
    this.columns = Math.max(1, Math.floor((width + gap) / (cell + gap)));
    const x = (width + gap) / this.columns;
    this.#step = { x, y: x + caption, gap };
    const first = Math.max(0, Math.floor(-top / this.#step.y) - SPARE_ROWS);
    const end = Math.max(first + 1, Math.ceil((innerHeight - top) / this.#step.y) + SPARE_ROWS);
    return [first * this.columns, end * this.columns - 1];
  }

  // While a page is on its way no other is asked for, so dragging the scroll bar skips pages.
  #following = null;
  #follow() {
    this.#following ??= this.#catchUp().finally(() => (this.#following = null));
    return this.#following;
  }

  async #catchUp() {
    let fetched;
    while (this.list.total && !this.signal.aborted && fetched !== String(this.#range())) {
      const range = this.#range();
      fetched = String(range);
      await this.list.fetch(...range.map((index) => clamp(index, 0, this.list.total - 1)));
    }
    this.#draw();
  }

  #cellFor(item, old) {
    const shows = JSON.stringify(item);
    if (old?.shows === shows || (old && old === this.#typedIn())) return old;
    return Object.assign(h("div.cell", { role: "listitem" }, this.render(item)), { shows });
  }

  #typedIn() {
    const focused = document.activeElement;
    return focused.matches("input") && this.body.contains(focused) && focused.closest(".cell");
  }

  /** The items in sight, by index. One that is being typed in stays, even if it left the list. */
  #itemsToShow() {
    const [first, last] = this.#range();
    const items = new Map();
    for (let index = first; index <= Math.min(last, this.list.total - 1); index++) {
      if (this.list.peek(index)) items.set(index, this.list.peek(index));
    }
    const kept = this.#typedIn();
    if (kept && ![...items.values()].some(({ id }) => id === kept.item.id))
      items.set(kept.index, kept.item);
    return [...items].sort(([one], [other]) => one - other);
  }

  #draw() {
    this.dispatchEvent(new Event("drawing"));
    const items = this.#itemsToShow();
    const { x, y, gap } = this.#step;
    const count = Math.max(this.list.total, (items.at(-1)?.[0] ?? -1) + 1);
    this.body.style.height = `${Math.ceil(count / this.columns) * y}px`;
    this.body.style.setProperty("--side", `${x - gap}px`);
    const wanted = new Map();
    for (const [index, item] of items) {
      if (wanted.has(item.id)) continue; // pages fetched across a change can overlap
      const cell = this.#cellFor(item, this.#cells.get(item.id));
      Object.assign(cell, { index, item });
      cell.style.left = `${(index % this.columns) * x}px`;
      cell.style.top = `${Math.floor(index / this.columns) * y}px`;
      wanted.set(item.id, cell);
    }
    for (const [key, cell] of this.#cells) {
      if (wanted.get(key) === cell) continue;
      cell.querySelector(".sharp")?.removeAttribute("src"); // ends its request
      cell.remove();
    }
    this.#cells = wanted;
    arrange(this.body, [...wanted.values()]);
    this.dispatchEvent(new Event("drawn"));
  }
}

/** Put cells in order without moving the one that has the focus, which would lose it. */
function arrange(parent, cells) {
  let next = parent.firstChild;
  for (const cell of cells) {
    if (cell === next || cell.contains(document.activeElement)) next = cell.nextSibling;
    else parent.insertBefore(cell, next);
  }
}
