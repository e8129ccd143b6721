// Building elements. Whatever is given as a child becomes text, never markup.

export const $ = (selector) => document.querySelector(selector);

export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** Fill an element only if what it shows has changed, and keep the focus at the same place within it. */
export function redraw(element, shown, draw) {
  const look = JSON.stringify(shown);
  if (element.look === look) return;
  const controls = () => [...element.querySelectorAll("a, button, input, summary")];
  const place = controls().indexOf(document.activeElement);
  element.look = look;
  fill(element, draw());
  if (place >= 0) (controls()[place] ?? controls().at(-1) ?? element.closest("[tabindex]"))?.focus({ preventScroll: true });
}

export function place(element, style) {
  Object.assign(element.style, style);
  return element;
}

export const count = (number, one, many = `${one}s`) => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
export const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}${/[.?!]$/.test(text) ? "" : "."}`;
export const titleOf = ({ name, number }) => name ?? `Group ${number}`;
export const isTyping = (event) => event.target.matches("input:not([type=checkbox], [type=range], [type=file]), textarea");

export function clock(seconds) {
  const [minutes, rest] = [Math.floor(Math.round(seconds) / 60), Math.round(seconds) % 60];
  return `${minutes}:${String(rest).padStart(2, "0")}`;
}

export function dateOf(iso, parts) {
  return iso ? new Date(`${iso.slice(0, 10)}T12:00`).toLocaleDateString("en-GB", { year: "numeric", month: "long", ...parts }) : "No date";
}

/** Wraps a function that fetches, so that an answer which a later call has overtaken becomes undefined. */
export function latestOnly(fetching) {
  let latest = 0;
  return async (...given) => {
    const turn = ++latest;
    const answer = await fetching(...given);
    return turn === latest ? answer : undefined;
  };
}
