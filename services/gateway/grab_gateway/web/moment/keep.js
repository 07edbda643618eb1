import { useRef, useState } from "preact/hooks";
import { FLAGS, NoteFields, keep, lastCollection } from "../collections/keeping.js";
import { collectionPath, get, getAll, patch, savedPath } from "../core/api.js";
import { useAction, useLoad, useShortcuts } from "../core/hooks.js";
import { html } from "../core/html.js";
import { link, linkHere, replace } from "../core/route.js";
import { Field, Select, onSubmit } from "../parts/controls.js";
import { Loading, Notice, Problem, toast } from "../parts/feedback.js";

/** Saves the moment with its notes, or changes the saved one that the address names. */
export function Keep({ video, span, query, params, reveal }) {
  const [collectionId, savedId] = [params.get("collection"), params.get("saved")];
  const { data, error, reload } = useLoad(
    async (signal) => {
      const collections = await getAll("/v1/collections", signal);
      const holder = collections.find(({ id }) => id === collectionId);
      const moments = holder ? (await get(`${collectionPath(holder.id)}/moments`, {}, signal)).items : [];
      return { collections, holder, saved: moments.find(({ id }) => id === savedId) };
    },
    [collectionId, savedId],
  );
  if (!data) return error ? html`<${Problem} error=${error} retry=${reload} />` : html`<${Loading} />`;
  return html`<${KeepForm} ...${{ video, span, query, reveal, reload }} ...${data} />`;
}

function KeepForm({ video, span, query, reveal, reload, collections, holder, saved }) {
  const form = useRef();
  const usual = collections.find(({ id }) => id === (holder?.id ?? lastCollection.value)) ?? collections.at(-1);
  const [target, setTarget] = useState(usual?.id ?? "");
  const updating = saved && target === holder.id;

  const save = useAction(async ({ name, copy, ...notes }) => {
    if (updating && !copy) {
      await patch(savedPath(holder.id, saved.id), { ...span, ...notes });
      toast(`Updated in ${holder.name}.`);
      reload();
    } else {
      const moment = { video_id: video.id, ...span, query, ...notes };
      const made = await keep(
        moment,
        collections.find(({ id }) => id === target),
        name,
      );
      replace(linkHere({ ...made, in: span.start, out: span.end }));
    }
  });
  function saveByKey() {
    reveal();
    if (!save.busy) form.current.requestSubmit(form.current.querySelector(".primary"));
  }
  useShortcuts({ s: saveByKey });

  const options = [...collections.map(({ id, name }) => [id, name]), ["", "New collection…"]];
  return html`
    <form
      ref=${form}
      onSubmit=${onSubmit(save.run)}
      onKeyDown=${(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && saveByKey()}
    >
      ${saved && saved.state !== "ok" && html`<${Notice}>${FLAGS[saved.state]}<//>`}
      <${Field} label="Collection">
        <${Select} options=${options} chosen=${target} onChange=${(event) => setTarget(event.target.value)} />
      <//>
      ${!target && html`<${Field} label="Its name"><input name="name" required maxlength="200" defaultValue="Selects" /><//>`}
      <${NoteFields} moment=${saved} />
      <div class="row">
        <button class="primary" disabled=${save.busy} title="S">${updating ? "Update" : "Save"}</button>
        ${
          updating &&
          html`<button name="copy" value="1" disabled=${save.busy}>Save as new</button>
            <a href=${link("collection", { id: holder.id })}>Open collection</a>`
        }
      </div>
      <${Problem} error=${save.error} />
    </form>
  `;
}
