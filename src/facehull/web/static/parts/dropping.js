// Taking files and folders from the user, and handing them to the server as jobs.

import { go } from "../address.js";
import { api } from "../api.js";
import { poll, status } from "../status.js";
import { ask, askIfSame, askPerson } from "./dialogs.js";
import { count, h } from "./dom.js";
import { attempt, button, tell } from "./notices.js";

const [MOST_FILES, MOST_JOBS, HEADER_BYTES] = [1000, 12, 1000];

/** `take` is given pairs of a path and a file. */
export function dropZone(text, take, { many = true } = {}) {
  const chooser = (label, attributes) => h("label", { class: "button" }, label, h("input", { type: "file", ...attributes, onchange }));
  const zone = h("div", { class: "drop", ondrop, ondragover: () => zone.classList.add("over"), ondragleave: () => zone.classList.remove("over") },
    h("span", {}, text),
    h("span", { class: "row" }, chooser(many ? "Choose files" : "Choose a photo", { multiple: many }), many && chooser("Choose a folder", { webkitdirectory: true })));

  function onchange({ target }) {
    const files = [...target.files].map((file) => [file.webkitRelativePath || file.name, file]);
    target.value = "";
    if (files.length) attempt(() => take(files));
  }

  function ondrop({ dataTransfer }) {
    zone.classList.remove("over");
    const dropped = [...dataTransfer.items].filter((item) => item.kind === "file").map((item) => item.webkitGetAsEntry() ?? item.getAsFile());
    attempt(async () => {
      const files = (await Promise.all(dropped.map(filesIn))).flat();
      if (!files.length) throw new Error("There are no files in what you dropped.");
      await take(files.sort(([a], [b]) => a.localeCompare(b, undefined, { numeric: true })));
    });
  }

  return zone;
}

async function filesIn(entry) {
  if (entry instanceof File) return [[entry.name, entry]];
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((...ends) => entry.file(...ends))]];
  const [reader, files] = [entry.createReader(), []];
  for (let batch; (batch = await new Promise((...ends) => reader.readEntries(...ends))).length;) {
    files.push(...(await Promise.all(batch.map(filesIn))).flat());
  }
  return files;
}

/** Gives the last job. What is too much for one request goes in several. */
export async function upload(files, fields) {
  const batches = batchesOf(files);
  const [most, stop] = [fields.kind === "identify" ? MOST_JOBS : 1, new AbortController()];
  if (batches.length > most) throw new Error(`That is too much at once. Take up to ${count(most * MOST_FILES, "file")}, and fewer if they are large.`);
  const warn = (event) => event.preventDefault();
  addEventListener("beforeunload", warn);
  const waiting = setTimeout(() => tell(`Reading ${count(files.length, "file")}…`, button("Cancel", () => stop.abort())), 500);
  try {
    let job;
    for (const batch of batches) {
      const form = new FormData();
      for (const [key, value] of Object.entries(fields)) form.append(key, value);
      for (const [path, file] of batch) form.append("files", file, path);
      job = await api("POST", "/drops", { form, signal: stop.signal });
      await poll(true);
    }
    return job;
  } finally {
    clearTimeout(waiting);
    removeEventListener("beforeunload", warn);
  }
}

function batchesOf(files) {
  const batches = [];
  let room = 0;
  for (const [path, file] of files) {
    const bytes = file.size + HEADER_BYTES;
    if (bytes > status.max_upload) throw new Error(`${path} is larger than the limit of ${status.max_upload / 1e6} MB.`);
    if (bytes > room || batches.at(-1).length === MOST_FILES) {
      batches.push([]);
      room = status.max_upload;
    }
    batches.at(-1).push([path, file]);
    room -= bytes;
  }
  return batches;
}

export async function addPerson() {
  for (;;) {
    const person = await askPerson("Whom do you want to add?", { allowsNew: true, quiet: true });
    if (!person) return;
    const remark = `${person.name} is here already. To add someone else, give them another name.`;
    if (!person.number || (await askIfSame([person], remark))) return addPhotos(person.name);
  }
}

export async function addPhotos(name) {
  const files = await ask(`Photos of ${name}`, (answer) => [dropZone("Drop a few photos or a clip here.", answer)]);
  if (files) go(`#add/${(await upload(files, { kind: "add", name })).id}`);
}
