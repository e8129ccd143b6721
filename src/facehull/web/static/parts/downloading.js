// Taking files away, as they are or with faces painted over.

import { post } from "../api.js";
import { poll } from "../status.js";
import { ask } from "./dialogs.js";
import { count, h } from "./dom.js";
import { button } from "./notices.js";

/** The downloads that this tab has asked for, and saves as soon as they are ready. */
export const awaited = new Set();

/** `names` are the people whom the tiles are about. */
export async function download(tiles, names) {
  const files = [...new Set(tiles.map((tile) => tile.file))];
  const who = new Intl.ListFormat("en-GB").format(names);
  const ways = [
    ["As they are", {}],
    who && [`With every face painted over except ${who}`, { redact: true, keep: names }],
    who && [`With only ${who} painted over`, { redact: true, only: names }],
    ["With every face painted over", { redact: true }],
  ].filter(Boolean);
  const way = await ask(`Download ${count(files.length, "file")}`, (answer) => {
    const choices = ways.map((_, index) => h("input", { type: "radio", name: "way", checked: !index }));
    return [
      choices.map((choice, index) => h("label", { class: "choice" }, choice, ways[index][0])),
      h("p", {}, "Look through copies that were painted over: a face may be missed."),
      button("Download", () => answer(ways[choices.findIndex((choice) => choice.checked)][1]), { class: "main", autofocus: true }),
    ];
  });
  if (!way) return false;
  const name = `${(!way.only && who.slice(0, 100)) || "photos"}${way.redact ? " (redacted)" : ""}`;
  awaited.add((await post("/downloads", { files, name, ...way })).id);
  await poll(true);
}
