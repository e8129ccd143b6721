// A clip with its controls. One that the browser cannot play is converted by the server, from wherever the user seeks.

import { clock, h, redraw } from "../parts/dom.js";
import { media } from "../status.js";
import { drawLanes } from "./lanes.js";

const INTO_THE_FRAME = 0.002;

export function player(file, scene, start, { onTime, onChoose }) {
  const video = h("video", { playsinline: true, preload: "auto" });
  const play = h("button", { class: "quiet", "aria-label": "Play", onclick: toggle }, "▶");
  const slider = h("input", { type: "range", "aria-label": "Time", min: 0, max: scene.length, step: "any", onchange: () => seek(slider.valueAsNumber), oninput: () => (isSliding = true) });
  const [now, lanes] = [h("span", { class: "soft" }), h("div", { class: "lanes", role: "group", "aria-label": "Timeline" })];
  let [isConverted, offset, sought, isSliding, isClosed] = [!scene.has_original, 0, start, false, false];

  const time = () => (video.readyState ? offset + video.currentTime : sought);

  function seek(wanted) {
    [sought, isSliding] = [Math.max(Math.min(wanted, scene.length - 0.1), 0) + INTO_THE_FRAME, false];
    if (isConverted) {
      const isPlaying = !video.paused;
      [offset, video.src] = [sought, media(`/files/${file}/clip`, { start: sought })];
      if (isPlaying) video.play().catch(() => {});
    } else {
      video.src ||= media(`/files/${file}/original`);
      video.currentTime = sought;
    }
  }

  function toggle() {
    if (!video.paused) return video.pause();
    if (video.ended) seek(0);
    video.play().catch(() => {}); // It was paused or sought again before it began.
  }

  function convert() {
    if (isClosed) return;
    if (isConverted) now.textContent = "Cannot be played";
    else {
      isConverted = true;
      seek(time());
    }
  }

  function follow() {
    if (isClosed) return;
    Object.assign(play, { textContent: video.paused ? "▶" : "❚❚", ariaLabel: video.paused ? "Play" : "Pause" });
    if (!isSliding) slider.value = time();
    now.textContent = slider.ariaValueText = `${clock(time())} / ${clock(scene.length)}`;
    lanes.style.setProperty("--now", time() / scene.length);
    onTime();
  }

  function eachFrame() {
    follow();
    if (!video.paused && !isClosed) requestAnimationFrame(eachFrame);
  }

  video.onerror = convert;
  video.onloadedmetadata = () => video.videoWidth || convert(); // Only its sound could be decoded.
  video.onplay = eachFrame;
  video.onseeking = video.onloadstart = video.onloadeddata = video.onpause = follow;
  seek(start);
  return {
    video, time, seek, toggle,
    controls: h("div", { class: "controls" }, h("div", { class: "lane" }, h("div", { class: "row" }, play, now), slider), lanes),
    pause: () => video.pause(),
    showLanes: (faces, chosen) => redraw(lanes, [chosen, faces.map((face) => [face.key, face.group, face.person, face.label])], () => drawLanes(faces, chosen, scene.length, onChoose)),
    facesInView: (faces) => faces.filter((face) => face.start <= time() && time() < face.end).map((face) => ({ ...face, box: boxAt(face, time()) })),
    close() {
      isClosed = true;
      video.removeAttribute("src");
      video.load();
    },
  };
}

function boxAt({ box, path }, time) {
  const next = path.findIndex(([seen]) => seen > time);
  if (next <= 0) return path.at(next)?.slice(1) ?? box;
  const [[before, ...from], [after, ...to]] = [path[next - 1], path[next]];
  return from.map((value, index) => value + ((to[index] - value) * (time - before)) / (after - before));
}
