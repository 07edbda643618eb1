import { useEffect } from "preact/hooks";
import { get, patch, post, remove } from "../core/api.js";
import { count, when } from "../core/format.js";
import { useLoad } from "../core/hooks.js";
import { html } from "../core/html.js";
import { librariesAs, libraryName, me } from "../core/me.js";
import { DialogButton, IconButton } from "../parts/controls.js";
import { attempt, toast } from "../parts/feedback.js";
import { Table } from "../parts/table.js";
import { AddSource } from "./add-source.js";
import { Intro } from "./parts.js";

const COLUMNS = {
  Location: ({ location }) => html`<strong>${location}</strong>`,
  Library: ({ library_id }) => libraryName(library_id),
  Videos: ({ videos, unindexed, failed, missing }) => {
    const others = Object.entries({ "in progress": unindexed, failed, missing }).filter(([, number]) => number);
    return html`${count(videos, "video")}<small
        >${others.map(([text, number]) => `${number.toLocaleString("en")} ${text}`).join(", ")}</small
      >`;
  },
  State: stateOf,
};

function stateOf({ paused, error, scanned_at }) {
  const [text, look] = paused ? ["Paused", ""] : error ? ["Needs attention", "failed"] : ["Watching", "ready"];
  return html`
    <span class="status ${look}">${text}</span>
    <small>${scanned_at ? `Scanned ${when(scanned_at, "medium")}` : "Not scanned yet"}</small>
    ${error && html`<small class="bad">${error}</small>`}
  `;
}

export function Sources() {
  const rows = useLoad((signal) => get("/v1/sources", {}, signal), []);
  useEffect(() => {
    const timer = rows.loading ? null : setTimeout(rows.reload, 2000);
    return () => clearTimeout(timer);
  }, [rows.data, rows.error]);
  return html`
    <${Intro}
      text="Folders and buckets that a library stays in step with. Their files are indexed where they lie, and never changed."
    >
      ${me.value.runs_installation && html`<${AddSource} onAdded=${rows.reload} />`}
    <//>
    <${Table}
      rows=${rows}
      columns=${COLUMNS}
      actions=${(source) => html`<${Actions} source=${source} reload=${rows.reload} />`}
      icon="film"
      empty="No sources yet"
    />
  `;
}

function Actions({ source: { id, location, library_id, paused, failed }, reload }) {
  const path = `/v1/sources/${id}`;
  const button = (icon, label, act) =>
    html`<${IconButton} icon=${icon} label=${label} onClick=${() => attempt(() => act().then(reload))} />`;
  const retry = async () => toast(`${count((await post(`${path}/retry`)).videos, "video")} queued again.`);
  const scan = () => post(`${path}/scan`).then(() => toast("It will be scanned in a moment."));
  const mayPause = librariesAs("admin").some((library) => library.id === library_id);
  return html`
    ${failed > 0 && button("retry", "Retry failed videos", retry)}
    ${!paused && html`<button onClick=${() => attempt(scan)}>Scan now</button>${" "}`}
    ${mayPause && button(paused ? "play" : "pause", paused ? "Resume" : "Pause", () => patch(path, { paused: !paused }))}
    ${
      me.value.runs_installation &&
      html`<${DialogButton}
        icon="trash"
        label="Remove"
        title="Remove this source?"
        confirm="Remove"
        danger
        onConfirm=${() => remove(path).then(reload)}
      >
        <p>
          GRAB stops following <strong>${location}</strong>. Its videos stay in the library, and no file is touched.
        </p>
      <//>`
    }
  `;
}
