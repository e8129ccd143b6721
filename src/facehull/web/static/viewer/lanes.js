// Who is on screen when: a lane for each person, with a second row wherever two of their bars would meet.

import { clock, h, place } from "../parts/dom.js";
import { nameOf, personKey } from "./panel.js";

const LEAST_SHARE = 0.008;

export function drawLanes(faces, chosen, length, onChoose) {
  const tracks = faces.filter((face) => face.end).map((face) => ({ ...face, until: Math.max(face.end, face.start + LEAST_SHARE * length) }));
  const bar = (track) => place(
    h("button", { class: track.person ? "named" : null, "aria-pressed": String(track.key === chosen), "aria-label": `${nameOf(track)}, ${clock(track.start)} to ${clock(track.end)}`, onclick: () => onChoose(track.key) }),
    { left: `${(100 * track.start) / length}%`, width: `${(100 * (track.until - track.start)) / length}%` });
  return [...Map.groupBy(tracks, personKey).values()].toSorted((a, b) => !a[0].person - !b[0].person).map((own) =>
    h("div", { class: "lane" }, h("span", { class: "name" }, nameOf(own[0])), h("div", {}, rowsOf(own).map((row) => h("div", { class: "track" }, row.map(bar))))));
}

function rowsOf(tracks) {
  const rows = [];
  for (const track of tracks.toSorted((a, b) => a.start - b.start)) {
    const free = rows.find((row) => row.at(-1).until <= track.start + 1e-3);
    if (free) free.push(track);
    else rows.push([track]);
  }
  return rows;
}
