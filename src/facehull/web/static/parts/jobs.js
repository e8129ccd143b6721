// A job's progress and its outcome, wherever it is shown.

import { api, post } from "../api.js";
import { poll } from "../status.js";
import { count, h } from "./dom.js";
import { button } from "./notices.js";

const MOST_LISTED = 200;

export const dismiss = (job) => post(`/jobs/${job.id}/dismiss`).then(() => poll());

/** It is made once and then follows the job, so that its button keeps the focus. */
export function progressBar(job, title) {
  const [words, bar] = [h("span", { class: "grow" }), h("progress", { "aria-label": title })];
  const cancel = button("Cancel", () => api("DELETE", `/jobs/${job.id}`).then(() => poll()));
  const element = h("div", { class: "progress" }, h("div", { class: "row" }, words, cancel), bar);
  element.follow = ({ activity, progress }) => {
    words.textContent = `${title}${activity === "Waiting" ? ", waiting" : ""}${progress ? `, ${Math.floor(100 * progress)}%` : "…"}`;
    if (progress) bar.value = progress;
    else bar.removeAttribute("value");
  };
  element.follow(job);
  return element;
}

export function problemList(problems, what, open = false) {
  return problems.length > 0 && h("details", { class: "problems", open },
    h("summary", {}, `${count(problems.length, "file")} ${what}`),
    h("ul", { tabindex: 0 },
      problems.slice(0, MOST_LISTED).map(({ source, cause }) => h("li", {}, h("b", {}, source), `: ${cause}`)),
      problems.length > MOST_LISTED && h("li", {}, `And ${problems.length - MOST_LISTED} more.`)));
}
