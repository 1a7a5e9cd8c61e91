// A long list on the server, fetched a page at a time. It is never updated: make a new one.

const PAGE = 100;

export class PagedList {
  total = 0;
  #pages = new Map();
  #pending = new Map();

  /** `load({offset, limit})` gives `{total, items}`. */
  constructor(load) {
    this.load = load;
  }

  peek(index) {
    return this.#pages.get(Math.floor(index / PAGE))?.[index % PAGE];
  }

  /** Have the items from `first` to `last` ready for `peek`. */
  fetch(first, last = first) {
    const waits = [];
    for (let page = Math.floor(first / PAGE); page * PAGE <= last; page++) {
      if (!this.#pending.has(page)) this.#pending.set(page, this.#fetchPage(page));
      waits.push(this.#pending.get(page));
    }
    return Promise.all(waits);
  }

  /** The items from `first` to `last`, in one request if any is not at hand. */
  async slice(first, last) {
    const limit = last - first + 1;
    const items = Array.from({ length: limit }, (_, step) => this.peek(first + step));
    return items.every(Boolean) ? items : (await this.load({ offset: first, limit })).items;
  }

  async #fetchPage(page) {
    try {
      const { total, items } = await this.load({ offset: page * PAGE, limit: PAGE });
      this.total = total;
      this.#pages.set(page, items);
    } catch (error) {
      this.#pending.delete(page);
      throw error;
    }
  }
}
