// Who is in files that the user drops. Each drop stays, with its answer, until it is cleared.

import { here } from "../address.js";
import { get } from "../api.js";
import { count, fill, h, latestOnly, redraw, sentence } from "../parts/dom.js";
import { dropZone, upload } from "../parts/dropping.js";
import { grid } from "../parts/grid.js";
import { dismiss, problemList, progressBar } from "../parts/jobs.js";
import { attempt, button } from "../parts/notices.js";
import { queued, thumbnailOf } from "../parts/pictures.js";
import { status } from "../status.js";
import { openViewer, viewerLink } from "../viewer/viewer.js";

const FETCH_EVERY = 1500;

export function identifyPage() {
  const [sections, answers] = [new Map(), h("div")];
  let awaited = null;

  async function take(files) {
    const job = await upload(files, { kind: "identify" });
    awaited = files.length === 1 ? job.id : null;
    await followJobs(true);
  }

  /** A single file opens by itself, unless the user has gone on to something else. */
  function openIfAwaited(job, [file]) {
    if (job.id !== awaited || job.state === "running") return;
    awaited = null;
    if (file?.size && here().path === "identify" && !here().params.has("view")) openViewer(file.file);
  }

  function followJobs(isDue) {
    const jobs = status.jobs.filter((job) => job.kind === "identify");
    for (const [id, section] of sections) {
      if (jobs.some((job) => job.id === id)) continue;
      section.element.remove();
      sections.delete(id);
    }
    return Promise.all(jobs.map((job) => {
      if (!sections.has(job.id)) answers.prepend(sections.set(job.id, dropSection(job, openIfAwaited)).get(job.id).element);
      return attempt(() => sections.get(job.id).follow(job, isDue));
    }));
  }

  return {
    element: h("div", {},
      h("h1", {}, "Identify"),
      h("p", { class: "soft" }, "These files do not join your library. Only a face that you name or correct is kept."),
      dropZone("Drop photos, clips or folders here.", take),
      answers),
    sequence: () => [...sections.values()].reverse().flatMap((section) => section.files.items.map(({ file }) => ({ file }))),
    followJobs: () => followJobs(false),
    refresh: () => followJobs(true),
  };
}

function dropSection(first, onFetched) {
  const files = grid({ side: 200, caption: 48, key: (file) => file.file, render: drawFile });
  const [progress, remarks] = [h("div"), h("div")];
  const fetchFiles = latestOnly(() => get(`/drops/${first.id}`));
  let [state, fetchedAt] = [null, 0];

  async function follow(job, isDue) {
    const isRunning = job.state === "running";
    if (job.state !== state) fill(progress, isRunning && progressBar(job, "Identifying"));
    progress.firstChild?.follow(job);
    if (!(isDue || job.state !== state || (isRunning && Date.now() - fetchedAt > FETCH_EVERY))) return;
    [state, fetchedAt] = [job.state, Date.now()];
    if (["failed", "cancelled"].includes(state)) {
      files.show([]);
      return fill(remarks, h("p", { class: job.error && "error" }, sentence(job.error ?? "cancelled. Nothing was kept")));
    }
    const drop = await fetchFiles().catch((error) => { if (!isRunning) throw error; });
    if (!drop) return;
    const problems = drop.files.filter((file) => file.error).map(({ source, error }) => ({ source, cause: error }));
    redraw(remarks, [problems, drop.passed_over], () => [
      problemList(problems, "could not be read", true),
      drop.passed_over > 0 && h("p", { class: "soft" }, `Passed over ${count(drop.passed_over, "file")} of other kinds, or from recycle bins, snapshots or previews.`),
    ]);
    files.show(drop.files.filter((file) => file.size));
    onFetched(job, drop.files);
  }

  const element = h("section", { class: "answer", "aria-label": first.title },
    h("div", { class: "row" }, h("h2", { class: "grow" }, first.title), button("Clear", () => dismiss(first))), progress, remarks, files);
  return { element, files, follow };
}

function drawFile({ file, source, faces, video: isVideo }) {
  const names = [...new Set(faces.map((face) => face.person).filter(Boolean))];
  const unknown = new Set(faces.filter((face) => !face.person).map((face) => face.company)).size;
  const who = [...names, unknown > 0 && `${unknown} unknown`].filter(Boolean).join(", ") || "No faces";
  return h("div", { class: "tile captioned" },
    viewerLink(file, null, { class: "frame", "aria-label": `${source}: ${who}` },
      queued([thumbnailOf(file, faces[0]?.key)]), isVideo && h("span", { class: "badges" }, h("span", {}, "▶ Clip"))),
    h("b", { class: "name", title: who }, who),
    h("span", { class: "name soft", title: source }, source.split("/").at(-1)));
}
