// The corner in which jobs show their progress on every page, and say how they ended.

import { here } from "../address.js";
import { get } from "../api.js";
import { media, status } from "../status.js";
import { $, count, fill, h, redraw, sentence } from "./dom.js";
import { awaited } from "./downloading.js";
import { dismiss, problemList, progressBar } from "./jobs.js";
import { attempt, button, notice } from "./notices.js";

const [MOST_NAMED, QUIET_FOR, NEWS_FOR] = [5, 4000, 30_000];
const TITLES = { index: "Reading your folders", identify: "Identifying", add: "Adding", search: "Searching by", download: "Preparing" };
const cards = new Map();
const markSeen = (job) => sessionStorage.setItem(job.id, "seen");
const trouble = h("div");
$("#tray").append(trouble, notice);

addEventListener("status", () => {
  redraw(trouble, status.problem, () => status.problem && h("p", { class: "card error", role: "alert" }, status.problem));
  const shown = status.jobs.filter(belongsHere);
  for (const [id, card] of cards) {
    if (shown.some((job) => job.id === id)) continue;
    card.remove();
    cards.delete(id);
  }
  for (const job of shown) {
    if (!cards.has(job.id)) cards.set(job.id, $("#tray").insertBefore(h("div", { class: "card" }), trouble));
    follow(cards.get(job.id), job);
  }
});

function belongsHere(job) {
  const { path } = here();
  if (job.kind === "index") return job === status.jobs.findLast((each) => each.kind === "index");
  if (path === `add/${job.id}` && job.state !== "running") markSeen(job);
  if (sessionStorage.getItem(job.id)) return false;
  if (job.kind === "add") return path !== `add/${job.id}`;
  return job.kind === "download" || (job.state === "running" && path !== job.kind);
}

function follow(card, job) {
  if (card.state === job.state) return card.firstChild?.follow?.(job);
  card.state = job.state;
  if (job.state === "running") return fill(card, progressBar(job, [TITLES[job.kind], job.title].join(" ").trim()));
  const close = button("×", () => Promise.all(likeIt(job).map(dismiss)), { class: "quiet", "aria-label": "Close" });
  attempt(async () => {
    const outcome = await outcomeOf(job, close);
    fill(card, h("div", { class: "row top" }, h("div", { class: "grow", role: "status" }, outcome), close));
  });
}

const likeIt = (job) => (job.kind === "index" ? status.jobs.filter((each) => each.kind === "index" && each.state !== "running") : [job]);

/** The time runs from the user's next move, since they may have been away. */
function closeLater(close, delay) {
  for (const type of ["pointermove", "keydown"]) addEventListener(type, () => setTimeout(() => close.isConnected && close.click(), delay), { once: true });
  addEventListener("hashchange", () => close.isConnected && close.click(), { once: true }); // On a phone it covers the next page.
}

async function outcomeOf(job, close) {
  if (job.state === "failed") return h("p", { class: "error" }, sentence(job.error));
  if (job.state === "cancelled") {
    closeLater(close, 2 * QUIET_FOR);
    return h("p", {}, job.kind === "index" ? "Stopped. “Look for new files” goes on from here." : "Cancelled. Nothing was kept.");
  }
  if (job.kind === "add") return h("p", {}, `The files of ${job.title} are read. `, h("a", { href: `#add/${job.id}` }, "See what was added"));
  const { result } = await get(`/jobs/${job.id}`);
  return job.kind === "index" ? news(result, close) : readyDownload(job, result);
}

function news(account, close) {
  const [named, groups] = [Object.entries(account.found), Object.values(account.groups)];
  const files = ["new", "changed", "moved", "copied", "gone", "excluded"].filter((kind) => account[kind]).map((kind) => `${account[kind].toLocaleString("en")} ${kind}`);
  const found = [
    ...named.slice(0, MOST_NAMED).map(([name, faces]) => `${name} (${faces})`),
    named.length > MOST_NAMED && count(named.length - MOST_NAMED, "other person", "other people"),
    groups.length > 0 && `${count(groups.length, "group")} without a name`,
    account.loose > 0 && count(account.loose, "ungrouped face"),
  ].filter(Boolean);
  const sources = Object.keys(account.imported);
  const isImported = account.tagged > 0 || Object.keys(account.placed).length > 0;
  const needsReading = ["unreadable", "offline", "lost_boxes", "unread_tags"].some((kind) => account[kind].length);
  if (!needsReading) closeLater(close, files.length || isImported ? NEWS_FOR : QUIET_FOR);
  return [
    h("p", {}, h("b", {}, files.length ? `Files: ${files.join(", ")}.` : "No new files.")),
    found.length > 0 && h("p", {}, `Found: ${found.join(", ")}.`),
    isImported && h("p", {}, `Took names from ${sources.join(" and ") || "other programs"}. Undo takes them back.`),
    account.unclear.length > 0 && h("p", {}, `The names of ${count(account.unclear.length, "group")} are unclear. `, h("a", { href: "#review" }, "Review")),
    account.offline.map(({ folder, files: number }) => h("p", {}, `${folder} is offline. Nothing of its ${count(number, "file")} was dropped.`)),
    problemList(account.unreadable, "could not be read"),
    problemList(account.unread_tags, "with names that could not be read"),
    problemList(account.lost_boxes, "lost a drawn box"),
  ];
}

function readyDownload(job, { files, problems }) {
  const link = h("a", { href: media(`/downloads/${job.id}`), download: "" }, `Save ${job.title}.zip`);
  if (awaited.delete(job.id)) link.click();
  if (!problems.length) setTimeout(() => markSeen(job), 2 * QUIET_FOR); // Dismissing it would cut off the saving.
  return [h("p", {}, `${count(files, "file")} ready. `, link), problemList(problems, "left out or cut short")];
}
