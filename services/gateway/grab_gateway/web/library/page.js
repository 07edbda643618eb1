import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { get, videoPath } from "../core/api.js";
import { bytes, clock, fps, percent, when } from "../core/format.js";
import { useLoad, useSettled, useShortcuts, useTitle } from "../core/hooks.js";
import { html } from "../core/html.js";
import { WORD_LAYERS, isSearchable, isUnderWay } from "../core/layers.js";
import { libraryName, libraryOptions, mayEdit, me } from "../core/me.js";
import { go, link, linkHere, replace } from "../core/route.js";
import { FileButton, Pager, Select, Tabs } from "../parts/controls.js";
import { Empty, Loading, Problem } from "../parts/feedback.js";
import { Icon } from "../parts/icon.js";
import { forgetResults } from "../search/results.js";
import { Actions } from "./actions.js";
import { Uploads, addUploads, uploaded } from "./uploads.js";

const PAGE = 50;
const STATUSES = {
  queued: "Queued",
  indexing: "Indexing",
  ready: "Ready",
  partial: "Partly indexed",
  failed: "Failed",
};

/** One page at a time, filtered by the server, so it costs the same whatever the library's size. */
export function LibraryPage({ params }) {
  const [name, state, cursor, library] = ["name", "state", "after", "library"].map((each) => params.get(each));
  const box = useRef();
  const query = { name: useSettled(name, 150), state, cursor, library_id: library, order: "newest", limit: PAGE };
  const videos = useLoad((signal) => get("/v1/videos", query, signal), [query]);
  const counts = useLoad((signal) => get("/v1/coverage", { library_id: library }, signal), [library]);
  function reload() {
    videos.reload();
    counts.reload();
  }
  useTitle("Library");
  useShortcuts({ "/": () => box.current.select() });
  useLayoutEffect(() => scrollTo(0, 0), [cursor]);
  useEffect(() => uploaded.listen(reload), []);
  useEffect(() => () => forgetResults(), []); // on leaving, since videos may have come or gone
  const isChanging = (video) => !video.purge_at && Object.keys(video.layers).some((layer) => isUnderWay(video, layer));
  useEffect(() => {
    const busy = counts.data?.unindexed || videos.data?.items.some(isChanging);
    // From each reply, so that a slow server is not asked again before it has answered.
    const timer = videos.loading ? null : setTimeout(reload, busy ? 1000 : 5000);
    return () => clearTimeout(timer);
  }, [videos.data, videos.error, counts.data?.unindexed]);

  const { videos: all, unindexed, failed } = counts.data ?? {};
  const tab = (text, value, number) => [
    html`${text}${number >= 0 && html` <small>${number.toLocaleString("en")}</small>`}`,
    linkHere({ state: value, after: null }),
    state === value,
  ];
  const tabs = [
    tab("All", null, all),
    tab("Searchable", "searchable", all - unindexed - failed),
    tab("In progress", "unindexed", unindexed),
    tab("Failed", "failed", failed),
    ...(mayEdit(library) ? [tab("Deleted", "deleted")] : []),
  ];
  const libraries = libraryOptions();
  const add = html`<${FileButton} class="primary" multiple onFiles=${addUploads}
    ><${Icon} name="upload" />Add videos<//
  >`;
  return html`
    <header class="row">
      <h1>Library</h1>
      ${
        libraries.length > 1 &&
        html`<${Select}
          aria-label="Library"
          options=${[["", "All libraries"], ...libraries]}
          chosen=${library ?? ""}
          onChange=${(event) => go(linkHere({ library: event.target.value, after: null }))}
        />`
      }
      <${Tabs} label="State" tabs=${tabs} />
      <span class="grow" />
      <input
        ref=${box}
        type="search"
        aria-label="Filter by name"
        placeholder="Filter by name"
        value=${name ?? ""}
        onInput=${(event) => replace(linkHere({ name: event.target.value, after: null }))}
      />
      ${mayEdit(library) && add}
    </header>
    <${Uploads} />
    <${Problem} error=${videos.error} retry=${reload} />
    ${videos.loading && html`<${Loading} />`}
    ${
      videos.data?.items.length === 0 &&
      (name || state || cursor
        ? html`<${Empty} icon="filter" title="No videos here"
            ><a class="button" href=${link("library", { library })}>Show them all</a><//
          >`
        : !mayEdit(library)
          ? html`<${Empty} icon="film" title="No videos have been added yet" />`
          : html`<${Empty} icon="upload" title="Drop videos or folders here">
              <p>Almost any format will do. To index files where they lie, run <code>grab index FOLDER</code>.</p>
            <//>`)
    }
    ${
      videos.data?.items.length > 0 &&
      html`<table>
        <thead>
          <tr>
            <th>Video</th>
            <th>State</th>
            <th class="number">Length</th>
            <th class="number">Size</th>
            <th><span class="hidden">Actions</span></th>
          </tr>
        </thead>
        <tbody>
          ${videos.data.items.map((video) => html`<${Row} key=${video.id} video=${video} reload=${reload} />`)}
        </tbody>
      </table>`
    }
    <${Pager} cursor=${cursor} next=${videos.data?.next_cursor} />
  `;
}

function Row({ video, reload }) {
  const { id, name, status, duration, purge_at } = video;
  const [path, searchable] = [videoPath(id), !purge_at && isSearchable(status)];
  const facts = [
    me.value.libraries.length > 1 && libraryName(video.library_id),
    video.external_id,
    duration !== null && `${video.width}×${video.height} · ${fps(video.frame_rate)}`,
  ];
  return html`
    <tr>
      <td>
        <a class="video" href=${searchable ? link("moment", { video: id }) : null}>
          <div class="preview">
            ${searchable ? html`<img src="${path}/thumbnail?time=${duration / 3}" alt="" loading="lazy" />` : html`<${Icon} name="film" />`}
          </div>
          <strong class="name" title=${name}>${name}</strong>
          <small class="name">${facts.filter(Boolean).join(" · ")}</small>
        </a>
      </td>
      <td>
        ${purge_at ? html`<span class="status">Deleted</span><small>It can be restored until ${when(purge_at)}.</small>` : html`<${State} video=${video} />${searchable && html`<${WordStates} video=${video} />`}`}
      </td>
      <td class="number time">${duration !== null && clock(duration)}</td>
      <td class="number time">${bytes(video.size)}</td>
      <td class="number"><${Actions} ...${{ video, searchable, reload }} /></td>
    </tr>
  `;
}

/** These are indexed after the pictures. */
function WordStates({ video: { layers, layer_progress, layer_errors } }) {
  const present = Object.entries(WORD_LAYERS).filter(([layer]) => layers[layer]);
  function state([layer, name]) {
    const progress = layers[layer] === "indexing" ? ` ${percent(layer_progress[layer])}` : "";
    const text = `${name}: ${STATUSES[layers[layer]].toLowerCase()}${progress}`;
    return html`<span class="status ${layers[layer]}">${text}</span>`;
  }
  return (
    present.length > 0 &&
    html`<small class="word-states">${present.map(state)}</small>
      ${present.map(([layer, name]) => layer_errors[layer] && html`<small>${name}: ${layer_errors[layer]}</small>`)}`
  );
}

const State = ({ video: { status, progress, error, missing, source_id } }) => html`
  <span class="status ${status}">${STATUSES[status]}</span>
  ${status === "indexing" && html` <span class="time">${percent(progress)}</span> <progress value=${progress} aria-label="Indexed" />`}
  ${error && html`<small>${error}</small>`}
  ${missing && html`<small>Its file is missing. Put it back, and ${source_id ? "the next scan will find it" : html`run <code>grab index</code>`}.</small>`}
`;
