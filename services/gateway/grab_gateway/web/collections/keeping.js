// What the pages that save moments share.

import { collectionPath, getAll, post } from "../core/api.js";
import { html } from "../core/html.js";
import { link } from "../core/route.js";
import { remembered } from "../core/store.js";
import { attempt, toast } from "../parts/feedback.js";

export const lastCollection = remembered("collection", null);

/** By a saved moment's state. */
export const FLAGS = {
  missing: "Its file can't be reached. It still exports, and plays again once the file is back.",
  unchecked: "Its file has been written to. Index it again, and GRAB will tell whether the pictures are the same.",
  replaced: "Its file has been replaced, so these times may show other pictures. Check the ends, and update it.",
  deleted:
    "Its video has been deleted. An editor can restore it from the library's Deleted tab for a time. After that, this moment goes too.",
};

/** Someone else's only if the user saved there last, so that nothing is shared by accident. */
export const usualAmong = (collections) =>
  collections.find(({ id, editable }) => editable && id === lastCollection.value) ??
  collections.findLast(({ mine }) => mine);

/** Into the collection or, without one, into a new one of that name. */
export async function saveMoment(moment, collection, name) {
  collection ??= await post("/v1/collections", { name });
  const saved = await post(`${collectionPath(collection.id)}/moments`, moment);
  lastCollection.set(collection.id);
  toast(`Saved in ${collection.name}.`, html`<a href=${link("collection", { id: collection.id })}>Open</a>`);
  return { collection: collection.id, saved: saved.id };
}

/** Whether it worked. */
export async function saveQuickly(moment) {
  return Boolean(await attempt(async () => saveMoment(moment, usualAmong(await getAll("/v1/collections")), "Selects")));
}
