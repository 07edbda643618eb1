import { useState } from "preact/hooks";
import { collectionPath, get, patch, remove, savedPath } from "../core/api.js";
import { count, length } from "../core/format.js";
import { useLoad, useTitle } from "../core/hooks.js";
import { html } from "../core/html.js";
import { libraryOptions, me } from "../core/me.js";
import { go, link } from "../core/route.js";
import { Dialog, Field, IconButton, IconLink, Select } from "../parts/controls.js";
import { Empty, Loading, Notice, Problem, attempt } from "../parts/feedback.js";
import { Icon } from "../parts/icon.js";
import { Preview } from "../parts/preview.js";
import { ClipButton, ExportDialog } from "./export.js";
import { FLAGS } from "./keeping.js";
import { NameDialog, sharing } from "./list.js";
import { Notes } from "./notes.js";

export function CollectionPage({ params }) {
  const id = params.get("id");
  const path = collectionPath(id);
  const { data, error, reload } = useLoad(
    (signal) => Promise.all([get(path, {}, signal), get(`${path}/moments`, {}, signal)]),
    [id],
  );
  const [dialog, setDialog] = useState(null);
  useTitle(data?.[0].name);
  if (!data) return error ? html`<${Problem} error=${error} retry=${reload} />` : html`<${Loading} />`;

  const [{ name, seconds, shared_with, mine, editable }, { items: moments }] = data;
  const owned = mine || me.value.runs_installation;
  const close = () => setDialog(null);
  const dialogs = {
    rename: html`<${NameDialog}
      title="Rename"
      confirm="Rename"
      name=${name}
      onClose=${close}
      onConfirm=${(fields) => patch(path, fields).then(reload)}
    />`,
    share: html`<${Dialog}
      title="Share this collection"
      confirm="Save"
      onClose=${close}
      onConfirm=${({ library }) => patch(path, { shared_with: library || null }).then(reload)}
    >
      <${Field}
        label="Share with"
        hint="That library's viewers can see it, and its editors can change its moments. Nobody sees a moment from a library that isn't theirs."
      >
        <${Select}
          name="library"
          options=${[["", "Nobody: keep it private"], ...libraryOptions()]}
          chosen=${shared_with ?? ""}
        />
      <//>
    <//>`,
    delete: html`<${Dialog}
      title="Delete this collection?"
      confirm="Delete"
      danger
      onClose=${close}
      onConfirm=${() => remove(path).then(() => go(link("collections")))}
    >
      <p>
        <strong>${name}</strong> and the notes on its ${count(moments.length, "moment")} will be gone. No video is
        touched.
      </p>
    <//>`,
    export: html`<${ExportDialog}
      what=${{ collection_id: id }}
      flagged=${moments.filter((each) => !each.thumbnail_url).length}
      videoIds=${[...new Set(moments.map((each) => each.video_id))]}
      onClose=${close}
    />`,
  };
  return html`
    <header class="row">
      <${IconLink} icon="back" label="All collections" href=${link("collections")} />
      <h1 class="name">${name}</h1>
      <span class="soft grow facts">${count(moments.length, "moment")} · ${length(seconds)} · ${sharing(data[0])}</span>
      ${
        owned &&
        html` <${IconButton} icon="people" label="Share" onClick=${() => setDialog("share")} />
          <${IconButton} icon="pencil" label="Rename" onClick=${() => setDialog("rename")} />
          <${IconButton} icon="trash" label="Delete the collection" onClick=${() => setDialog("delete")} />`
      }
      <button class="primary" disabled=${!moments.length} onClick=${() => setDialog("export")}>
        <${Icon} name="download" />Export…
      </button>
    </header>
    <${Problem} error=${error} retry=${reload} />
    ${
      moments.length
        ? html`<ol class="saved">
            ${moments.map((moment, index) => html`<${SavedMoment} key=${moment.id} collection=${id} isLast=${index === moments.length - 1} ...${{ moment, index, editable, reload }} />`)}
          </ol>`
        : html`<${Empty} icon="keep" title="Nothing is saved here yet">
            <p>Open a search result, trim it, and press S.</p>
            <a class="button primary" href=${link("search")}>Find a moment</a>
          <//>`
    }
    ${dialogs[dialog]}
  `;
}

function SavedMoment({ collection, moment, index, isLast, editable, reload }) {
  const [removing, setRemoving] = useState(false);
  const { id, video_id, start, end, state } = moment;
  const path = savedPath(collection, id);
  const address = link("moment", { video: video_id, in: start, out: end, q: moment.query, collection, saved: id });
  const move = (by) => attempt(() => patch(path, { position: index + by }).then(reload));
  return html`
    <li class="panel">
      <a href=${state === "deleted" ? null : address} title="Open in the editor">
        ${moment.thumbnail_url ? html`<${Preview} moment=${moment} />` : html`<div class="preview"><${Icon} name="alert" /></div>`}
      </a>
      <div class="notes">
        <div class="row">
          <strong class="name">${index + 1}. ${moment.video_name}</strong
          ><span class="time">${moment.start_timecode} · ${length(end - start)}</span>
        </div>
        ${state !== "ok" && html`<${Notice}>${FLAGS[state]}<//>`}
        <${Notes} place=${path} saved=${moment} readOnly=${!editable} />
      </div>
      <div class="actions">
        ${
          editable &&
          html`<${IconButton} icon="up" label="Move up" disabled=${index === 0} onClick=${() => move(-1)} />
            <${IconButton} icon="down" label="Move down" disabled=${isLast} onClick=${() => move(1)} />`
        }
        <${ClipButton} moment=${moment} disabled=${state !== "ok"} />
        ${editable && html`<${IconButton} icon="trash" label="Remove" onClick=${() => setRemoving(true)} />`}
      </div>
      ${
        removing &&
        html`<${Dialog}
          title="Remove this moment?"
          confirm="Remove"
          danger
          onConfirm=${() => remove(path).then(reload)}
          onClose=${() => setRemoving(false)}
        >
          <p>Its notes go with it. The video stays in the library.</p>
        <//>`
      }
    </li>
  `;
}
