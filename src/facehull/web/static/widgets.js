// Small pieces of page. All text goes in as text nodes, so that no name can become markup.

import { api } from "./api.js";

export function h(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  for (const [key, value] of Object.entries(properties)) {
    if (key === "style") for (const [name, setting] of Object.entries(value)) element.style.setProperty(name, setting);
    else if (key.startsWith("on")) element[key] = value;
    else if (value !== false) element.setAttribute(key, value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child));
  return element;
}

export const plural = (number, noun, nouns = `${noun}s`) => `${number} ${number === 1 ? noun : nouns}`;
export const clock = (seconds) => `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(1).padStart(4, "0")}`;
export const refresh = () => dispatchEvent(new Event("refresh"));

export function tell(lines, { error = false, stay = error } = {}) {
  const close = h("button", { onclick: () => note.remove() }, "Close");
  const text = h("div", { class: error ? "grow error" : "grow" }, [lines].flat().map((line) => h("p", {}, line)));
  const note = h("div", { class: "card row", role: error ? "alert" : "status" }, text, stay && close);
  document.querySelector("#tray").append(note);
  if (!stay) setTimeout(() => note.remove(), 4000);
}

export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    tell(error.name === "AbortError" ? "Cancelled." : error.message, { error: error.name !== "AbortError" });
  }
}

export function button(label, action, properties = {}) {
  const onclick = async () => {
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    await attempt(action);
    element.ariaBusy = null;
  };
  const element = h("button", { type: "button", onclick, ...properties }, label);
  return element;
}

// Shows progress and a Cancel button while `work` runs.
export async function working(title, work) {
  const cancelling = new AbortController();
  const label = h("span", { class: "grow" }, title);
  const bar = h("progress", { max: 1, "aria-label": title });
  const panel = h("div", { class: "card row" }, label, h("button", { onclick: () => cancelling.abort() }, "Cancel"), bar);
  document.querySelector("#tray").append(panel);
  try {
    return await work(cancelling.signal, (job) => {
      label.textContent = `${title}: ${job.activity.toLowerCase()}`;
      bar.value = job.progress;
    });
  } finally {
    panel.remove();
  }
}

// Starts a job with `start`, and follows it to its result.
export const runJob = (title, start) => working(title, async (signal, show) => {
  let job = await start(signal);
  while (job.state === "running") {
    show(job);
    await new Promise((resolve) => setTimeout(resolve, 150));
    job = await api(signal.aborted ? "DELETE" : "GET", `/jobs/${job.id}`);
  }
  if (job.state === "cancelled") throw new DOMException("Cancelled", "AbortError");
  if (job.state === "failed") throw new Error(job.error);
  return job.result;
});

// Resolves to the text entered (or true, with no field), or to null if the user backs out.
export function ask(question, { field, value = "", options = [], confirm = "OK", danger = false }) {
  const input = field && h("input", { value, required: true, maxlength: 200, list: "dialog-options", autocomplete: "off" });
  const dialog = h("dialog", { "aria-label": question }, h("form", { method: "dialog" },
    h("p", {}, question),
    field && h("label", {}, field, input),
    h("datalist", { id: "dialog-options" }, options.map((option) => h("option", { value: option }))),
    h("div", { class: "row" },
      h("button", { value: "yes", class: danger ? "danger" : "main" }, confirm),
      h("button", { type: "button", autofocus: danger, onclick: () => dialog.close() }, "Cancel"))));
  document.body.append(dialog);
  dialog.showModal();
  input?.select();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes" ? (input?.value ?? true) : null);
    };
  });
}

export function showBlob(element, blob) {
  element.src = URL.createObjectURL(blob);
  element.onload = () => URL.revokeObjectURL(element.src);
}

// A picture needs the token too, so it is fetched by hand, once it scrolls into view.
const inView = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    inView.unobserve(target);
    const { path, time } = target.dataset;
    api("GET", path, { query: time ? { time } : {} }).then((blob) => showBlob(target, blob), () => target.remove());
  }
}, { rootMargin: "400px" });

export function face(path, alt, time) {
  const picture = h("img", { class: "face", "data-path": path, "data-time": String(time ?? ""), alt, title: alt, src: "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>" });
  inView.observe(picture);
  return picture;
}

export function acceptDrops(element, take) {
  element.ondragover = (event) => {
    event.preventDefault();
    element.classList.add("over");
  };
  element.ondragleave = () => element.classList.remove("over");
  element.ondrop = (event) => {
    event.preventDefault();
    event.stopPropagation();
    element.classList.remove("over");
    if (event.dataTransfer.files.length) attempt(() => take([...event.dataTransfer.files]));
  };
  return element;
}

export function dropZone(label, take) {
  const onchange = () => {
    const files = [...input.files];
    input.value = "";
    if (files.length) attempt(() => take(files));
  };
  const input = h("input", { type: "file", multiple: true, title: "", onchange });
  return acceptDrops(h("label", { class: "drop" }, label, input), take);
}

export function tellAdded(added) {
  const [[name, faces] = [null, 0]] = Object.entries(added.enrolled);
  const problems = added.files.filter((file) => file.status !== "enrolled" || file.error || file.note)
    .map((file) => `${file.source}: ${file.status}${file.note ?? file.error ? `, ${file.note ?? file.error}` : ""}`);
  problems.push(...added.mixed.map((each) => `The photos of ${each} seem to show several people. Remove the wrong ones on their page.`));
  tell([name ? `Enrolled ${plural(faces, "face")} of ${name}.` : "Nothing new was enrolled.", ...problems], { stay: problems.length > 0 });
}
