// One person or group: their photos and moments by date, and what may be theirs.

import { amend, go } from "../address.js";
import { api, get } from "../api.js";
import { decide, giveFaces, hideFaces, join, moveFaces, nameGroups, rename, someFaces, unmerge } from "../parts/decisions.js";
import { ask, askPerson } from "../parts/dialogs.js";
import { count, h, latestOnly, redraw, titleOf } from "../parts/dom.js";
import { download } from "../parts/downloading.js";
import { addPhotos } from "../parts/dropping.js";
import { button, tell } from "../parts/notices.js";
import { picture, portraitOf } from "../parts/pictures.js";
import { facesOf, tileList, tileLoader, tileOf } from "../parts/tiles.js";
import { poll } from "../status.js";

const TABS = { all: "All", guesses: "Guesses", confirmed: "Confirmed", suggestions: "Suggestions", rejected: "Rejected" };
const NOTHING = {
  all: "No photos.", guesses: "No guesses: you have confirmed every face.", confirmed: "You have confirmed no face yet.",
  suggestions: "Nothing else looks like this person.", rejected: "You have taken no face away from this person.",
};

export function personPage(number) {
  const path = `/everyone/${Number(number)}`;
  const [identity, controls, tabs] = [h("div", { class: "identity grow" }), h("div", { class: "row" }), h("div", { class: "tabs" })];
  const [total, empty] = [h("p", { class: "soft" }, "\u00a0"), h("p", { class: "empty", hidden: true })];
  const list = tileList((tiles) => actionsFor(person, tab, tiles));
  const fetchPerson = latestOnly(() => get(path));
  const fetchSuggestions = latestOnly(() => get(`${path}/suggestions`));
  const load = tileLoader();
  const known = { all: null, suggestions: null, rejected: null };
  let [person, tab] = [null, "all"];

  function draw() {
    const shown = known[tab] ?? (tab in known ? null : known.all?.filter((tile) => tile.confirmed === (tab === "confirmed")));
    redraw(tabs, [tab, list.asPhotos, known.suggestions?.length], () => [
      Object.entries(TABS).map(([key, label]) => h("button", { "aria-pressed": String(key === tab), onclick: () => amend({ tab: key }) },
        key === "suggestions" && known.suggestions?.length ? `${label} (${known.suggestions.length})` : label)),
      h("span", { class: "grow" }),
      h("button", { class: "link", onclick: () => amend({ as: list.asPhotos ? "faces" : "photos" }) }, list.asPhotos ? "Show faces" : "Show photos"),
    ]);
    Object.assign(empty, { hidden: shown?.length !== 0, textContent: NOTHING[tab] });
    list.show(shown ?? []);
  }

  function takeAll(tiles, isWhole) {
    known.all = tiles;
    if (isWhole) {
      const filesWith = (test) => new Set(tiles.filter(test).map((tile) => tile.file)).size;
      const [photos, clips, confirmed] = [(tile) => !tile.isVideo, (tile) => tile.isVideo, (tile) => tile.confirmed].map(filesWith);
      total.textContent = `${count(photos, "photo")}${clips ? `, ${count(clips, "clip")}` : ""} · ${confirmed.toLocaleString("en")} confirmed by you`;
    }
    draw();
  }

  async function downloadAll() {
    await download((await get(`${path}/tiles`)).map(tileOf), person.name ? [person.name] : []);
  }

  return {
    element: h("div", {}, h("div", { class: "head" }, identity, controls), tabs, empty, list.element),
    sequence: list.sequence,
    async refresh(params) {
      const found = await fetchPerson();
      if (!found) return;
      const asked = Object.hasOwn(TABS, params.get("tab")) ? params.get("tab") : "all";
      if (asked !== tab) list.clear();
      [person, tab] = [found, asked];
      const isOwn = !["suggestions", "rejected"].includes(tab);
      list.asPhotos = (params.get("as") ?? (person.name && isOwn ? "photos" : "faces")) === "photos";
      Object.assign(list, { marksGuesses: isOwn && Boolean(person.name), isDated: tab !== "suggestions" });
      redraw(identity, person, () => drawIdentity(person, total));
      redraw(controls, person, () => drawControls(person, downloadAll));
      draw();
      if (tab === "rejected") known.rejected = (await get(`${path}/tiles`, { rejected: true })).map(tileOf);
      await load(`${path}/tiles`, {}, takeAll);
      const suggested = await fetchSuggestions();
      if (!suggested) return;
      known.suggestions = suggested.map(({ tile, group, faces }) => ({ ...tileOf(tile), group, note: group && `Group of ${faces}` }));
      draw();
    },
  };
}

