import { apiPage } from "./reference.js";
import { identifyPage } from "./identify.js";
import { peoplePage, personPage } from "./people.js";
import { groupPage, sortPage } from "./sort.js";
import { fill, h } from "./widgets.js";

const pages = {
  people: (name) => (name ? personPage(name) : peoplePage()),
  identify: identifyPage,
  sort: (number) => (number ? groupPage(number) : sortPage()),
  api: apiPage,
};
const main = document.querySelector("main");
let latest = 0;

async function render({ type }) {
  const turn = ++latest;
  const [asked, detail = ""] = location.hash.slice(1).split("/");
  const page = Object.hasOwn(pages, asked) ? asked : location.pathname === "/docs" ? "api" : "people";
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${page}` ? "page" : null;
  let content;
  try {
    content = await pages[page](decodeURIComponent(detail));
  } catch (error) {
    content = h("p", { class: "card error", role: "alert" }, error.message);
  }
  if (turn !== latest) return;
  const lostFocus = main.contains(document.activeElement);
  fill(main, content);
  if (type === "hashchange" || lostFocus) main.focus({ preventScroll: true });
  if (type === "hashchange") scrollTo(0, 0);
}

addEventListener("hashchange", render);
addEventListener("refresh", render);
// A file dropped beside a drop zone would otherwise replace the page.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
render({});
