// The only module that talks to the server, and only through its public API.

import { queryString } from "./route.js";
import { store } from "./store.js";

const UNREACHABLE = "The server can't be reached. Check that GRAB is running, and try again.";

/** The session's CSRF token, or null when nobody is signed in. */
export const session = store(null);

/** Whether the server offers it. */
export const singleSignOn = store(false);

export async function send(method, path, { body, query = {}, headers: extra, signal } = {}) {
  const isJson = body && !(body instanceof FormData);
  const headers = {
    "X-CSRF-Token": session.value ?? "",
    ...(isJson && { "Content-Type": "application/json" }),
    ...extra,
  };
  const options = { method, headers, signal, body: isJson ? JSON.stringify(body) : body };
  const reply = await fetch(path + queryString(query), options).catch(() => {
    throw new Error(UNREACHABLE);
  });
  if (!reply.ok) throw refusal(reply.status, await reply.json().catch(() => null));
  return reply;
}

function refusal(status, problem) {
  if (status === 401) session.set(null);
  // Another tab may have signed in again, which changes the token.
  if (status === 403 && session.value) resumeSession();
  const gone = status === 404 && "This has been deleted, or is not yours to see.";
  const message = gone || problem?.detail || `The server answered ${status}. Try again, or ask whoever runs GRAB.`;
  return Object.assign(new Error(message), { status, lasting: [403, 404, 413, 422].includes(status) });
}

const json = async (reply) => ((await reply).status === 204 ? null : (await reply).json());

export const get = (path, query, signal) => json(send("GET", path, { query, signal }));
export const post = (path, body, signal) => json(send("POST", path, { body, signal }));
export const patch = (path, body) => json(send("PATCH", path, { body }));
export const remove = (path, query) => json(send("DELETE", path, { query }));
export const getBlob = async (path, query, signal) => (await send("GET", path, { query, signal })).blob();

export async function getAll(path, signal, query) {
  const items = [];
  for (let cursor = ""; cursor !== null;) {
    const page = await get(path, { ...query, limit: 1000, cursor }, signal);
    items.push(...page.items);
    cursor = page.next_cursor;
  }
  return items;
}

/** Saves a reply under the name that the server gives it. A plain link could not show why one is refused. */
export async function download(method, path, options) {
  const reply = await send(method, path, options);
  const [, name] = reply.headers.get("Content-Disposition").split("filename*=UTF-8''");
  const blob = await reply.blob().catch(() => {
    throw new Error("The download broke off. Check that every file can still be read, and try again.");
  });
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: decodeURIComponent(name) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Not by fetch, which can't say how much has been sent. */
export function sendWithProgress(method, path, body, headers, onSent, signal) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    request.upload.onprogress = (event) => onSent(event.loaded);
    request.onloadend = () => {
      if (request.status >= 200 && request.status < 300) resolve();
      else reject(request.status ? refusal(request.status, request.response) : new Error(UNREACHABLE));
    };
    signal.onabort = () => request.abort();
    request.open(method, path);
    for (const pair of Object.entries({ "X-CSRF-Token": session.value, ...headers })) request.setRequestHeader(...pair);
    request.send(body);
  });
}

export async function resumeSession() {
  const { csrf_token, single_sign_on } = await get("/session");
  singleSignOn.set(single_sign_on);
  session.set(csrf_token);
  return session.value !== null;
}

export const signIn = async (credentials) => session.set((await post("/session", credentials)).csrf_token);

export async function signOut() {
  await remove("/session");
  location.reload(); // so that nothing which the session saw stays in memory
}

export const videoPath = (id) => `/v1/videos/${encodeURIComponent(id)}`;
export const collectionPath = (id) => `/v1/collections/${encodeURIComponent(id)}`;
export const savedPath = (collection, id) => `${collectionPath(collection)}/moments/${encodeURIComponent(id)}`;
