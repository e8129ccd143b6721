// One question at a time, the most useful first. A question stays until it is answered, skipped or overtaken by an undo.

import { get, post } from "../api.js";
import { decide, nameGroupsAs } from "../parts/decisions.js";
import { askPerson } from "../parts/dialogs.js";
import { count, h, isTyping, latestOnly, redraw } from "../parts/dom.js";
import { attempt, button } from "../parts/notices.js";
import { personField } from "../parts/person-field.js";
import { cropOf, picture } from "../parts/pictures.js";
import { status } from "../status.js";
import { viewerLink } from "../viewer/viewer.js";

const [ASK_AGAIN_AFTER, STRAY_PAUSE] = [250, 1000];

export function reviewPage() {
  const card = h("section", { class: "card question", tabindex: -1, "aria-live": "polite" });
  const element = h("div", { class: "review" }, h("h1", {}, "Review"), h("p", { class: "soft" }, "Possible slips come first, and then the questions that name the most faces. Stop whenever you like."), card);
  const fetchNext = latestOnly(() => get("/review"));
  let [shown, askedAfter, isAnswering, timer, deafUntil] = [null, undefined, false, 0, 0];

  async function refresh() {
    clearTimeout(timer);
    if (shown?.question && askedAfter === status.decision?.[0]) return;
    const [decision, next] = [status.decision?.[0], await fetchNext()];
    if (!next) return;
    [shown, askedAfter] = [next, decision];
    const isIndexing = status.jobs.some((job) => job.kind === "index" && job.state === "running");
    const before = card.look;
    redraw(card, next.question ?? [next.thinking, next.skipped, isIndexing], () => (next.question ? drawQuestion(next, once) : drawRest(next, isIndexing, () => skip(null))));
    if (card.look !== before && !card.closest("[inert]")) (card.querySelector("input") ?? card).focus({ preventScroll: true });
    if (!next.question && element.isConnected) timer = setTimeout(() => element.isConnected && attempt(refresh), next.thinking ? ASK_AGAIN_AFTER : 4 * ASK_AGAIN_AFTER);
  }

  async function skip(key) {
    await post("/review/skip", { key });
    shown = null;
    await refresh();
  }

  /** Nothing more is taken for an answer until the next question is there. */
  function once(work) {
    return async (...given) => {
      if (isAnswering) return;
      isAnswering = true;
      try {
        await (work ?? (() => skip(shown.key)))(...given);
        await refresh();
      } finally {
        isAnswering = false;
      }
    };
  }

  element.addEventListener("input", ({ target }) => (target.isEdited = true));
  element.onkey = (event) => {
    if (event.repeat || event.ctrlKey || event.metaKey) return;
    const { key, target, timeStamp } = event;
    if (isTyping(event) && (key.length === 1 || target.value || (target.isEdited && key === "Delete"))) return;
    const control = [...card.querySelectorAll("[aria-keyshortcuts]")].find((each) => each.getAttribute("aria-keyshortcuts").toLowerCase() === key.toLowerCase());
    // Someone who expected to be asked for a name may be typing one, and its letters are no answers.
    if (key.length === 1 && (!control || timeStamp < deafUntil)) return void (deafUntil = timeStamp + STRAY_PAUSE);
    if (!control) return;
    event.preventDefault();
    control.click();
  };

  function enter() {
    shown = null;
    redraw(card, null, () => null);
  }

  // An answer fetches the next question itself, and a second request would only overtake that one.
  return { element, refresh: () => isAnswering || refresh(), enter, sequence: () => [...(shown?.shown ?? []), ...(shown?.theirs ?? [])].map(([file, [face]]) => ({ file, face })) };
}

addEventListener("keydown", (event) => {
  if (!document.querySelector("dialog")) document.querySelector("main:not([inert]) .review")?.onkey(event);
});

function drawQuestion({ question, shown, theirs }, once) {
  const { kind, faces, groups, name, size } = question;
  const keyed = (label, key, sign, work, kind_) => button([label, h("kbd", { "aria-hidden": "true" }, sign)], once(work), { "aria-keyshortcuts": key, class: kind_ });
  const answer = (yes, message) => () => decide("/review/answer", { question, yes }, message);
  const nameAs = (person) => (groups.length ? nameGroupsAs(groups.map((number) => ({ number })), person, faces) : decide("/name", { name: person.name, faces }, `Named ${person.name}.`));
  const someoneElse = () => askPerson("Who is this?", { allowsNew: true, except: [question.person] }).then((person) => person && nameAs(person));
  const hide = keyed("Hide", "Delete", "Del", () => decide("/hide", { faces, groups }, `Hid ${count(size, "face")}.`));
  const skip = keyed("Skip", "ArrowRight", "→");
  const asked = strip(shown, kind === "same" ? question.other_name : count(size, "face"), "asked");
  const offers = question.offered.length > 0 && h("div", { class: "row answers" },
    h("span", { class: "soft" }, "Other programs have these names for the photos:"),
    question.offered.map((offered) => button(offered, once(() => nameAs({ name: offered })))));
  if (kind === "who") return [h("h2", {}, "Who is this?"), asked, offers, personField({ allowsNew: true, quiet: true, onPick: once(nameAs) }), h("div", { class: "row answers" }, hide, skip)];
  return [
    h("h2", {}, kind === "same" ? "Are these the same person?" : `${question.doubt && size > 1 ? "Are these" : "Is this"} ${name}?`),
    question.doubt && h("p", {}, question.doubt),
    asked,
    strip(theirs, name, kind === "same" ? "asked" : "known"),
    h("div", { class: "row answers" },
      keyed("Yes", "y", "Y", answer(true, `That is ${name}.`), "main"),
      keyed("No", "n", "N", answer(false, `That is not ${name}.`)),
      kind === "is" && !(faces.length && groups.length && question.doubt) && [keyed("Someone else…", "e", "E", someoneElse), hide],
      skip),
  ];
}

function strip(tiles, caption, kind) {
  const links = tiles.map(([file, [face]]) => viewerLink(file, face, { class: "frame", "aria-label": `Open this photo of ${caption}` }, picture(cropOf(file, face))));
  return h("figure", { class: `strip ${kind}` }, h("div", {}, links), h("figcaption", { class: "soft" }, caption));
}

function drawRest({ thinking, skipped }, isIndexing, askAgain) {
  if (thinking) return h("p", { class: "empty" }, "Looking for the next question…");
  return h("div", { class: "empty" },
    h("h2", {}, "Nothing to ask"),
    h("p", {}, isIndexing ? "Questions will come as your photos are read." : ["Faces that look like nobody else are under ", h("a", { href: "#faces/ungrouped" }, "Ungrouped"), "."]),
    skipped > 0 && button(`Ask the ${count(skipped, "skipped question")} again`, askAgain));
}
