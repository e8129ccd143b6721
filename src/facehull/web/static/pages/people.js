// Everyone in the library: named people first, then the groups that have no name yet.

import { amend } from "../address.js";
import { post } from "../api.js";
import { decide, join, nameGroups } from "../parts/decisions.js";
import { count, h, latestOnly, redraw } from "../parts/dom.js";
import { addPerson } from "../parts/dropping.js";
import { button } from "../parts/notices.js";
import { matching } from "../parts/person-field.js";
import { peopleList } from "../parts/tiles.js";
import { everyone, poll, status } from "../status.js";

export function peopleTabs(current) {
  const tabs = { people: "People", "faces/ungrouped": "Ungrouped", "faces/hidden": "Hidden", "faces/rejected": "Rejected" };
  return h("nav", { class: "tabs", "aria-label": "Kinds of faces" },
    Object.entries(tabs).map(([path, label]) => h("a", { href: `#${path}`, "aria-current": path === current && "page" }, label)));
}

export function peoplePage() {
  const search = h("input", { type: "search", "aria-label": "Find a person", placeholder: "Find a person", oninput: () => amend({ q: search.value }) });
  const index = button("Look for new files", () => post("/index").then(() => poll(true)));
  const [total, empty] = [h("p", { class: "soft" }, "\u00a0"), h("div")];
  const list = peopleList(actionsFor, { section: (member) => (member.name ? "Named" : "Without a name"), heading: (member) => (member.name ? "Named" : "Without a name") });
  const fetchAll = latestOnly(everyone);
  // While the user looks at them, people keep their places, however their counts change.
  let [places, members] = [new Map(), null];

  function drawEmpty() {
    const isIndexing = status.jobs.some((job) => job.kind === "index" && job.state === "running");
    Object.assign(index, { hidden: !status.can_index, disabled: isIndexing });
    const advice = isIndexing ? "Your photos are being read. People will appear here." : "Add a person from a few photos, or start facehull on a folder of photos.";
    const words = members?.length === 0 ? ["Nobody here yet", advice] : null;
    redraw(empty, words, () => words && h("div", { class: "empty" }, h("h2", {}, words[0]), h("p", {}, words[1])));
  }

  return {
    element: h("div", {},
      h("div", { class: "head" }, h("div", { class: "grow" }, h("h1", {}, "People"), total), h("div", { class: "row" }, search, button("Add a person", addPerson), index)),
      peopleTabs("people"), empty, list.element),
    enter: () => history.state || (places = new Map()),
    followJobs: drawEmpty,
    async refresh(params) {
      if (document.activeElement !== search) search.value = params.get("q") ?? "";
      const all = await fetchAll();
      if (!all) return;
      members = all.filter((member) => !member.hidden);
      for (const { number } of members) if (!places.has(number)) places.set(number, places.size);
      const shown = matching(members, search.value).sort((a, b) => !a.name - !b.name || places.get(a.number) - places.get(b.number));
      const named = members.filter((member) => member.name).length;
      total.textContent = search.value.trim()
        ? `${shown.length.toLocaleString("en")} of ${members.length.toLocaleString("en")} match`
        : `${count(named, "person", "people")}, ${count(members.length - named, "group")} without a name`;
      drawEmpty();
      list.show(shown.map(({ number, name, faces }) => ({ number, name, faces })));
    },
  };
}

function actionsFor(members) {
  const areGroups = members.every((member) => !member.name);
  const groups = members.map((member) => member.number);
  return [
    areGroups && [members.length > 1 ? "Name as one person…" : "Name…", () => nameGroups(members)],
    members.length === 2 && ["Join…", () => join(...members.toSorted((a, b) => a.faces - b.faces))],
    areGroups && ["Hide", () => decide("/hide", { groups }, `Hid ${count(groups.length, "group")}.`)],
  ];
}
