// Finding photos by who is in them, who is not, when they were taken, or a face that the user drops.

import { amend, here } from "../address.js";
import { get } from "../api.js";
import { askPerson } from "../parts/dialogs.js";
import { count, h, latestOnly, redraw, sentence, titleOf } from "../parts/dom.js";
import { download } from "../parts/downloading.js";
import { dropZone, upload } from "../parts/dropping.js";
import { dismiss } from "../parts/jobs.js";
import { button } from "../parts/notices.js";
import { cropOf, picture, portraitOf } from "../parts/pictures.js";
import { tileList, tileLoader } from "../parts/tiles.js";
import { jobOf } from "../status.js";
import { candidates } from "./adding.js";

export function searchPage() {
  const chips = { with: h("div", { class: "row" }), without: h("div", { class: "row" }) };
  const dates = { from: dateField("from"), to: dateField("to") };
  const [selfie, total] = [h("div", { class: "row selfie" }), h("p", { class: "soft grow", role: "status" }, "\u00a0")];
  const list = tileList((tiles) => [["Download", () => download(tiles, names)]], { asPhotos: true });
  const save = button("Download all", () => download(found, names), { class: "main", disabled: true });
  const [load, fetchAsked] = [tileLoader(), latestOnly(asked)];
  let [found, names, selfieState] = [[], [], undefined];

  function show(tiles, words, isWhole) {
    [found, total.textContent, save.disabled] = [tiles, words, !(isWhole && tiles.length)];
    list.show(tiles);
  }

  async function refresh(params) {
    for (const [key, field] of Object.entries(dates)) if (document.activeElement !== field) field.value = params.get(key) ?? "";
    selfieState = jobOf(params.get("selfie"))?.state;
    const wish = await fetchAsked(params);
    if (!wish) return;
    names = wish.with.map((person) => person.name).filter(Boolean);
    for (const key of ["with", "without"]) redraw(chips[key], wish[key], () => drawChips(key, wish[key]));
    redraw(selfie, wish.like, () => drawSelfie(wish.like));
    if (wish.like?.obstacle) return show([], wish.like.obstacle);
    const query = { with: wish.with.map(numberOf), without: wish.without.map(numberOf), from: params.get("from"), to: params.get("to"), like: wish.like?.file, face: wish.like?.chosen };
    await load("/search", query, (tiles, isWhole) => show(tiles, isWhole ? count(tiles.length, "result") : "Counting…", isWhole))
      .catch((error) => show([], sentence(error.message)));
  }

  const row = (label, content) => h("div", { class: "wish" }, h("span", { class: "soft" }, label), content);
  return {
    element: h("div", {},
      h("h1", {}, "Search"),
      h("div", { class: "card wishes" },
        h("div", {}, row("With", chips.with), row("Without", chips.without), row("Taken", h("div", { class: "row" }, dates.from, "to", dates.to))),
        selfie),
      h("div", { class: "row" }, total, save),
      list.element),
    sequence: list.sequence,
    followJobs: () => selfieState === jobOf(here().params.get("selfie"))?.state || refresh(here().params),
    refresh,
  };
}

const numberOf = (person) => person.number;

function dateField(key) {
  const field = h("input", { class: "date", "aria-label": key === "from" ? "From" : "To", placeholder: key === "from" ? "2019" : "2019-07", title: "Such as 2019, 2019-07 or 2019-07-14", onchange: () => amend({ [key]: field.value.trim() }) });
  return field;
}

/** The people and the face that the address names. Whoever has been erased since is left out. */
async function asked(params) {
  const people = async (key) => (await Promise.all(params.getAll(key).map((number) => get(`/everyone/${Number(number)}`).catch(() => null)))).filter(Boolean);
  const [present, absent, like] = await Promise.all([people("with"), people("without"), params.has("selfie") ? faceToFind(params) : null]);
  return { with: present, without: absent, like };
}

async function faceToFind(params) {
  const job = jobOf(params.get("selfie"));
  if (job?.state !== "done") return { obstacle: job?.state === "running" ? "Looking at your photo…" : "That photo has been cleared. Drop it again." };
  const [{ file, faces, error } = { faces: [] }] = (await get(`/drops/${job.id}`)).files;
  const keys = candidates(faces).map(([key]) => key);
  const chosen = keys.length === 1 ? keys[0] : keys.find((key) => String(key) === params.get("who"));
  const obstacle = keys.length ? "Several people are in this photo. Click the one to look for." : sentence(error ?? "no face was found in this photo");
  return { file, keys, chosen, obstacle: chosen === undefined && obstacle };
}

function drawChips(key, people) {
  async function add() {
    const { params } = here();
    const except = [...params.getAll("with"), ...params.getAll("without")].map(Number);
    const person = await askPerson(key === "with" ? "Who is in the photos?" : "Who is not in the photos?", { withGroups: true, except });
    if (person) amend({ [key]: [...people, person].map(numberOf) });
  }
  return [
    people.map((person) => button([h("span", { class: "frame round" }, picture(portraitOf(person), { class: "close" })), titleOf(person), " ×"],
      () => amend({ [key]: people.filter((other) => other !== person).map(numberOf) }), { class: "chip", "aria-label": `Remove ${titleOf(person)}` })),
    button("+ Person", add, { "aria-label": `Search ${key} a person` }),
  ];
}

function drawSelfie(like) {
  async function take(files) {
    if (files.length > 1) throw new Error("Drop one photo to search by.");
    amend({ selfie: (await upload(files, { kind: "search" })).id, who: null });
  }
  function clear() {
    const id = here().params.get("selfie");
    amend({ selfie: null, who: null });
    return jobOf(id) && dismiss({ id });
  }
  if (!like) return dropZone("Or drop a selfie, to find that face.", take, { many: false });
  return [
    like.keys?.map((key, index) => button(picture(cropOf(like.file, key), { class: "close" }), () => amend({ who: key }),
      { class: "frame pick", "aria-label": `Look for face ${index + 1}`, "aria-pressed": String(key === like.chosen) })),
    button("Remove the photo", clear),
  ];
}
