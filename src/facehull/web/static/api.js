// Calls to the REST API. The token comes from the start-up link, and leaves the address bar at once.

const offered = new URLSearchParams(location.search).get("token");
if (offered) {
  localStorage.setItem("token", offered);
  history.replaceState(null, "", location.pathname + location.hash);
}

export class Unreachable extends Error {}

export async function request(method, path, { query, json, form, signal } = {}) {
  const headers = { Authorization: `Bearer ${localStorage.getItem("token")}` };
  if (json) headers["Content-Type"] = "application/json";
  const body = json ? JSON.stringify(json) : form;
  const response = await fetch(`${path}?${parameters(query)}`, { method, headers, body, signal }).catch((error) => {
    throw signal?.aborted ? error : new Unreachable("facehull does not answer. Is it still running?");
  });
  if (response.status === 401) throw new Unreachable("Open the link that facehull printed when it started: it holds the access token.");
  if (!response.ok) throw new Error((await response.json().catch(() => ({}))).error ?? `The server answered ${response.status}.`);
  return response.status === 204 ? null : response.json();
}

export const api = (method, path, options) => request(method, `/api${path}`, options);
export const get = (path, query) => api("GET", path, { query });
export const post = (path, json) => api("POST", path, { json });

export function parameters(query = {}) {
  const pairs = Object.entries(query).flatMap(([key, values]) => [values].flat().map((value) => [key, value]));
  return new URLSearchParams(pairs.filter(([, value]) => value != null && value !== ""));
}
