// Beside the picture: the chosen face, what can be said of it and why it has its name, and the file's other faces.

import { amended } from "../address.js";
import { get } from "../api.js";
import { decide, hideFaces, nameGroups } from "../parts/decisions.js";
import { askPerson } from "../parts/dialogs.js";
import { clock, count, h, latestOnly, redraw, titleOf } from "../parts/dom.js";
import { button } from "../parts/notices.js";
import { cropOf, picture } from "../parts/pictures.js";

export const nameOf = (face) => (face.label === "hidden" ? "Hidden" : (face.person ?? (face.group ? `Group ${face.group}` : "Unknown")));
export const personKey = (face) => (face.label === "hidden" ? "hidden" : (face.group ?? `stranger ${face.company ?? ""}`));

export function panel(onChoose) {
  const [card, reasons, others] = [h("div"), h("div", { class: "reasons" }), h("div")];
  const chosen = h("section", { class: "card chosen", "aria-label": "Chosen face" }, card, reasons);
  const fetchReasons = latestOnly((file, key) => get(`/files/${file}/faces/${key}/reasons`).catch(() => null));

  async function show(file, scene, key) {
    const face = scene.faces.find((each) => each.key === key);
    const firsts = scene.video ? [...Map.groupBy(scene.faces, personKey).values()].map(([first]) => first) : scene.faces.toSorted((a, b) => a.box[0] - b.box[0]);
    redraw(others, [file, key, firsts.map((each) => [each.key, nameOf(each)])], () => drawOthers(file, scene, firsts, key, onChoose));
    chosen.hidden = !face;
    if (!face) return;
    const alike = scene.video && (face.group || face.company) ? scene.faces.filter((each) => personKey(each) === personKey(face)) : [face];
    const look = card.look;
    redraw(card, [file, { ...face, path: null }, alike.length], () => drawCard(file, face, alike));
    if (card.look !== look) redraw(reasons, null, () => null);
    const why = await fetchReasons(file, key);
    if (why !== undefined) redraw(reasons, [file, key, why], () => why && drawReasons(face, why));
  }

  return { element: h("div", { class: "panel", tabindex: -1 }, chosen, others), show };
}

function drawOthers(file, scene, faces, key, onChoose) {
  const advice = faces.length ? "Click a face to name or correct it." : "No face was found here.";
  return scene.source && [
    h("h3", {}, scene.video ? "In this clip" : "In this photo"),
    h("p", { class: "soft" }, advice),
    scene.error && h("p", { class: "error" }, scene.error),
    h("div", { class: "faces" }, faces.map((face) => h("button", { "aria-pressed": String(face.key === key), title: nameOf(face), onclick: () => onChoose(face.key) },
      h("span", { class: "frame" }, picture(cropOf(file, face.key), { class: "close" })), h("span", { class: "name" }, nameOf(face))))),
  ];
}

function drawCard(file, face, alike) {
  const { group, person, label } = face;
  const all = h("input", { type: "checkbox" });
  const meant = () => (all.checked ? alike : [face]);
  const [keys, ids] = [() => meant().map((each) => each.key), () => meant().map((each) => each.id).filter(Boolean)];
  const name = (called) => decide(`/files/${file}/name`, { name: called, keys: keys() }, `That is ${called}.`);
  const choose = () => askPerson("Who is this?", { allowsNew: true }).then((other) => other && name(other.name));
  const reject = () => decide(`/files/${file}/reject`, { person: group, keys: keys() }, `That is not ${nameOf(face)}.`);
  const standing = label === "is" ? `Confirmed by you${face.set_aside ? `, but set aside: ${face.set_aside}` : ""}` : person ? "A guess" : group ? "No name yet" : label === "hidden" ? "Of no interest" : "Not recognised";
  return [
    h("div", { class: "identity" },
      h("span", { class: "frame" }, picture(cropOf(file, face.key), { class: "close" })),
      h("div", {},
        h("h3", {}, group ? h("a", { href: `#person/${group}` }, nameOf(face)) : nameOf(face)),
        h("p", { class: "soft" }, standing),
        face.end && h("p", { class: "soft" }, `${clock(face.start)} to ${clock(face.end)}`))),
    alike.length > 1 && h("label", { class: "choice" }, all, `All ${count(alike.length, "moment")} of them in this clip`),
    h("div", { class: "row" },
      person && label !== "is" && button(`This is ${person}`, () => name(person), { class: "main" }),
      group && !person && button("Name this group…", () => nameGroups([{ number: group }]), { class: "main" }),
      group && button(person ? `Not ${person}` : "Not in this group", reject),
      button(group ? "Someone else…" : "Name…", choose, { class: group ? null : "main" }),
      face.id && (label === "hidden" ? button("Bring back", () => decide("/unhide", { faces: ids() }, "Brought back.")) : button("Hide", () => hideFaces(ids())))),
    face.rejected.map(([number, called]) => h("p", { class: "soft" }, `You said that this is not ${titleOf({ number, name: called })}. `,
      button("Take that back", () => decide("/restore", { faces: [face.id], name: number }, "Took that back."), { class: "link" }))),
  ];
}

function drawReasons(face, { score, explanation }) {
  const { closest, threshold, runner_up: rival, runner_up_score: rivalScore } = explanation;
  const support = new Map(explanation.support.filter((each) => each.name === closest && each.face_id !== face.id).map((each) => [each.face_id, each.file]));
  const verdict = score >= threshold ? "" : face.person === closest && face.label !== "is" ? " It has the name from the faces that it is grouped with." : " That is too little.";
  return [
    h("h4", {}, "Why"),
    h("p", {}, `Most like ${closest}: ${score.toFixed(2)}, where a name needs ${threshold.toFixed(2)}.${verdict}`),
    rival && rivalScore <= score && h("p", { class: "soft" }, `Next is ${rival}: ${rivalScore.toFixed(2)}.`),
    h("div", { class: "row" }, [...support].map(([id, file]) => h("a", { class: "frame pick", href: amended({ view: file, face: id }), "aria-label": `A face of ${closest} that this one is like` },
      picture(cropOf(file, id), { class: "close" })))),
  ];
}
