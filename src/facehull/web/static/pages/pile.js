// The faces that are with nobody: ungrouped, hidden or rejected. All can be brought back.

import { decide, hideFaces, moveFaces, someFaces } from "../parts/decisions.js";
import { count, h } from "../parts/dom.js";
import { facesOf, peopleList, tileList, tileLoader } from "../parts/tiles.js";
import { everyone } from "../status.js";
import { peopleTabs } from "./people.js";

const bringBack = (path) => (faces) => ["Bring back", () => decide(path, { faces }, `Brought back ${someFaces(faces)}.`)];
const name = (faces) => ["Name…", () => moveFaces(faces)];
const hide = (faces) => ["Hide", () => hideFaces(faces)];
const gather = (faces) => faces.length > 1 && ["Make a group", () => decide("/split", { faces }, `Made a group of ${someFaces(faces)}.`)];
const PILES = {
  ungrouped: ["Ungrouped faces", "that facehull could not place", [name, gather, hide]],
  hidden: ["Hidden faces", "of no interest to you", [bringBack("/unhide"), name]],
  rejected: ["Rejected faces", "that you took away from someone", [bringBack("/restore"), name]],
};

export function pilePage(asked) {
  const pile = Object.hasOwn(PILES, asked) ? asked : "ungrouped";
  const [title, about, actions] = PILES[pile];
  const total = h("p", { class: "soft" }, "\u00a0");
  const list = tileList((tiles) => actions.map((action) => action(facesOf(tiles))));
  const load = tileLoader();
  const groups = peopleList((members) => [
    ["Bring back", () => decide("/unhide", { groups: members.map((member) => member.number) }, `Brought back ${count(members.length, "group")}.`)],
  ], { section: () => "Groups", heading: () => "Groups" });

  return {
    element: h("div", {}, h("div", { class: "head" }, h("div", {}, h("h1", {}, title), total)), peopleTabs(`faces/${pile}`), groups.element, list.element),
    sequence: list.sequence,
    async refresh() {
      const hidden = pile === "hidden" ? (await everyone()).filter((member) => member.hidden) : [];
      groups.show(hidden);
      await load(`/piles/${pile}`, {}, (tiles, isWhole) => {
        const also = hidden.length ? `${count(hidden.length, "group")} and ` : "";
        if (isWhole) total.textContent = `${also}${count(tiles.length, "face")} ${about}.${also || tiles.length ? " Tick some to act on them." : ""}`;
        list.show(tiles);
      });
    },
  };
}
