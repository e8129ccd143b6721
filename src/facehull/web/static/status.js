// How the library and the jobs stand. "status" is sent at each answer, and "changed" when the library has changed.

import { get, parameters } from "./api.js";

const [WHILE_BUSY, AT_REST] = [400, 1500];
export const status = { jobs: [], problem: null };
let [timer, asked, answered, busyUntil, members] = [0, 0, 0, 0, null];

/** `own` says that the user has just done something, and waits to see it. */
export async function poll(own = false) {
  clearTimeout(timer);
  const [turn, version] = [++asked, status.version];
  const news = await get("/status").then((answer) => ({ ...answer, problem: null }), (error) => ({ problem: error.message }));
  if (turn > answered) Object.assign(status, news);
  answered = Math.max(answered, turn);
  if (own) busyUntil = Date.now() + 3000;
  if (own || version !== status.version) {
    members = null;
    dispatchEvent(new CustomEvent("changed", { detail: { own } }));
  }
  dispatchEvent(new Event("status"));
  clearTimeout(timer);
  const isBusy = Date.now() < busyUntil || status.jobs.some((job) => job.state === "running");
  timer = setTimeout(() => document.hidden || poll(), isBusy ? WHILE_BUSY : AT_REST);
}

document.addEventListener("visibilitychange", () => document.hidden || poll());

/** The address of a picture, a clip or a download. */
export const media = (path, query) => `/api${path}?${parameters({ ...query, key: status.media_key })}`;

export const jobOf = (id) => status.jobs.find((job) => job.id === id);

export function everyone() {
  members ??= get("/everyone").then(
    (rows) => rows.map(([number, name, hidden, faces]) => ({ number, name, hidden, faces })),
    (error) => { members = null; throw error; });
  return members;
}
