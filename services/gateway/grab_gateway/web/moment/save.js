import { useRef, useState } from "preact/hooks";
import { FLAGS, saveMoment, usualAmong } from "../collections/keeping.js";
import { Notes, moveDraft } from "../collections/notes.js";
import { collectionPath, get, getAll, patch, savedPath } from "../core/api.js";
import { useAction, useLoad, useShortcuts, useStillHere } from "../core/hooks.js";
import { html } from "../core/html.js";
import { link, linkHere, replace } from "../core/route.js";
import { Field, Select, onSubmit } from "../parts/controls.js";
import { Loading, Notice, Problem, toast } from "../parts/feedback.js";
import { Ask } from "../words/ask.js";

/** Saves the moment with its notes, or changes the saved one that the address names. */
export function SavePanel({ params, ...rest }) {
  const [collectionId, savedId] = [params.get("collection"), params.get("saved")];
  const { data, error, loading, reload } = useLoad(
    async (signal) => {
      const collections = await getAll("/v1/collections", signal);
      const holder = collections.find(({ id }) => id === collectionId);
      const moments = holder ? (await get(`${collectionPath(holder.id)}/moments`, {}, signal)).items : [];
      return { collections, holder, saved: moments.find(({ id }) => id === savedId) };
    },
    [collectionId, savedId],
  );
  const shown = useRef(); // the form stays while this loads again, since someone may be typing in it
  shown.current = data ?? shown.current;
  return html`
    <${Problem} error=${error} retry=${reload} />
    ${shown.current ? html`<${SaveForm} ...${rest} ...${shown.current} loading=${loading} reload=${reload} />` : !error && html`<${Loading} />`}
  `;
}

/** Whether one span is the other, trimmed. If not, the user has gone on to another moment of the same video. */
function isTrimOf(one, other) {
  const shared = Math.min(one.end, other.end) - Math.max(one.start, other.start);
  return shared > Math.max(one.end - one.start, other.end - other.start) / 4;
}

function SaveForm({ video, span, query, transport, reveal, loading, reload, collections, holder, saved }) {
  const form = useRef();
  const stillHere = useStillHere();
  const [picked, setPicked] = useState(null);
  const target =
    picked === null
      ? holder?.editable
        ? holder
        : usualAmong(collections)
      : collections.find(({ id }) => id === picked);
  const canUpdate = saved && target?.id === holder.id;
  const updating = canUpdate && isTrimOf(span, saved);
  const place = updating ? savedPath(holder.id, saved.id) : video.id;

  const save = useAction(async ({ name, intent, ...notes }) => {
    if (loading) return;
    if (intent === "update") {
      await patch(savedPath(holder.id, saved.id), span);
      toast(`Updated in ${holder.name}.`);
      return reload();
    }
    const made = await saveMoment({ video_id: video.id, ...span, query, ...notes }, target, name);
    moveDraft(place, savedPath(made.collection, made.saved));
    setPicked(null);
    if (stillHere()) replace(linkHere({ ...made, in: span.start, out: span.end }));
  });
  function saveByKey() {
    reveal();
    form.current.requestSubmit(form.current.querySelector(".primary"));
  }
  useShortcuts({ s: saveByKey });

  const ask = (question, onAnswer) =>
    html`<${Ask}
      moment=${{ video_id: video.id, ...span }}
      onSeek=${(time) => transport.seek(time)}
      ...${{ question, onAnswer }}
    />`;
  const options = [
    ...collections.filter(({ editable }) => editable).map(({ id, name }) => [id, name]),
    ["", "New collection…"],
  ];
  return html`
    <form
      ref=${form}
      onSubmit=${onSubmit(save.run)}
      onKeyDown=${(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && saveByKey()}
    >
      ${saved && saved.state !== "ok" && html`<${Notice}>${FLAGS[saved.state]}<//>`}
      <${Field} label="Collection">
        <${Select} options=${options} chosen=${target?.id ?? ""} onChange=${(event) => setPicked(event.target.value)} />
      <//>
      ${!target && html`<${Field} label="Its name"><input name="name" required maxlength="200" defaultValue=${collections.some(({ mine }) => mine) ? "" : "Selects"} /><//>`}
      <${Notes} place=${place} saved=${updating ? saved : null} helper=${ask} />
      <div class="row saving">
        <button class="primary" name="intent" value=${updating ? "update" : "add"} aria-busy=${save.busy} title="S">
          ${updating ? "Update in and out" : "Save"}
        </button>
        ${canUpdate && html`<button name="intent" value=${updating ? "add" : "update"}>${updating ? "Save as new" : "Move the saved one here"}</button>`}
      </div>
      ${holder && html`<a href=${link("collection", { id: holder.id })}>Open collection</a>`}
      <${Problem} error=${save.error} />
    </form>
  `;
}
