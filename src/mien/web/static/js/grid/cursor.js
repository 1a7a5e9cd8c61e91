// Move through a grid with the arrow keys. Each cell's `.tile` takes the focus.

import { clamp } from "../parts/dom.js";
import { bindKeys, holdingKeys } from "../parts/keys.js";

export class Cursor {
  index = 0;
  #takeFocusBack = false;

  /** `extend(from, to)` is called for a move with Shift held. */
  constructor(grid, extend = () => {}) {
    this.grid = grid;
    const by = (distance) => (event) => {
      const from = this.index;
      const inSight = grid.cellAt(from) && this.hasFocus;
      this.moveTo(inSight || this.#isMoving ? from + distance() : this.#nearestInSight());
      if (event.shiftKey && inSight) extend(from, this.index);
    };
    bindKeys(
      {
        arrowleft: by(() => -1),
        arrowright: by(() => 1),
        arrowup: by(() => -grid.columns),
        arrowdown: by(() => grid.columns),
        home: () => this.moveTo(0),
        end: () => this.moveTo(Infinity),
      },
      grid.signal,
    );
    grid.body.addEventListener("focusin", ({ target }) => {
      this.index = target.closest(".cell").index;
      this.#markTabStop();
    });
    grid.addEventListener("drawing", () => {
      this.#takeFocusBack = this.hasFocus;
    });
    grid.addEventListener("drawn", () => this.#settle());
  }

  get hasFocus() {
    return this.grid.body.contains(document.activeElement);
  }

  get item() {
    return this.hasFocus ? document.activeElement.closest(".cell").item : undefined;
  }

  #isMoving = false;
  async moveTo(index, part = ".tile") {
    const target = (this.index = clamp(index, 0, this.grid.list.total - 1));
    const focus = (cell) => cell?.querySelector(part).focus({ preventScroll: true });
    const ready = this.grid.cellAt(target);
    focus(ready); // at once, for whoever is still typing
    if (ready) return void ready.scrollIntoView({ block: "nearest" });
    this.#isMoving = true;
    const cell = await holdingKeys(this.grid.reveal(target)).finally(() => {
      this.#isMoving = false;
    });
    if (this.index === target) focus(cell);
  }

  #nearestInSight() {
    const cells = [...this.grid.body.children].filter(
      (cell) => cell.getBoundingClientRect().top > 0,
    );
    return cells.some((cell) => cell.index === this.index) ? this.index : (cells[0]?.index ?? 0);
  }

  // The focus stays with its item. If that went, it keeps its place, where the next item now is.
  #settle() {
    if (this.hasFocus) {
      if (!this.#isMoving) this.index = document.activeElement.closest(".cell").index;
    } else if (this.#takeFocusBack && !this.#isMoving) {
      const cell = this.grid.cellAt(Math.min(this.index, this.grid.list.total - 1));
      cell?.querySelector(".tile").focus({ preventScroll: true });
    }
    this.#takeFocusBack = false;
    this.#markTabStop();
  }

  #markTabStop() {
    const stop = this.grid.cellAt(this.index) ?? this.grid.body.firstChild;
    for (const cell of this.grid.body.children) {
      cell.querySelector(".tile").tabIndex = cell === stop ? 0 : -1;
    }
  }
}
