// Showing the page that the address names. A page is {element, refresh(params)}, and is kept while it may be gone back to.

import { here } from "./address.js";
import { addingPage } from "./pages/adding.js";
import { identifyPage } from "./pages/identify.js";
import { peoplePage } from "./pages/people.js";
import { personPage } from "./pages/person.js";
import { pilePage } from "./pages/pile.js";
import { referencePage } from "./pages/reference.js";
import { reviewPage } from "./pages/review.js";
import { searchPage } from "./pages/search.js";
import { undoButton } from "./parts/decisions.js";
import { $, fill, h, sentence } from "./parts/dom.js";
import "./parts/tray.js";
import { poll, status } from "./status.js";
import { followAddress } from "./viewer/viewer.js";

const PAGES = {
  people: peoplePage, person: personPage, faces: pilePage, add: addingPage,
  review: reviewPage, search: searchPage, identify: identifyPage, api: referencePage,
};
const MOST_KEPT = 8;
const kept = new Map();
const main = $("main");
let [page, shownAddress, isLoading, isDue, restUntil, timer] = [null, null, false, false, 0, 0];

async function route() {
  const { path, params } = here();
  params.delete("view");
  params.delete("face");
  if (shownAddress !== `#${path}?${params}`) {
    shownAddress = `#${path}?${params}`;
    const [wanted, scroll] = [pageAt(path), history.state?.scroll ?? 0];
    const isNew = wanted !== page;
    if (isNew) enter(wanted, path, scroll);
    if (path === "search") $("nav [data-pages=search]").href = shownAddress;
    isLoading = isNew;
    followAddress(page);
    await refresh();
    if (isNew && page === wanted && !scrollY) scrollTo(0, scroll);
    isLoading = false;
  }
  followAddress(page);
}

function pageAt(path) {
  const [kind, detail] = path.split("/");
  const found = kept.get(path) ?? (Object.hasOwn(PAGES, kind) ? PAGES[kind](detail) : peoplePage());
  kept.delete(path);
  kept.set(path, found);
  if (kept.size > MOST_KEPT) kept.delete(kept.keys().next().value);
  return found;
}

function enter(wanted, path, scroll) {
  page = wanted;
  for (const link of document.querySelectorAll("#top nav a")) {
    link.ariaCurrent = link.dataset.pages.split(" ").includes(path.split("/")[0]) ? "page" : null;
  }
  fill(main, page.element);
  page.enter?.();
  main.focus({ preventScroll: true });
  scrollTo(0, scroll);
}

async function refresh() {
  const [shown, start] = [page, Date.now()];
  isDue = false;
  try {
    await shown.refresh(here().params);
    if (shown === page && !shown.element.isConnected) fill(main, shown.element);
  } catch (error) {
    if (shown === page && !status.problem) {
      fill(main, h("div", { class: "empty" }, h("h1", {}, "This cannot be shown"), h("p", { role: "alert" }, sentence(error.message)), h("a", { href: "#people" }, "Back to People")));
    }
  }
  restUntil = Date.now() + 5 * (Date.now() - start); // A long list is not fetched again for each file that is indexed.
}

addEventListener("changed", ({ detail }) => {
  if (!page) return route();
  if (isDue && !detail.own) return;
  isDue = true;
  clearTimeout(timer);
  timer = setTimeout(refresh, detail.own ? 0 : restUntil - Date.now());
});
addEventListener("status", () => {
  $("#questions").hidden = !status.questions;
  if (!page && status.problem) fill(main, h("div", { class: "empty" }, h("h1", {}, "Not connected"), h("p", {}, status.problem)));
  page?.followJobs?.();
});
addEventListener("popstate", () => page && route());
addEventListener("scrollend", () => isLoading || history.replaceState({ ...history.state, scroll: scrollY }, ""));
// A file dropped beside a drop zone would otherwise replace the page.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());

history.scrollRestoration = "manual";
$("#top").append(undoButton());
poll();
