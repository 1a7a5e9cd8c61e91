// Choose many cells of a grid, and a bar of commands for them.

import { fill, h } from "../parts/dom.js";
import { icon } from "../parts/icons.js";
import { bindKeys, expectText, holdingKeys } from "../parts/keys.js";
import { button, keysOf } from "../parts/widgets.js";
import { Cursor } from "./cursor.js";

/** The circle on a tile that selects it. */
export const tick = () => h("span.tick", { title: "Select" }, icon("check"));

export class Selection {
  #chosen = new Map();
  #anchor = null;
  #gathering = null; // a range that is still being fetched
  #isBusy = false; // a second key must not hit the face that the first one took away

  /**
   * Each command's `run` is given the chosen items, or else the one that has the focus. The
   * selection stays if it gives false.
   */
  constructor(grid, { open, commands }) {
    this.grid = grid;
    this.cursor = new Cursor(grid, (from, to) => this.#addRange(from, to));
    const bound = commands.map((command) => ({ ...command, run: () => this.#run(command) }));
    this.count = h("strong");
    this.bar = h(
      "div.bar",
      { role: "toolbar", "aria-label": "Selection", hidden: true },
      button({
        label: "Clear the selection",
        icon: "close",
        style: "bare",
        run: () => this.clear(),
      }),
      this.count,
      h("div.commands", {}, bound.map(button)),
    );
    grid.element.append(this.bar);
    grid.addEventListener("drawn", () => this.#paint());
    grid.body.addEventListener("click", (event) => this.#click(event, open));
    bindKeys(
      {
        ...keysOf(bound),
        " ": () => this.cursor.hasFocus && this.#toggle(this.cursor.index),
        "ctrl+a": () => this.selectAll(),
        escape: () => this.clear(),
      },
      grid.signal,
    );
  }

  selectAll() {
    if (this.grid.list.total) this.#addRange(0, this.grid.list.total - 1);
  }

  clear() {
    this.#chosen = new Map(); // a range that is still on its way lands in the old one
    this.#anchor = null;
    this.#paint();
  }

  #click(event, open) {
    const cell = event.target.closest(".tile")?.closest(".cell");
    if (!cell) return;
    event.preventDefault();
    const byPointer = event.detail > 0;
    const picks =
      event.ctrlKey || event.metaKey || event.target.closest(".tick") || this.#chosen.size;
    if (event.shiftKey) this.#addRange(this.#anchor ?? cell.index, cell.index);
    else if (picks && byPointer) this.#toggle(cell.index);
    else open(cell.item, cell.index);
  }

  #toggle(index) {
    const { item } = this.grid.cellAt(index);
    if (!this.#chosen.delete(item.id)) this.#chosen.set(item.id, item);
    this.#anchor = index;
    this.#paint();
  }

  #addRange(from, to) {
    this.#anchor ??= from;
    const chosen = this.#chosen;
    this.#gathering = this.grid.list.slice(Math.min(from, to), Math.max(from, to)).then((items) => {
      for (const item of items) chosen.set(item.id, item);
      this.#paint();
    });
  }

  async #run(command) {
    if (this.#gathering) await holdingKeys(this.#gathering).finally(() => (this.#gathering = null));
    const items = this.#chosen.size
      ? [...this.#chosen.values()]
      : [this.cursor.item].filter(Boolean);
    if (!items.length) return;
    // What is typed after a command that was too early for its dialog is no command either.
    if (this.#isBusy) return void (command.label.endsWith("…") && expectText());
    this.#isBusy = true;
    try {
      if ((await command.run(items)) !== false) this.clear();
      await this.grid.refreshing;
    } finally {
      this.#isBusy = false;
    }
  }

  #paint() {
    for (const cell of this.grid.body.children) {
      const isChosen = this.#chosen.has(cell.item.id);
      if (isChosen) this.#chosen.set(cell.item.id, cell.item); // as it is shown now
      cell.querySelector(".tile").setAttribute("aria-pressed", isChosen);
    }
    this.grid.body.classList.toggle("selecting", this.#chosen.size > 0);
    this.bar.hidden = !this.#chosen.size;
    fill(this.count, `${this.#chosen.size.toLocaleString("en")} selected`);
  }
}
