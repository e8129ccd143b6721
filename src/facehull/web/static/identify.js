import { api } from "./api.js";
import { attempt, button, clock, dropZone, face, fill, h, plural, runJob, showBlob, tell, working } from "./widgets.js";

const labelOf = (match) => match.name ?? "unknown";
const percent = (share) => `${100 * share}%`;

export async function identifyPage() {
  const answers = h("div");
  const take = async (files) => {
    const query = { job: true, explain: true, paths: true };
    const results = await runJob("Identifying", (signal) => api("POST", "/identify", { query, form: { files }, signal }));
    for (const player of answers.querySelectorAll("video")) URL.revokeObjectURL(player.src);
    fill(answers, results.map((result, index) => answer(result, files[index])));
  };
  const { total } = await api("GET", "/people", { query: { limit: 1 } });
  return [
    h("h1", {}, "Identify"),
    total
      ? h("section", { class: "card" }, dropZone("Drop photos or a video here, or choose files", take))
      : h("p", { class: "empty" }, "Nobody is enrolled yet. ", h("a", { href: "#people" }, "Add a person"), " first."),
    answers,
  ];
}

function answer(result, file) {
  return h("section", { class: "card", "aria-label": result.source },
    h("h2", {}, result.source),
    result.error && h("p", { class: "error" }, result.error),
    result.size && h("div", { class: "answer" }, (result.video ? videoAnswer : photoAnswer)(result, file)));
}

function photoAnswer(result, file) {
  const picture = h("img", { alt: `${result.source}, with ${plural(result.faces.length, "face")} marked`, style: { width: `min(${result.size[0]}px, ${(70 * result.size[0]) / result.size[1]}vh)` } });
  attempt(async () => showBlob(picture, await api("POST", "/preview", { form: { file } })));
  return [
    h("div", { class: "stage" }, picture, result.faces.map((match) => box(match, match.box, result.size))),
    h("div", {}, result.faces.length ? result.faces.map((match) => reasons(match, file)) : "No face was found. Try a sharper or closer photo."),
  ];
}

function videoAnswer(result, file) {
  const player = h("video", { controls: true, playsinline: true, src: URL.createObjectURL(file), style: { "max-height": "70vh" } });
  const boxes = h("div");
  const why = h("div", {}, result.faces.length ? "Choose a bar of the timeline to go there and see why." : "No face was found in this video.");
  const timeline = h("div", { role: "group", "aria-label": "Timeline" });
  const length = () => Math.max(Number.isFinite(player.duration) ? player.duration : 0, ...result.faces.map((match) => match.end));
  const draw = () => {
    const now = player.currentTime;
    fill(boxes, result.faces.filter((match) => match.start <= now + 0.001 && now < match.end).map((match) => box(match, boxAt(match.path, now), result.size)));
    timeline.style.setProperty("--now", percent(now / length()));
    if (!player.paused && player.isConnected) requestAnimationFrame(draw);
  };
  const bar = (match) => h("button", {
    "aria-label": `${labelOf(match)}, ${clock(match.start)} to ${clock(match.end)}`,
    style: { left: percent(match.start / length()), width: percent((match.end - match.start) / length()), "--colour": colourOf(match.name) },
    onclick: () => {
      player.currentTime = match.start + 0.01;
      fill(why, reasons(match, file));
    },
  });
  const lanes = () => fill(timeline, [...new Set(result.faces.map((match) => match.name))].map((name) => h("div", { class: "lane" },
    h("span", {}, name ?? "unknown"), h("div", { class: "track" }, result.faces.filter((match) => match.name === name).map(bar)))));
  let converted = false;
  const convert = () => converted || attempt(async () => {
    converted = true;
    showBlob(player, await working("Converting the video for this browser", (signal) => api("POST", "/preview", { form: { file }, signal })));
  });
  player.onerror = convert;
  player.onloadedmetadata = () => (player.videoWidth ? lanes() : convert());
  player.onplay = player.onseeked = player.onloadeddata = draw;
  lanes();
  return [h("div", {}, h("div", { class: "stage" }, player, boxes), timeline), why];
}

function boxAt(path, time) {
  const next = path.findIndex(([moment]) => moment > time);
  if (next <= 0) return path.at(next).slice(1);
  const [before, after] = [path[next - 1], path[next]];
  return before.map((value, i) => value + ((after[i] - value) * (time - before[0])) / (after[0] - before[0])).slice(1);
}

function box(match, [x1, y1, x2, y2], [width, height]) {
  const place = { left: percent(x1 / width), top: percent(y1 / height), width: percent((x2 - x1) / width), height: percent((y2 - y1) / height) };
  return h("div", { class: "box", style: { ...place, "--colour": colourOf(match.name) } }, h("span", {}, labelOf(match)));
}

function reasons(match, file) {
  const why = match.explanation;
  const verdict = match.name
    ? `Score ${match.score.toFixed(2)}, above the threshold of ${why.threshold.toFixed(2)}. ${Math.min(99.99, 100 * match.confidence).toFixed(2)}% of strangers score lower.`
    : `Closest is ${why.closest} with ${match.score.toFixed(2)}: ${why.remark ?? `below the threshold of ${why.threshold.toFixed(2)}`}.`;
  const reject = async () => {
    const query = match.start === undefined ? {} : { at: (match.start + match.end) / 2 };
    await working("Recording", (signal) => api("POST", "/person/reject", { query, form: { name: match.name, file }, signal }));
    tell(`From now on this face is not taken for ${match.name}.`);
  };
  return h("article", { class: "card" },
    h("h3", {}, labelOf(match)),
    h("p", { class: "soft" }, verdict, why.runner_up && ` Runner-up: ${why.runner_up}, ${why.runner_up_score.toFixed(2)}.`),
    match.name && h("div", { class: "faces" }, why.support.slice(0, 4).map((each) => h("figure", {},
      face(`/faces/${each.face_id}`, each.source, each.time), h("figcaption", {}, each.name, h("br"), `weight ${each.weight.toFixed(2)}`)))),
    match.name && button(`This is not ${match.name}`, reject));
}

function colourOf(name) {
  if (name === null) return "#666";
  return `hsl(${[...name].reduce((hash, letter) => (hash * 67 + letter.codePointAt(0) * 137) % 360, 7)} 65% 34%)`;
}
