// Calls to the REST API. The token comes from the start-up link, and leaves the address bar at once.

const offered = new URLSearchParams(location.search).get("token");
if (offered) {
  sessionStorage.setItem("token", offered);
  history.replaceState(null, "", location.pathname + location.hash);
}

export async function request(method, path, { query = {}, json, form, signal } = {}) {
  const headers = { Authorization: `Bearer ${sessionStorage.getItem("token")}` };
  if (json) headers["Content-Type"] = "application/json";
  const body = json ? JSON.stringify(json) : form && formData(form);
  const response = await fetch(`${path}?${new URLSearchParams(query)}`, { method, headers, body, signal }).catch((error) => {
    throw signal?.aborted ? error : new Error("facehull does not answer. Check that `facehull serve` is running, and that the upload is within its limit.");
  });
  if (response.status === 401) throw new Error("Open the link that `facehull serve` printed: it holds the access token.");
  if (!response.ok) throw new Error((await response.json().catch(() => ({}))).error ?? `The server answered ${response.status}.`);
  if (response.status === 204) return null;
  return response.headers.get("Content-Type").startsWith("application/json") ? response.json() : response.blob();
}

export const api = (method, path, options) => request(method, `/api${path}`, options);

function formData(fields) {
  const data = new FormData();
  for (const [key, values] of Object.entries(fields)) for (const value of [values].flat()) data.append(key, value);
  return data;
}
