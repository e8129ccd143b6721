// One message at a time, and buttons whose failures become that message.

import { Unreachable } from "../api.js";
import { fill, h, sentence } from "./dom.js";

const SHOWN_FOR = 10_000;
export const notice = h("div", { class: "notice", role: "status" });
let [timer, lastPress] = [0, -Infinity];

export const dismiss = () => fill(notice);

export function tell(text, ...controls) {
  const close = h("button", { class: "quiet", "aria-label": "Close the message", onclick: dismiss }, "×");
  fill(notice, h("div", { class: "card row" }, h("span", { class: "grow" }, text), controls, close));
  clearTimeout(timer);
  timer = setTimeout(() => notice.matches(":hover, :focus-within") || dismiss(), SHOWN_FOR);
}

export async function attempt(work) {
  try {
    return await work();
  } catch (error) {
    if (error.name === "AbortError") return;
    tell(h("span", { class: "error", role: "alert" }, error instanceof Unreachable ? "That did not get through." : sentence(error.message)));
    clearTimeout(timer);
  }
}

export function button(label, work, attributes = {}) {
  function onclick(event) {
    if (event.isTrusted) lastPress = event.timeStamp;
    attempt(work);
  }
  return h("button", { type: "button", ...attributes, onclick }, label);
}

// The second half of a double click would land on whatever has taken the button's place.
addEventListener("click", (event) => {
  if (event.detail > 1 && event.timeStamp - lastPress < 1000) {
    event.preventDefault();
    event.stopPropagation();
  }
}, true);
addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault(), true);
