// A field for choosing someone by their face, or for typing a new name.

import { get } from "../api.js";
import { everyone } from "../status.js";
import { count, fill, h, titleOf } from "./dom.js";
import { attempt } from "./notices.js";
import { picture, portraitOf } from "./pictures.js";

const MOST_LISTED = 30;
const PLAIN = { ß: "ss", ø: "o", ł: "l", đ: "d", ð: "d", æ: "ae", œ: "oe", ı: "i", ς: "σ", "’": "'" };
let fields = 0;

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/[ßøłđðæœıς’]/g, (letter) => PLAIN[letter]);

/** Those whose names hold each of these words, without regard to accents or letter case. */
export function matching(members, text) {
  const words = folded(text).split(/\s+/).filter(Boolean);
  return members.filter((member) => words.every((word) => (member.folded ??= folded(titleOf(member))).includes(word)));
}

/** `onPick` is given a person, or {name} alone for someone new. `quiet` lists nobody until something is typed. */
export function personField({ onPick, allowsNew = false, withGroups = false, except = [], quiet = false }) {
  const id = `people-${++fields}`;
  const list = h("ul", { id, role: "listbox", "aria-label": "People", class: "options", tabindex: -1 });
  const more = h("p", { class: "soft" });
  const input = h("input", {
    role: "combobox", "aria-label": "Name", "aria-controls": id, "aria-autocomplete": "list", "aria-expanded": "false",
    placeholder: "Type a name", autocomplete: "off", maxlength: 200, autofocus: true,
    oninput: () => (listed = attempt(update)), onkeydown,
  });
  let [options, active, listed] = [[], -1, attempt(update)];

  async function update() {
    const members = (await everyone()).filter((each) => (each.name || withGroups) && !each.hidden && !except.includes(each.number));
    const text = input.value.trim().replace(/\s+/g, " ").normalize();
    const isExact = (member) => member.name?.toLowerCase() === text.toLowerCase();
    const found = quiet && !text ? [] : matching(members, text).sort((a, b) => isExact(b) - isExact(a) || !a.name - !b.name);
    options = [...(allowsNew && text && !found.some(isExact) ? [{ name: text }] : []), ...found.slice(0, MOST_LISTED)];
    fill(list, options.map(drawOption));
    list.hidden = !options.length;
    input.ariaExpanded = !list.hidden;
    more.textContent = found.length > MOST_LISTED ? `Type to find ${(found.length - MOST_LISTED).toLocaleString("en")} more.` : "";
    if (!options.length && !allowsNew) more.textContent = "Nobody has such a name.";
    activate(text ? 0 : -1);
  }

  function drawOption(option, index) {
    const content = option.number
      ? [h("span", { class: "frame round" }, picture(portraitOf(option), { class: "close" })), h("b", {}, titleOf(option)), h("span", { class: "soft" }, count(option.faces, "face"))]
      : [h("span", { class: "frame round new", "aria-hidden": "true" }, "+"), h("b", {}, option.name), h("span", { class: "soft" }, "New person")];
    return h("li", { role: "option", id: `${id}-${index}`, onclick: (event) => event.detail < 2 && attempt(() => pick(option)) }, content);
  }

  function activate(index) {
    active = index;
    [...list.children].forEach((item, own) => (item.ariaSelected = own === index));
    list.children[index]?.scrollIntoView({ block: "nearest" });
    if (options[index]) input.setAttribute("aria-activedescendant", `${id}-${index}`);
    else input.removeAttribute("aria-activedescendant");
  }

  async function pick(option) {
    const number = option.number ?? (await get("/namesake", { name: option.name }));
    await onPick(number && !option.number ? await get(`/everyone/${number}`) : option);
  }

  async function onkeydown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || !(step || event.key === "Enter")) return;
    event.preventDefault();
    await listed;
    if (step) activate(Math.max(Math.min(active + step, options.length - 1), 0));
    else if (options[active] && !event.repeat) attempt(() => pick(options[active]));
  }

  return h("div", { class: "person-field" }, input, list, more);
}
