// Lists of photos and faces by date, and lists of people.

import { get } from "../api.js";
import { viewerLink } from "../viewer/viewer.js";
import { nameGroups } from "./decisions.js";
import { count, dateOf, h, titleOf } from "./dom.js";
import { grid } from "./grid.js";
import { button } from "./notices.js";
import { cropOf, portraitOf, queued, thumbnailOf } from "./pictures.js";
import { selectable } from "./selection.js";

const FIRST_PART = 200;

export const tileOf = ([file, faces, day, isVideo, confirmed]) => ({ file, faces, day, isVideo, confirmed });
export const facesOf = (tiles) => tiles.flatMap((tile) => tile.faces);

/** `asPhotos` shows whole pictures in place of faces, and `marksGuesses` says which faces are not confirmed. */
export function tileList(actionsFor, options = {}) {
  const tiles = grid({
    key: (tile) => tile.faces[0] ?? -tile.file,
    look: (tile) => JSON.stringify([tile, list.asPhotos, list.marksGuesses]),
    section: (tile) => (list.isDated ? (tile.day ?? "none").slice(0, 7) : ""),
    heading: (tile) => dateOf(tile.day, { month: "short" }),
    sharesRows: true,
    render: (tile) => drawTile(tile, list),
  });
  const selection = selectable(tiles, actionsFor);
  const list = {
    isDated: true,
    ...options,
    element: h("div", {}, selection.bar, tiles),
    clear: selection.clear,
    sequence: () => tiles.items.map(({ file, faces }) => ({ file, face: faces[0] })),
    show(items) {
      tiles.side = list.asPhotos ? 170 : 112;
      tiles.show(items);
      selection.update();
    },
  };
  return list;
}

/** Gives a function that hands `take` the first tiles of a new list at once, then all, and says which they are. */
export function tileLoader() {
  let [latest, loaded] = [0, null];
  return async (path, query, take) => {
    const [turn, asked] = [++latest, JSON.stringify([path, query])];
    for (const limit of asked === loaded ? [-1] : [FIRST_PART, -1]) {
      const rows = await get(path, { ...query, limit });
      if (turn !== latest) return;
      loaded = asked;
      take(rows.map(tileOf), rows.length !== limit);
      if (rows.length !== limit) return;
    }
  };
}

function drawTile({ file, faces, day, isVideo, confirmed, note }, { asPhotos, marksGuesses }) {
  const crop = faces.length > 0 && cropOf(file, faces[0]);
  const isGuess = marksGuesses && !confirmed;
  const label = `${isVideo ? "Clip" : "Photo"}, ${dateOf(day, { day: "numeric" })}${isGuess ? ", a guess" : ""}`;
  return h("div", { class: "tile" },
    viewerLink(file, faces[0], { class: "frame", "aria-label": label },
      queued([asPhotos && thumbnailOf(file, faces[0], true), crop], { class: asPhotos ? null : "close" }),
      asPhotos && crop && h("span", { class: "inset" }, queued([crop], { class: "close" })),
      h("span", { class: "badges" },
        isVideo && h("span", {}, faces.length > 1 ? `▶ ${count(faces.length, "moment")}` : "▶ Clip"),
        note && h("span", {}, note),
        isGuess && h("span", { class: "guess" }, "Guess"))));
}

export function peopleList(actionsFor, options) {
  const people = grid({ side: 128, caption: 56, key: (member) => member.number, render: drawMember, ...options });
  const selection = selectable(people, actionsFor);
  return {
    element: h("div", {}, selection.bar, people),
    show(members) {
      people.show(members);
      selection.update();
    },
  };
}

function drawMember(member) {
  const href = `#person/${member.number}`;
  return h("div", { class: "tile member" },
    h("a", { href, class: "frame", "aria-label": titleOf(member) }, queued([portraitOf(member)], { class: "close" })),
    member.name
      ? h("a", { href, class: "name", tabindex: -1, "aria-hidden": "true", title: member.name }, member.name)
      : button("Add a name", () => nameGroups([member]), { class: "name link", "aria-label": `Add a name to ${titleOf(member)}` }),
    h("span", { class: "soft" }, count(member.faces, "face")));
}
