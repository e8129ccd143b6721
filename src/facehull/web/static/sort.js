import { api } from "./api.js";
import { allNames } from "./people.js";
import { attempt, button, clock, face, h, plural, refresh, runJob, tell } from "./widgets.js";

const shown = { groups: 20, faces: 100 };
let following = false;

export async function sortPage() {
  const page = await api("GET", "/groups", { query: { limit: 1 } });
  const title = h("h1", {}, "Sort");
  if (!page.folder && !page.scanned) {
    return [title, h("p", { class: "empty" }, "To sort a folder of photos and clips into people, start facehull with it: ", h("code", {}, "facehull serve FOLDER"))];
  }
  if (page.job && !following) attempt(scan);
  if (!page.scanned) {
    return [title, h("div", { class: "empty" }, h("p", {}, `Find the people in “${page.folder}”. Files that were read before are not read again.`), button("Sort the folder", scan, { class: "main" }))];
  }
  const groups = await collect("/groups", "groups", shown.groups);
  return [
    title,
    h("div", { class: "row" },
      h("span", { class: "grow" }, `${plural(page.total, "group")} in ${page.folder ? `“${page.folder}”` : "the library"}, and ${plural(page.loose, "face")} in none.`),
      button("Undo", undo),
      button("Look for new files", scan)),
    page.offline.map((each) => h("p", { class: "card notice" }, `${each.folder} is missing or empty. Its ${plural(each.files, "file")} stay in the library.`)),
    page.unreadable.length > 0 && h("details", { class: "card notice" },
      h("summary", {}, `${plural(page.unreadable.length, "file")} could not be read`), page.unreadable.map((line) => h("p", {}, line))),
    !page.total && h("p", { class: "empty" }, "No face appears twice in this folder. Add more photos to it, then look for new files."),
    await nameOptions(),
    groups.map((group) => groupCard(group, group.size > group.faces.length && h("a", { href: `#sort/${group.number}` }, `See all ${group.size}`))),
    groups.length < page.total && more("groups", 20),
  ];
}

export async function groupPage(number) {
  const path = `/groups/${Number(number)}`;
  const group = { ...(await api("GET", path, { query: { limit: 1 } })), faces: await collect(path, "faces", shown.faces) };
  return [
    h("h1", {}, "Sort"),
    h("p", { class: "row" }, h("a", { href: "#sort" }, "All groups"), h("span", { class: "soft" }, "The least typical faces come last.")),
    await nameOptions(),
    groupCard(group, group.size > group.faces.length && more("faces", 100)),
  ];
}

function groupCard(group, footer) {
  const name = h("input", { class: "grow", required: true, maxlength: 200, list: "names", autocomplete: "off", placeholder: "Who is this?", "aria-label": `Name for group ${group.number}` });
  const onsubmit = (event) => {
    event.preventDefault();
    attempt(async () => {
      await api("POST", "/name", { json: { name: name.value, groups: [group.number] } });
      tell(`Group ${group.number} is now ${name.value}.`);
      if (location.hash === "#sort") refresh();
      else location.hash = "#sort";
    });
  };
  const throwOut = async ({ id }) => {
    await api("POST", "/split", { json: { faces: [id] } });
    refresh();
  };
  return h("article", { class: "card", "aria-label": `Group ${group.number}` },
    h("h2", {}, group.name ?? `Group ${group.number}`, " ", h("span", { class: "soft" }, plural(group.size, "face"))),
    h("div", { class: "faces" }, group.faces.map((each) => h("figure", {},
      face(`/faces/${each.id}`, each.source + (each.start === undefined ? "" : ` at ${clock(each.start)}`)),
      button("×", () => throwOut(each), { title: "Not this person", "aria-label": `Throw out ${each.source}` })))),
    footer,
    !group.name && h("form", { class: "row", onsubmit }, name, h("button", { class: "main" }, "Name")));
}

async function undo() {
  const { action } = await api("POST", "/undo");
  tell(`Took back “${action}”.`);
  refresh();
}

async function scan() {
  following = true;
  try {
    await runJob("Sorting", () => api("POST", "/index"));
  } finally {
    following = false;
  }
  if (location.hash.startsWith("#sort")) refresh();
}

async function collect(path, key, count) {
  const found = [];
  for (let offset = 0; offset < count && found.length === offset; offset += 100) {
    found.push(...(await api("GET", path, { query: { offset, limit: Math.min(100, count - offset) } }))[key]);
  }
  return found;
}

const nameOptions = async () => h("datalist", { id: "names" }, (await allNames()).map((value) => h("option", { value })));

const more = (what, step) => button("Show more", () => {
  shown[what] += step;
  refresh();
});
