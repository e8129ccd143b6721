// A grid of any length, of which only the rows near the window are in the document.

import { h, place } from "./dom.js";

const [GAP, HEADING, OVERSCAN] = [8, 46, 300];

/**
 * `key(item)` tells items apart, and a tile is made again by `render(item)` when `look(item)` changes.
 * Items with the same `section(item)` stand under one `heading(item)`, and with `sharesRows` short sections stand side
 * by side. `caption` is the height below each square.
 */
export const grid = (options) => Object.assign(new Grid(), options);

class Grid extends HTMLElement {
  items = [];
  caption = 0;
  look = JSON.stringify;
  section = () => "";
  #rows = [];
  #drawn = new Map();
  #columns = 1;
  #side = 0;
  #width = 0;
  #redraw = () => this.draw();
  #observer = new ResizeObserver(() => this.clientWidth === this.#width || this.show(this.items));

  connectedCallback() {
    addEventListener("scroll", this.#redraw);
    addEventListener("resize", this.#redraw);
    this.onkeydown = (event) => this.#step(event);
    this.#observer.observe(this);
    requestAnimationFrame(this.#redraw);
  }

  disconnectedCallback() {
    removeEventListener("scroll", this.#redraw);
    removeEventListener("resize", this.#redraw);
    this.#observer.disconnect();
    this.#drawn.clear();
    this.replaceChildren();
  }

  /** What is at the top of the window stays there, and so does the focus. */
  show(items) {
    const top = -this.getBoundingClientRect().top;
    const inView = top > 0 ? [...this.#drawn].filter(([, tile]) => tile.row && tile.row.top >= top) : [];
    const before = new Map(inView.map(([key, tile]) => [key, tile.row.top]));
    const focused = this.#focused();
    this.items = items;
    if (!this.clientWidth) return void (this.#width = 0);
    this.#layOut();
    const anchor = before.size ? items.findIndex((item) => before.has(this.key(item))) : -1;
    const shift = anchor < 0 ? 0 : this.#rowOf(anchor).top - before.get(this.key(items[anchor]));
    if (shift) scrollBy(0, shift);
    this.draw();
    if (focused && !this.contains(document.activeElement)) this.#focus(Math.min(focused.index, items.length - 1), { preventScroll: true });
  }

  draw() {
    if (!this.isConnected) return;
    const top = -this.getBoundingClientRect().top;
    const wanted = new Map();
    for (const row of this.#rows.filter((each) => each.top > top - OVERSCAN - this.#side && each.top < top + innerHeight + OVERSCAN)) {
      for (let index = row.start; index < row.end; index++) {
        if (row.titled.includes(index)) wanted.set(`title ${this.section(this.items[index])}`, this.#title(row, index));
        wanted.set(this.key(this.items[index]), this.#tile(row, index));
      }
    }
    const tiles = new Set(wanted.values());
    for (const tile of [...this.children]) if (!tiles.has(tile)) tile.remove();
    let previous = null;
    for (const tile of tiles) {
      if (!tile.isConnected || tile.previousSibling !== previous) this.insertBefore(tile, previous ? previous.nextSibling : this.firstChild);
      previous = tile;
    }
    this.#drawn = wanted;
  }

  #layOut() {
    this.#width = this.clientWidth;
    this.#columns = Math.max(Math.floor((this.#width + GAP) / (this.side + GAP)), 3);
    this.#side = (this.#width + GAP) / this.#columns - GAP;
    this.#rows = [];
    let [top, section] = [0, ""];
    this.items.forEach((item, index) => {
      const own = this.section(item);
      if (!this.#fitsLastRow(index, own, own !== section)) {
        top += own === section ? 0 : HEADING;
        this.#rows.push({ top, start: index, end: index, titled: [] });
        top += this.#side + this.caption + GAP;
      }
      const row = this.#rows.at(-1);
      if (own !== section) row.titled.push(index);
      [row.end, section] = [index + 1, own];
    });
    this.style.height = `${top}px`;
  }

  #fitsLastRow(index, section, beginsSection) {
    const row = this.#rows.at(-1);
    if (!row || index - row.start >= this.#columns) return false;
    const beyond = this.items[row.start + this.#columns];
    return !beginsSection || (this.sharesRows && row.titled.length > 0 && !(beyond && this.section(beyond) === section));
  }

  #leftOf = (row, index) => `${(index - row.start) * (this.#side + GAP)}px`;

  #title(row, index) {
    const item = this.items[index];
    const title = this.#drawn.get(`title ${this.section(item)}`) ?? h("h2");
    title.textContent = this.heading(item);
    return place(title, { top: `${row.top - HEADING}px`, left: this.#leftOf(row, index) });
  }

  #tile(row, index) {
    const item = this.items[index];
    const [known, look] = [this.#drawn.get(this.key(item)), this.look(item)];
    const tile = Object.assign(known?.look === look ? known : this.render(item), { look, index, row });
    this.decorate?.(tile, item);
    return place(tile, { top: `${row.top}px`, left: this.#leftOf(row, index), width: `${this.#side}px`, height: `${this.#side + this.caption}px` });
  }

  #rowOf = (index) => this.#rows.find((row) => index < row.end);
  #focused = () => [...this.children].find((tile) => tile.contains(document.activeElement));

  #focus(index, options) {
    const tile = [...this.children].find((each) => each.index === index);
    (tile?.querySelector("a") ?? this.closest("[tabindex]")).focus(options);
  }

  #step(event) {
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -this.#columns, ArrowDown: this.#columns }[event.key];
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    this.#focus(Math.max(Math.min(this.#focused().index + step, this.items.length - 1), 0));
  }
}

customElements.define("tile-grid", Grid);
