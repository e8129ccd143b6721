// Questions in a dialog. Each gives a promise of its answer, which is null if the user backs out.

import { h, titleOf } from "./dom.js";
import { button } from "./notices.js";
import { personField } from "./person-field.js";
import { picture, portraitOf } from "./pictures.js";

addEventListener("popstate", (event) => event.isTrusted && document.querySelector("dialog")?.close());

/** `draw(answer)` gives the content and then the buttons beside Cancel. */
export function ask(title, draw) {
  return new Promise((resolve) => {
    const dialog = h("dialog", { "aria-label": title, onclose: () => answer(null) });
    function answer(value) {
      dialog.close();
      dialog.remove();
      resolve(value);
    }
    const [content, ...buttons] = draw(answer);
    dialog.append(h("h2", {}, title), h("div", {}, content), h("div", { class: "row end" }, button("Cancel", () => answer(null)), buttons));
    document.body.append(dialog);
    dialog.showModal();
  });
}

export function askText(title, label, value, verb) {
  return ask(title, (answer) => {
    const input = h("input", { value, maxlength: 200, autofocus: true, onfocus: () => input.select() });
    const submit = () => input.value.trim() && answer(input.value.trim());
    input.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      submit();
    });
    return [h("label", { class: "field" }, label, input), button(verb, submit, { class: "main" })];
  });
}

export const askPerson = (title, options) => ask(title, (answer) => [personField({ ...options, onPick: answer })]);

/** Before two are made one. `sides` are people, or {title, source} for a picture that is nobody's yet. */
export function askIfSame(sides, remark) {
  const figures = sides.map((side) => h("figure", {},
    h("span", { class: "frame round" }, picture(side.source ?? portraitOf(side), { class: "close" })),
    h("figcaption", {}, side.title ?? titleOf(side))));
  return ask(sides.length > 1 ? "Are these the same person?" : "Is this the person?", (answer) => [
    [h("div", { class: "pair" }, figures), h("p", {}, remark)],
    button("No", () => answer(false)),
    button("Yes, the same", () => answer(true), { class: "main", autofocus: true }),
  ]);
}
