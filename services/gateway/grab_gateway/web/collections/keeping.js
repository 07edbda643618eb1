// What the pages that save moments share.

import { collectionPath, getAll, post } from "../core/api.js";
import { html } from "../core/html.js";
import { link } from "../core/route.js";
import { remembered } from "../core/store.js";
import { Field } from "../parts/controls.js";
import { attempt, toast } from "../parts/feedback.js";

export const lastCollection = remembered("collection", null);

/** By a saved moment's state. */
export const FLAGS = {
  missing: "Its file can't be reached. It still exports, and plays again once the file is back.",
  unchecked: "Its file has been written to. Index it again, and GRAB will tell whether the pictures are the same.",
  replaced: "Its file has been replaced, so these times may show other pictures. Check the ends, and update it.",
  deleted: "Its video has been deleted. Only the notes remain.",
};

/** Into the collection or, without one, into a new one of that name. */
export async function keep(moment, collection, name) {
  collection ??= await post("/v1/collections", { name });
  const saved = await post(`${collectionPath(collection.id)}/moments`, moment);
  lastCollection.set(collection.id);
  toast(`Saved in ${collection.name}.`, html`<a href=${link("collection", { id: collection.id })}>Open</a>`);
  return { collection: collection.id, saved: saved.id };
}

export const keepQuickly = (moment) =>
  attempt(async () => {
    const collections = await getAll("/v1/collections");
    await keep(
      moment,
      collections.find(({ id }) => id === lastCollection.value),
      "Selects",
    );
  });

export function NoteFields({ moment, onChange }) {
  const text = (name) => ({ name, defaultValue: moment?.[name] ?? "", maxlength: 4000, autocomplete: "off", onChange });
  return html`
    <${Field} label="Note"><textarea rows="3" ...${text("note")} /><//>
    <${Field} label="Question"><textarea rows="1" ...${text("question")} /><//>
    <${Field} label="Answer"><textarea rows="1" ...${text("answer")} /><//>
  `;
}
