// Choosing many tiles of a grid, and the bar of what can be done with them.

import { count, h, redraw } from "./dom.js";
import { button } from "./notices.js";

/** `actionsFor(items)` gives pairs of a label and a function. One that gives false leaves the tiles selected. */
export function selectable(grid, actionsFor) {
  const chosen = new Set();
  const bar = h("div", { class: "selection", role: "toolbar", "aria-label": "Selection", hidden: true });
  const items = () => (chosen.size ? grid.items.filter((item) => chosen.has(grid.key(item))) : []);
  let last = null;

  function choose(some, isChosen) {
    for (const item of some) chosen[isChosen ? "add" : "delete"](grid.key(item));
    update();
  }

  function clear() {
    chosen.clear();
    update();
  }

  function update() {
    const selected = items();
    const actions = selected.length ? actionsFor(selected).filter(Boolean) : [];
    redraw(bar, [selected.length, actions.map(([label]) => label)], () => selected.length > 0 && [
      button("×", clear, { class: "quiet", "aria-label": "Clear the selection" }),
      h("b", {}, count(selected.length, "selected", "selected")),
      button("Select all", () => choose(grid.items, true), { class: "quiet" }),
      h("span", { class: "grow" }),
      actions.map(([label]) => button(label, () => act(label))),
    ]);
    bar.hidden = !selected.length;
    grid.classList.toggle("selecting", !bar.hidden);
    grid.draw();
  }

  async function act(label) {
    const [, work] = actionsFor(items()).find((action) => action?.[0] === label);
    if ((await work()) !== false) clear();
  }

  grid.decorate = (tile, item) => {
    const box = tile.querySelector(".tick input") ?? addTick(tile);
    box.checked = chosen.has(grid.key(item));
  };
  grid.addEventListener("click", (event) => {
    const tile = event.target.closest(".tile");
    const isTick = event.target.matches(".tick input");
    if (!tile || event.target.matches(".tick") || !(isTick || !bar.hidden || event.shiftKey)) return;
    if (!isTick) event.preventDefault();
    event.stopPropagation();
    const from = event.shiftKey ? grid.items.findIndex((item) => grid.key(item) === last) : -1;
    const range = from < 0 ? [tile.index, tile.index] : [Math.min(from, tile.index), Math.max(from, tile.index)];
    last = grid.key(grid.items[tile.index]);
    choose(grid.items.slice(range[0], range[1] + 1), from >= 0 || !chosen.has(last));
  }, true);
  for (const element of [grid, bar]) element.addEventListener("keydown", (event) => event.key === "Escape" && clear());
  return { bar, update, clear };
}

function addTick(tile) {
  const box = h("input", { type: "checkbox", "aria-label": `Select ${tile.querySelector("a").ariaLabel}` });
  tile.append(h("label", { class: "tick" }, box));
  return box;
}
