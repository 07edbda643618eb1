// Who is signed in. It only decides what to show: the server decides what is allowed.

import { get } from "./api.js";
import { store } from "./store.js";

const ROLES = ["viewer", "editor", "admin"];

export const me = store(null);

export async function loadMe(signal) {
  me.set(await get("/v1/me", {}, signal));
  return me.value;
}

/** The libraries in which they have at least this role. */
export const librariesAs = (least) =>
  me.value.libraries.filter(({ role }) => ROLES.indexOf(role) >= ROLES.indexOf(least));

/** In that library or, without one, in any. */
export const mayEdit = (libraryId) => librariesAs("editor").some(({ id }) => !libraryId || id === libraryId);
export const mayAdminister = () => me.value.runs_installation || librariesAs("admin").length > 0;

export const libraryName = (libraryId) => me.value.libraries.find(({ id }) => id === libraryId)?.name ?? libraryId;
export const libraryOptions = (least = "viewer") => librariesAs(least).map(({ id, name }) => [id, name]);
