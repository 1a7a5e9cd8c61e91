// A grid of any length that holds, and loads, only the rows in sight.

import { clamp, fill, h, latest } from "./dom.js";
import { PagedList } from "./paged.js";
import { on } from "./state.js";

const SPARE_ROWS = 1;
const scrolls = new Map(); // where each address was left

/** Fires "drawn" after cells have changed. CSS gives `--cell`, `--gap` and `--caption`. */
export class Grid extends EventTarget {
  columns = 1;
  #cells = new Map(); // by the item's id or path
  #step = { x: 1, y: 1 };
  #blank = h("div");

  constructor({ kind, label, load, render, empty, signal }) {
    super();
    Object.assign(this, { load, render, empty, signal, list: new PagedList(load) });
    this.body = h(`div.grid.${kind}`, { role: "list", "aria-label": label });
    this.element = h("div", {}, this.body, this.#blank);
    this.address = location.hash;
    addEventListener("scroll", () => this.#follow(), { signal, passive: true });
    addEventListener("resize", () => this.#follow(), { signal });
    on("changed", signal, () => this.refresh());
    signal.addEventListener("abort", () => scrolls.set(this.address, scrollY));
  }

  /** Call it once the element is in the page. */
  async start() {
    await this.refresh();
    if (this.signal.aborted) return;
    scrollTo(0, scrolls.get(this.address) ?? 0);
    await this.#follow();
  }

  refresh = latest(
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

  /** Scroll to an item, and return its cell. */
  async reveal(index) {
    if (!this.cellAt(index)) {
      const top =
        this.body.getBoundingClientRect().top + Math.floor(index / this.columns) * this.#step.y;
      scrollBy(0, top - innerHeight / 2);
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
    if (old?.shows === shows || old?.querySelector("input:focus")) return old; // typing goes on
    return Object.assign(h("div.cell", { role: "listitem" }, this.render(item)), { shows });
  }

  #draw() {
    const [first, last] = this.#range();
    const { x, y, gap } = this.#step;
    this.body.style.height = `${Math.ceil(this.list.total / this.columns) * y}px`;
    this.body.style.setProperty("--side", `${x - gap}px`);
    const wanted = new Map();
    for (let index = first; index <= Math.min(last, this.list.total - 1); index++) {
      const item = this.list.peek(index);
      if (!item) continue;
      const key = item.id ?? item.path;
      const cell = this.#cellFor(item, this.#cells.get(key));
      Object.assign(cell, { index, item });
      cell.style.left = `${(index % this.columns) * x}px`;
      cell.style.top = `${Math.floor(index / this.columns) * y}px`;
      wanted.set(key, cell);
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
