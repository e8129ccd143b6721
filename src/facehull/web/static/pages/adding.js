// What became of the files that were added to a person. Where it is unclear who is meant, the user points at the face.

import { go } from "../address.js";
import { get } from "../api.js";
import { decide, join } from "../parts/decisions.js";
import { count, fill, h, latestOnly, redraw, sentence } from "../parts/dom.js";
import { dismiss, problemList, progressBar } from "../parts/jobs.js";
import { attempt, button } from "../parts/notices.js";
import { cropOf, picture, thumbnailOf } from "../parts/pictures.js";
import { jobOf } from "../status.js";
import { viewerLink } from "../viewer/viewer.js";

const MOST_SHOWN = 24;

/** The people in a dropped file from left to right, each as the keys of their faces. */
export function candidates(faces) {
  const byPerson = Map.groupBy(faces.toSorted((a, b) => a.box[0] - b.box[0]), (face) => face.company ?? -face.key);
  return [...byPerson.values()].map((own) => own.map((face) => face.key));
}

export function addingPage(id) {
  const [title, progress, outcome] = [h("h1", {}, "Adding"), h("div"), h("div", { tabindex: -1 })];
  const declined = new Set();
  const fetchDrop = latestOnly(async () => {
    const drop = await get(`/drops/${id}`);
    const other = drop.looks_like && (await get(`/everyone/${drop.looks_like}`).catch(() => null));
    return { ...drop, other, person: await get("/namesake", { name: drop.name }) };
  });
  let state;

  async function refresh() {
    const job = jobOf(id);
    state = job?.state;
    if (job) title.textContent = `Adding ${job.title}`;
    fill(progress, state === "running" && progressBar(job, "Reading the files"));
    if (state === "done") {
      const drop = await fetchDrop();
      if (drop) redraw(outcome, [drop, [...declined]], () => drawOutcome(id, drop, declined, refresh));
    } else if (state !== "running") {
      const words = job ? (job.error ?? "cancelled. Nothing was added") : "these files have been cleared";
      redraw(outcome, words, () => [h("p", {}, sentence(words)), h("a", { href: "#people" }, "Back to People")]);
    }
  }

  return {
    element: h("div", { class: "prose" }, title, progress, outcome),
    followJobs: () => (jobOf(id)?.state === state ? progress.firstChild?.follow(jobOf(id)) : attempt(refresh)),
    refresh,
  };
}

function drawOutcome(id, { name, person, other, files }, declined, refresh) {
  const theirs = (file) => file.faces.find((face) => face.label === "is" && face.group === person);
  const added = files.filter(theirs);
  const unclear = files.filter((file) => file.faces.length && !theirs(file) && !declined.has(file.file));
  const problems = files.filter((file) => file.error || !file.faces.length).map(({ source, error }) => ({ source, cause: error ?? "no face found" }));
  const link = (file) => viewerLink(file.file, theirs(file).key, { class: "frame pick", "aria-label": file.source }, picture(cropOf(file.file, theirs(file).key), { class: "close" }));
  return [
    h("p", { role: "status" }, `Added from ${added.length.toLocaleString("en")} of ${count(files.length, "file")}.`),
    h("div", { class: "row" }, added.slice(0, MOST_SHOWN).map(link)),
    person && other?.name && other.number !== person && h("section", { class: "card" },
      h("h2", {}, `${name} looks like ${other.name}`),
      h("p", {}, `Until now facehull took these faces for ${other.name}. If they are one person, join them.`),
      button(`Join with ${other.name}…`, () => join({ number: person, name }, other))),
    problemList(problems, "could not be used", true),
    unclear.slice(0, MOST_SHOWN).map((file) => drawQuestion(file, name, () => { declined.add(file.file); return refresh(); })),
    h("div", { class: "row" }, button("Done", () => { go(person ? `#person/${person}` : "#people"); return dismiss({ id }); }, { class: unclear.length ? null : "main" })),
  ];
}

function drawQuestion({ file, source, faces, status }, name, decline) {
  const people = candidates(faces);
  const choose = (keys) => decide(`/files/${file}/name`, { name, keys }, `Added to ${name}.`);
  return h("section", { class: "card which", "aria-label": source },
    viewerLink(file, null, { "aria-label": `Open ${source}` }, picture(thumbnailOf(file, faces[0].key))),
    h("div", {},
      h("h2", {}, people.length > 1 ? `Which one is ${name}?` : `Is this ${name}?`),
      h("p", { class: "soft" }, status === "set aside" ? `${source} looks like someone else, so it is not used. Click the face if it is ${name}.` : `Click the face in ${source}.`),
      h("div", { class: "row" },
        people.map((keys, index) => button(picture(cropOf(file, keys[0]), { class: "close" }), () => choose(keys), { class: "frame pick", "aria-label": `Face ${index + 1} is ${name}` })),
        button(people.length > 1 ? "None of them" : "No", decline))));
}
