// The user's decisions. Each says what it did, and can be undone. One that the user backs out of gives false.

import { api, get, post } from "../api.js";
import { poll, status } from "../status.js";
import { askIfSame, askPerson, askText } from "./dialogs.js";
import { count, h, isTyping, titleOf } from "./dom.js";
import { attempt, button, dismiss, tell } from "./notices.js";

const STEPS = {
  name: "naming", reject: "rejecting", hide: "hiding", unhide: "bringing back", restore: "bringing back", move: "moving",
  split: "splitting off", join: "joining", merge: "merging", unmerge: "parting", rename: "renaming",
  unname: "taking off a name", add: "adding photos", "take face tags": "importing names",
};
const MOST_NAMED = 3;
const lastStep = () => STEPS[status.decision?.[1]] ?? "the last step";

export async function decide(path, body, message) {
  const before = status.decision?.[0];
  const answer = await post(path, body);
  await poll(true);
  const number = status.decision?.[0];
  const doubt = !document.querySelector("main:not([inert]) .review") && answer?.questions?.[0]?.doubt;
  const asking = doubt && h("a", { href: "#review", onclick: dismiss }, "Look and answer");
  tell(doubt ? `${message} ${doubt}` : message, asking, number !== before && button("Undo", () => undo(number)));
  return answer;
}

async function undo(number) {
  const step = lastStep();
  const { faces, people } = await api("POST", "/undo", { query: { number } }).finally(() => poll(true));
  const about = [...Object.values(people).filter(Boolean).slice(0, MOST_NAMED), faces.length > 0 && someFaces(faces)].filter(Boolean);
  tell(`Undid ${step}${about.length ? ` (${about.join(", ")})` : ""}.`);
}

export function undoButton() {
  const element = button("↶ Undo", () => undo(status.decision[0]), { class: "undo", disabled: true, "aria-label": "Undo the last step" });
  addEventListener("status", () => Object.assign(element, { disabled: !status.decision, title: `Undo ${lastStep()} (Ctrl+Z)` }));
  return element;
}

addEventListener("keydown", (event) => {
  const isUndo = (event.ctrlKey || event.metaKey) && event.key === "z" && !event.repeat && !(isTyping(event) && event.target.value);
  if (isUndo && status.decision && !document.querySelector("dialog")) {
    event.preventDefault();
    attempt(() => undo(status.decision[0]));
  }
});

export const someFaces = (faces) => count(faces.length, "face");
export const hideFaces = (faces) => decide("/hide", { faces }, `Hid ${someFaces(faces)}.`);

export function giveFaces(faces, person) {
  const message = `${someFaces(faces)} ${faces.length > 1 ? "are" : "is"} now ${person.name ?? `in ${titleOf(person)}`}.`;
  return person.name ? decide("/name", { name: person.name, faces }, message) : decide("/move", { faces, into: person.number }, message);
}

export async function moveFaces(faces, except = []) {
  const person = await askPerson("Who is this?", { allowsNew: true, withGroups: true, except });
  return Boolean(person) && giveFaces(faces, person);
}

export async function nameGroups(groups) {
  for (;;) {
    const person = await askPerson("Who is this?", { allowsNew: true });
    if (!person) return false;
    if (await nameGroupsAs(groups, person)) return true;
  }
}

/** A name that someone has joins the two, so the user is asked first. */
export async function nameGroupsAs(groups, person, faces = []) {
  const remark = `${person.name} is here already. If this is someone else, give them another name.`;
  if (person.number && !(await askIfSame([groups[0], person], remark))) return false;
  return decide("/name", { name: person.name, faces, groups: groups.map((group) => group.number) }, `Named ${person.name}.`);
}

export async function join(one, other, remark) {
  const [gone, kept] = one.name && !other.name ? [other, one] : [one, other];
  if (!(await askIfSame([gone, kept], remark ?? `They become one${kept.name ? `, called ${kept.name}` : " group"}.`))) return false;
  return decide("/join", { group: gone.number, into: kept.number }, `Joined ${titleOf(gone)} with ${titleOf(kept)}.`);
}

export async function rename(person, offered = person.name) {
  const name = await askText(`Rename ${person.name}`, "Name", offered, "Rename");
  if (!name) return;
  const number = await get("/namesake", { name });
  if (!number || number === person.number) return decide("/person/rename", { name: person.name, new_name: name }, `Renamed to ${name}.`);
  const other = await get(`/everyone/${number}`);
  return (await join(person, other, `${other.name} is here already. If this is someone else, give them another name.`)) || rename(person, name);
}

export async function unmerge(name, person) {
  const isTaken = await get("/namesake", { name });
  const called = isTaken ? await askText(`Someone else is now called ${name}`, "Another name", name, "Part them") : name;
  return called && decide("/person/merge", { name, into: person.name, undo: true, new_name: called }, `${called} is a person of their own again.`);
}
