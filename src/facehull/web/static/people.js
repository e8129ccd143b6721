import { api } from "./api.js";
import { acceptDrops, ask, attempt, button, clock, dropZone, face, fill, h, plural, refresh, runJob, tell, tellAdded } from "./widgets.js";

const PAGE = 60;
const linkTo = (name) => `#people/${encodeURIComponent(name)}`;
export const allNames = async () => (await api("GET", "/people", { query: { limit: 500 } })).people.map((person) => person.name);

export async function peoplePage() {
  const name = h("input", { id: "new-name", class: "grow", maxlength: 200, autocomplete: "off" });
  const take = async (files) => {
    const chosen = name.value.trim() || (await ask("Who is this?", { field: "Name", confirm: "Enrol", options: await allNames() }));
    if (chosen) await enrol(chosen, files);
  };
  const list = h("div");
  const search = h("input", { type: "search", "aria-label": "Search people", placeholder: "Search", oninput: () => attempt(() => showPeople(list, search)) });
  const total = await showPeople(list, search);
  const review = h("div");
  if (total) attempt(async () => fill(review, findings(await api("GET", "/check"))));
  return [
    h("h1", {}, "People"),
    h("section", { class: "card" },
      h("h2", {}, "Add a person"),
      h("div", { class: "row" }, h("label", { for: "new-name" }, "Name"), name),
      dropZone("Drop photos or a clip of them here, or choose files", take)),
    review,
    total > 8 && h("div", { class: "row" }, search),
    list,
  ];
}

async function showPeople(list, search, shown = []) {
  const text = search.value;
  const { total, people } = await api("GET", "/people", { query: { search: text, offset: shown.length, limit: PAGE } });
  if (text !== search.value) return total;
  const cards = [...shown, ...people.map(personCard)];
  const nobody = text ? "Nobody has that name." : "Nobody is enrolled yet. Type a name above and drop a few photos, or name a group on the Sort page.";
  fill(list, h("div", { class: "grid" }, cards), !total && h("p", { class: "empty" }, nobody),
    cards.length < total && button("Show more", () => showPeople(list, search, cards)));
  return total;
}

function personCard({ name, faces, files, exemplars, moments }) {
  return acceptDrops(h("article", { class: "card", "aria-label": name },
    h("h2", {}, h("a", { href: linkTo(name) }, name)),
    h("p", { class: "soft" }, `${plural(faces, "face")} from ${plural(files, "file")}`),
    h("div", { class: "faces" }, exemplars.map((id, row) => face(`/faces/${id}`, `An exemplar of ${name}`, moments[row]))),
    actions(name)), (dropped) => enrol(name, dropped));
}

export async function personPage(name) {
  const { faces, exemplars, merged } = await api("GET", "/person", { query: { name } });
  const role = (each) => (each.set_aside ? `set aside: ${each.set_aside}` : exemplars.includes(each.id) ? "exemplar" : "");
  return [
    h("h1", {}, name),
    actions(name),
    merged.map((former) => h("div", { class: "row" }, `${former} was merged into this person.`,
      button("Undo", () => change(`${former} is a person of their own again.`, "/person/merge", { name: former, into: name, undo: true })))),
    h("section", { class: "card" }, dropZone(`Drop more photos or a clip of ${name} here, or choose files`, (files) => enrol(name, files))),
    h("section", { class: "card faces" }, faces.map((each) => h("figure", {},
      face(`/faces/${each.id}`, each.source + (each.time === null ? "" : ` at ${clock(each.time)}`)),
      button("×", () => removeFace(each, faces.length === 1), { "aria-label": `Remove the face from ${each.source}` }),
      h("figcaption", { class: each.set_aside ? "error" : "" }, role(each))))),
  ];
}

function actions(name) {
  const rename = async () => {
    const answer = await ask(`Rename ${name}`, { field: "New name", value: name, confirm: "Rename" });
    if (answer) await change(`Renamed to ${answer}.`, "/person/rename", { name, new_name: answer }, "#people");
  };
  const merge = async () => {
    const options = (await allNames()).filter((other) => other !== name);
    const into = await ask(`${name} is the same person as…`, { field: "The name that stays", options, confirm: "Merge" });
    if (into) await mergeInto(name, into);
  };
  const remove = async () => {
    if (!(await ask(`Erase ${name} and all their faces? This cannot be undone.`, { confirm: "Erase", danger: true }))) return;
    await api("DELETE", "/person", { query: { name } });
    done(`Removed ${name}.`, "#people");
  };
  return h("div", { class: "row" }, button("Rename", rename), button("Merge", merge), button("Remove", remove, { class: "danger" }));
}

function findings({ faces, twins }) {
  if (!faces.length && !twins.length) return null;
  return h("section", { class: "card notice", "aria-label": "To review" },
    h("h2", {}, "To review"),
    faces.slice(0, 50).map((each) => h("div", { class: "row" },
      face(`/faces/${each.id}`, each.source),
      h("span", { class: "grow" }, h("b", {}, each.name), `: ${each.reason}`, h("br"), h("span", { class: "soft" }, each.source)),
      button("It is them", () => change("Kept.", `/faces/${each.id}/keep`)),
      button("Remove photo", () => removeFace(each), { class: "danger" }))),
    twins.slice(0, 50).map(({ names: [first, second] }) => h("div", { class: "row" },
      h("span", { class: "grow" }, h("b", {}, first), " and ", h("b", {}, second), " are probably one person."),
      button(`Merge into ${first}`, () => mergeInto(second, first)),
      button(`Merge into ${second}`, () => mergeInto(first, second)))));
}

async function enrol(name, files) {
  const send = (query) => runJob(`Enrolling ${name}`, (signal) => api("POST", "/people", { query: { job: true, ...query }, form: { name, files }, signal }));
  let added;
  try {
    added = await send({});
  } catch (error) {
    const [crowd, hint] = error.message.split("; choose one with");
    if (!hint || files.length > 1) throw error;
    const number = await ask(`${crowd.replace("nothing was enrolled: ", "")}. Which one is ${name}?`, { field: "Number", value: "1", confirm: "Enrol" });
    if (!number) return;
    added = await send({ face: number });
  }
  tellAdded(added);
  refresh();
}

async function removeFace(each, last = false) {
  if (!(await ask(`Erase this face of ${each.name}?${last ? " It is their last, so they go too." : ""}`, { confirm: "Erase", danger: true }))) return;
  await api("DELETE", `/faces/${each.id}`);
  done("Removed the face.", last ? "#people" : undefined);
}

const mergeInto = (name, into) => change(`Merged ${name} into ${into}. Their page can undo it.`, "/person/merge", { name, into }, "#people");

async function change(message, path, json, next) {
  await api("POST", path, { json });
  done(message, next);
}

function done(message, next = location.hash) {
  tell(message);
  if (next === location.hash) refresh();
  else location.hash = next;
}
