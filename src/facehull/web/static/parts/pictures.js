// Pictures. Those of long lists load a few at a time, which leaves connections free for what the user clicks.

import { media } from "../status.js";
import { $, h } from "./dom.js";

const AT_ONCE = 3;
const waiting = [];
let loading = 0;

export const cropOf = (file, face) => media(`/files/${file}/faces/${face}`);
export const thumbnailOf = (file, face, square = null) => media(`/files/${file}/picture`, { side: 400, face, square });
export const portraitOf = ({ number, faces }) => media(`/everyone/${number}/portrait`, { faces });

export const picture = (src, attributes) => h("img", { src, alt: "", loading: "lazy", ...attributes });

/** It shows the first of these addresses that can be had. */
export function queued(sources, attributes) {
  const image = h("img", { alt: "", ...attributes });
  waiting.push([image, sources.filter(Boolean)]);
  queueMicrotask(loadNext);
  return image;
}

// Nothing is loaded behind the viewer, so closing that has to start it again.
addEventListener("popstate", () => setTimeout(loadNext));

function loadNext() {
  while (loading < AT_ONCE && waiting.length && !$("main").inert) {
    const [image, [source, ...others]] = waiting.shift();
    if (!image.isConnected || !source) continue;
    loading++;
    image.onload = image.onerror = ({ type }) => {
      loading--;
      if (type === "error") {
        image.removeAttribute("src");
        waiting.unshift([image, others]);
      }
      loadNext();
    };
    image.src = source;
  }
}