function drawIdentity(person, total) {
  const parted = (name) => button(`Part from ${name}`, () => unmerge(name, person), { class: "link" });
  return [
    h("span", { class: "frame round" }, picture(portraitOf(person), { class: "close" })),
    h("div", {}, h("h1", {}, titleOf(person), person.hidden && " (hidden)"), total, person.name && h("div", { class: "row" }, person.merged.map(parted))),
  ];
}

function drawControls(person, downloadAll) {
  const groups = [person.number];
  async function merge() {
    const other = await askPerson(`Who is the same person as ${titleOf(person)}?`, { withGroups: true, except: groups });
    return other && join(person, other);
  }
  return [
    person.name ? button("Rename", () => rename(person)) : button("Add a name", () => nameGroups([person]), { class: "main" }),
    button("Merge with…", merge),
    button("Download", downloadAll),
    person.name && button("Add photos", () => addPhotos(person.name)),
    person.name && button("Take off the name", () => decide("/person/unname", { name: person.name }, `${person.name} is a group without a name again.`)),
    !person.name && (person.hidden
      ? button("Bring back", () => decide("/unhide", { groups }, "Brought back the group."))
      : button("Hide", () => decide("/hide", { groups }, "Hid the group."))),
    button("Erase…", () => erase(person), { class: "danger" }),
  ];
}

async function erase(person) {
  const faces = await get(`/everyone/${person.number}/erasable`);
  const isSure = await ask(`Erase ${titleOf(person)}?`, (answer) => [
    h("p", {}, `facehull forgets this person and ${count(faces, "face")} for good. This cannot be undone. Your photos stay as they are.`),
    button("Erase for good", () => answer(true), { class: "danger" }),
  ]);
  if (!isSure) return;
  tell("Erasing…");
  await api("DELETE", `/everyone/${person.number}`);
  go("#people");
  await poll(true);
  tell(`Erased ${count(faces, "face")}.`);
}

function actionsFor(person, tab, tiles) {
  const [faces, title] = [facesOf(tiles), titleOf(person)];
  const [yes, no] = person.name ? [`This is ${title}`, `Not ${title}`] : ["Keep in this group", "Not this person"];
  const move = ["Move to…", () => moveFaces(faces, [person.number])];
  if (tab === "rejected") return [["Bring back", () => decide("/restore", { faces, name: person.number }, `Took back the rejection of ${someFaces(faces)}.`)], [yes, () => giveFaces(faces, person)], move];
  if (tab === "suggestions") {
    const chosen = { faces: facesOf(tiles.filter((tile) => !tile.group)), groups: tiles.map((tile) => tile.group).filter(Boolean) };
    const accept = () => (person.name ? decide("/name", { name: person.name, ...chosen }, `Added to ${title}.`) : giveFaces(faces, person));
    return [[person.name ? yes : "Add to this group", accept], [no, () => decide("/reject", { name: person.number, ...chosen }, `That is not ${title}.`)]];
  }
  return [
    tiles.some((tile) => !tile.confirmed) && [yes, () => giveFaces(faces, person)],
    [no, () => decide("/reject", { name: person.number, faces }, `Took ${someFaces(faces)} away from ${title}.`)],
    move,
    ["Split off", () => decide("/split", { faces }, faces.length > 1 ? `Made a new group of ${someFaces(faces)}.` : "Split off 1 face.")],
    ["Hide", () => hideFaces(faces)],
    ["Download", () => download(tiles, person.name ? [person.name] : [])],
  ];
}
