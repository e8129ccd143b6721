// All that a page shows follows from its address, so that Back, reload and a new tab work.

import { parameters } from "./api.js";

export function here() {
  const [path, query] = location.hash.slice(1).split("?");
  return { path: path || (location.pathname === "/docs" ? "api" : "people"), params: new URLSearchParams(query) };
}

/** The present address with some parameters replaced; null takes one away. */
export function amended(changes) {
  const { path, params } = here();
  for (const key of Object.keys(changes)) params.delete(key);
  const query = String(new URLSearchParams([...params, ...parameters(changes)]));
  return `#${path}${query && "?"}${query}`;
}

export function go(address, state = null) {
  history.pushState(state, "", address);
  dispatchEvent(new Event("popstate"));
}

export function amend(changes) {
  history.replaceState(history.state, "", amended(changes));
  dispatchEvent(new Event("popstate"));
}
