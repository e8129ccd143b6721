// The whole photo or clip, over any page. The address says which file, and which of its faces is chosen.

import { amend, amended, go, here } from "../address.js";
import { get } from "../api.js";
import { decide, undoButton } from "../parts/decisions.js";
import { askPerson } from "../parts/dialogs.js";
import { $, dateOf, fill, h, isTyping, latestOnly, sentence } from "../parts/dom.js";
import { attempt, tell } from "../parts/notices.js";
import { cropOf, picture } from "../parts/pictures.js";
import { media } from "../status.js";
import { panel } from "./panel.js";
import { player } from "./player.js";
import { stage } from "./stage.js";

const [SCREEN_SIDE, FULL_SIDE] = [1920, 8192];
const fetchScene = latestOnly((file) => get(`/files/${encodeURIComponent(file)}`).catch((error) => ({ source: "", faces: [], missing: error.message })));
let open = null;

export function viewerLink(file, face, attributes, ...children) {
  function onclick(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    openViewer(file, face);
  }
  return h("a", { href: amended({ view: file, face }), ...attributes, onclick }, children);
}

export function openViewer(file, face = null) {
  go(amended({ view: file, face }), { scroll: scrollY, isOverPage: true });
}

export function followAddress(page) {
  const { params } = here();
  if (!params.has("view")) open = open?.close();
  else (open ??= viewer()).show(params.get("view"), params.has("face") ? Number(params.get("face")) : null, page);
}

addEventListener("changed", () => open?.reload());
addEventListener("keydown", (event) => open && !$("dialog") && !isTyping(event) && open.onkey(event));
const undo = undoButton();

function viewer() {
  const opener = document.activeElement;
  const leave = () => (history.state?.isOverPage ? history.back() : amend({ view: null, face: null }));
  const tool = (sign, label, onclick, kind = "quiet") => h("button", { class: kind, "aria-label": label, title: label, onclick }, sign);
  const [title, view, side] = [h("div", { class: "title grow" }), h("div", { class: "view" }), panel(choose)];
  const [back, next] = [tool("‹", "Previous", () => step(-1)), tool("›", "Next", () => step(1))];
  const mark = h("button", { "aria-pressed": "false", onclick: () => setMarking(mark.ariaPressed !== "true") }, "Mark a missed face");
  const tools = h("div", { class: "row" }, tool("−", "Zoom out", () => shown.zoomBy(1 / 1.5)), tool("+", "Zoom in", () => shown.zoomBy(1.5)), mark);
  const element = h("div", { class: "viewer", role: "dialog", "aria-label": "Viewer", tabindex: -1 },
    h("div", { class: "bar row" }, tool("×", "Close the viewer", leave), title, back, next, tools, undo), view, side.element);
  let [file, key, scene, shown, clip, sequence, position] = [null, null, null, null, null, [], -1];

  function choose(chosen, seeks = true) {
    amend({ face: chosen });
    if (seeks) clip?.seek(scene.faces.find((face) => face.key === chosen).time);
  }

  function step(by) {
    const wanted = position >= 0 && sequence[position + by];
    if (!wanted) return;
    position += by;
    amend({ view: wanted.file, face: wanted.face });
  }

  function setMarking(isOn) {
    mark.ariaPressed = isOn;
    shown?.setMarking(isOn);
    if (isOn) {
      clip?.pause();
      tell("Drag a box around the face.");
    }
  }

  async function nameBox(box) {
    const [where, at] = [file, clip?.time()];
    const person = await askPerson("Who is this?", { allowsNew: true });
    setMarking(false);
    if (!person) return;
    const { faces } = await decide(`/files/${where}/box`, { name: person.name, box, at }, `Marked ${person.name}.`);
    const marked = (await get(`/files/${where}`)).faces.find((face) => faces.includes(face.id));
    if (marked && where === file && element.isConnected) choose(marked.key, false);
  }

  function mount() {
    clip?.close();
    [clip, shown, tools.hidden] = [null, null, Boolean(scene.missing)];
    setMarking(false);
    fill(title, h("h2", {}, scene.source || "Not found"), scene.taken && h("span", { class: "soft" }, dateOf(scene.taken, { day: "numeric" })));
    const chosen = scene.faces.find((face) => face.key === key) ?? scene.faces[0];
    if (scene.missing) {
      const words = chosen ? `This cannot be shown whole: ${scene.missing}` : scene.missing;
      return fill(view, h("div", { class: "empty" }, chosen && picture(cropOf(file, chosen.key)), h("p", {}, sentence(words))));
    }
    const source = (length) => media(`/files/${file}/picture`, { side: length });
    clip = scene.video ? player(file, scene, chosen?.time ?? 0, { onTime: draw, onChoose: choose }) : null;
    const content = clip?.video ?? h("img", { src: source(SCREEN_SIDE), alt: scene.source, draggable: "false" });
    const whole = !clip && Math.max(...scene.size) > SCREEN_SIDE && source(FULL_SIDE);
    shown = stage(content, scene.size, {
      onChoose: (clicked) => { clip?.pause(); choose(clicked, false); },
      onMarked: (box) => attempt(() => nameBox(box)),
      onZoomed: (pixels) => whole && pixels > SCREEN_SIDE && !content.src.endsWith(whole) && (content.src = whole),
    });
    fill(view, shown.element, clip?.controls);
  }

  function draw() {
    shown?.showFaces(clip ? clip.facesInView(scene.faces) : scene.faces.filter((face) => face.box[2]), key);
  }

  function update() {
    draw();
    clip?.showLanes(scene.faces, key);
    side.show(file, scene, key);
  }

  async function reload() {
    const [asked, found] = [file, await fetchScene(file)];
    if (!found || asked !== file || !element.isConnected) return;
    const isNew = scene?.file !== file || scene.missing !== found.missing;
    scene = { ...found, file };
    if (isNew) mount();
    update();
  }

  document.body.insertBefore(element, $("#tray"));
  $("main").inert = $("#top").inert = true;
  element.focus();
  return {
    reload,
    show(wanted, face, page) {
      const isOther = wanted !== file;
      [file, key] = [wanted, face];
      // The list is taken once: a face that is corrected leaves the page's, and Next must still know its place.
      if (position < 0) {
        sequence = page.sequence?.() ?? [];
        position = sequence.findIndex((each) => String(each.file) === file && (each.face ?? key) === key);
      }
      back.hidden = next.hidden = position < 0 || sequence.length < 2;
      [back.ariaDisabled, next.ariaDisabled] = [position === 0, position === sequence.length - 1];
      if (isOther) reload();
      else if (scene?.file === file) update();
    },
    onkey(event) {
      if (event.ctrlKey || event.metaKey || event.altKey || (event.target.type === "range" && event.key !== "Escape")) return;
      const keys = {
        Escape: () => (mark.ariaPressed === "true" ? setMarking(false) : leave()),
        ArrowLeft: () => step(-1), ArrowRight: () => step(1),
        "+": () => shown?.zoomBy(1.5), "-": () => shown?.zoomBy(1 / 1.5),
        " ": !event.target.matches("button, a") && clip?.toggle,
      };
      if (!keys[event.key]) return;
      event.preventDefault();
      keys[event.key]();
    },
    close() {
      clip?.close();
      element.remove();
      $("main").inert = $("#top").inert = false;
      (opener.isConnected ? opener : $("main")).focus({ preventScroll: true });
    },
  };
}
