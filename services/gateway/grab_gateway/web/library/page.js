import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { get, post, remove, videoPath } from "../core/api.js";
import { bytes, clock, fps, percent } from "../core/format.js";
import { useLoad, useSettled, useShortcuts, useTitle } from "../core/hooks.js";
import { html } from "../core/html.js";
import { link, linkHere, replace } from "../core/route.js";
import { Dialog, FileButton, IconButton, IconLink, Tabs } from "../parts/controls.js";
import { Empty, Loading, Problem, attempt } from "../parts/feedback.js";
import { Icon } from "../parts/icon.js";
import { forgetResults } from "../search/results.js";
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
  const [name, state, cursor] = ["name", "state", "after"].map((each) => params.get(each));
  const box = useRef();
  const query = { name: useSettled(name, 150), state, cursor, order: "newest", limit: PAGE };
  const videos = useLoad((signal) => get("/v1/videos", query, signal), [query]);
  const counts = useLoad((signal) => get("/v1/coverage", {}, signal), []);
  function reload() {
    videos.reload();
    counts.reload();
  }
  useTitle("Library");
  useShortcuts({ "/": () => box.current.select() });
  useLayoutEffect(() => scrollTo(0, 0), [cursor]);
  useEffect(() => uploaded.listen(reload), []);
  useEffect(() => () => forgetResults(), []); // on leaving, since videos may have come or gone
  useEffect(() => {
    // From each reply, so that a slow server is not asked again before it has answered.
    const timer = videos.loading ? null : setTimeout(reload, counts.data?.unindexed ? 1000 : 5000);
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
  ];
  const add = html`<${FileButton} class="primary" multiple onFiles=${addUploads}
    ><${Icon} name="upload" />Add videos<//
  >`;
  const next = videos.data?.next_cursor;
  return html`
    <header class="row">
      <h1>Library</h1>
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
      ${add}
    </header>
    <${Uploads} />
    <${Problem} error=${videos.error} retry=${reload} />
    ${videos.loading && html`<${Loading} />`}
    ${
      videos.data?.items.length === 0 &&
      (name || state || cursor
        ? html`<${Empty} icon="filter" title="No videos here"
            ><a class="button" href=${link("library")}>Show them all</a><//
          >`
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
    <div class="row end">
      ${cursor && html`<a class="button" href=${linkHere({ after: null })}>Newest</a>`}
      ${next && html`<a class="button" href=${linkHere({ after: next })}>Older</a>`}
    </div>
  `;
}

function Row({ video, reload }) {
  const [deleting, setDeleting] = useState(false);
  const { id, name, status, duration } = video;
  const [path, searchable] = [videoPath(id), ["ready", "partial"].includes(status)];
  return html`
    <tr>
      <td>
        <a class="video" href=${searchable ? link("moment", { video: id }) : null}>
          <div class="preview">
            ${searchable ? html`<img src="${path}/thumbnail?time=${duration / 3}" alt="" loading="lazy" />` : html`<${Icon} name="film" />`}
          </div>
          <strong class="name" title=${name}>${name}</strong>
          <small>${duration !== null && `${video.width}×${video.height} · ${fps(video.frame_rate)}`}</small>
        </a>
      </td>
      <td>
        <span class="status ${status}">${STATUSES[status]}</span>
        ${status === "indexing" && html` <span class="time">${percent(video.progress)}</span> <progress value=${video.progress} aria-label="Indexed" />`}
        ${video.error && html`<small>${video.error}</small>`}
        ${video.missing && html`<small>Its file is missing. Put it back, and run <code>grab index</code>.</small>`}
      </td>
      <td class="number time">${duration !== null && clock(duration)}</td>
      <td class="number time">${bytes(video.size)}</td>
      <td class="number">
        ${status === "failed" && html`<${IconButton} icon="retry" label="Retry" onClick=${() => attempt(() => post(`${path}/retry`).then(reload))} />`}
        ${searchable && html`<${IconLink} icon="search" label="Search in this video" href=${link("search", { video: id })} />`}
        <${IconButton} icon="trash" label="Delete" onClick=${() => setDeleting(true)} />
        ${
          deleting &&
          html`<${Dialog}
            title="Delete this video?"
            confirm="Delete"
            danger
            onConfirm=${() => remove(path).then(reload)}
            onClose=${() => setDeleting(false)}
          >
            <p>
              <strong>${name}</strong> will leave the library, with its index and any uploaded copy. A file that was
              indexed where it lies is not touched. Moments that were saved from it keep only their notes.
            </p>
          <//>`
        }
      </td>
    </tr>
  `;
}
