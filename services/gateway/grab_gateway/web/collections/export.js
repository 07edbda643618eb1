import { useState } from "preact/hooks";
import { download, get, videoPath } from "../core/api.js";
import { count } from "../core/format.js";
import { useLoad } from "../core/hooks.js";
import { html } from "../core/html.js";
import { remembered } from "../core/store.js";
import { Check, Dialog, Field, IconButton, Select } from "../parts/controls.js";
import { Notice, attempt } from "../parts/feedback.js";
import { Icon } from "../parts/icon.js";

const FORMATS = [
  ["xml", "FCP 7 XML, for Premiere and Resolve"],
  ["otio", "OpenTimelineIO"],
  ["edl", "CMX 3600 EDL"],
  ["csv", "CSV, for a spreadsheet"],
  ["zip", "MP4 clips, in a ZIP"],
];
const RATES = ["23.976", "24", "25", "29.97", "29.97 drop-frame", "30", "48", "50", "59.94", "59.94 drop-frame", "60"];

// An editor's machine and house style are the same from one export to the next.
const choices = remembered("export", {
  format: "xml",
  handles: 0,
  rate: "",
  long_reels: false,
  path_map: [],
  uploads_folder: "",
});

/** With no text, it is an icon. */
export function ClipButton({ moment: { video_id, start, end }, disabled, children }) {
  const [busy, setBusy] = useState(false);
  async function save() {
    if (busy) return;
    setBusy(true);
    await attempt(() => download("GET", `${videoPath(video_id)}/clip`, { query: { start, end } }));
    setBusy(false);
  }
  const shared = { disabled, "aria-busy": busy, onClick: save };
  if (!children) return html`<${IconButton} icon="download" label="Download MP4" ...${shared} />`;
  return html`<button class="primary" ...${shared}><${Icon} name="download" />${children}</button>`;
}

/** `what` is the part of the request that says which moments. */
export function ExportDialog({ what, videoIds, flagged, onClose }) {
  const [chosen, setChosen] = useState(choices.value);
  const [cancel] = useState(new AbortController());
  const { data } = useLoad((signal) => get("/v1/videos", { id: videoIds.slice(0, 200), limit: 200 }, signal), []);
  const set = (changes) => setChosen({ ...chosen, ...changes });
  const input = (name) => ({ value: chosen[name], onInput: (event) => set({ [name]: event.target.value }) });
  const select = (name, options) =>
    html`<${Select} options=${options} chosen=${chosen[name]} onChange=${input(name).onInput} />`;

  const paths = data?.items.map(pathOf) ?? [];
  const ours = commonFolder(paths.filter(Boolean));
  const pairs =
    chosen.path_map.some(([from]) => ours?.startsWith(from)) || !ours
      ? chosen.path_map
      : [...chosen.path_map, [ours, ""]];
  const setPair = (index, side) => (event) =>
    set({ path_map: pairs.with(index, pairs[index].with(side, event.target.value)) });

  async function save() {
    const path_map = pairs.filter((pair) => pair.every((folder) => folder.trim()));
    const [rate, dropFrame] = chosen.rate.split(" ");
    const counting = rate ? { rate, drop_frame: Boolean(dropFrame) } : { rate: null };
    const places = { path_map: Object.fromEntries(path_map), uploads_folder: chosen.uploads_folder.trim() || null };
    const body = {
      ...chosen,
      handles: Number(chosen.handles),
      ...counting,
      ...places,
      ...what,
      skip_flagged: flagged > 0,
    };
    await download("POST", "/v1/exports", { body, signal: cancel.signal });
    choices.set({ ...chosen, path_map });
  }
  function close() {
    cancel.abort();
    onClose();
  }
  const isSequence = chosen.format !== "zip";
  return html`
    <${Dialog} title="Export" confirm="Export" busyText="Exporting…" onConfirm=${save} onClose=${close}>
      ${flagged > 0 && html`<${Notice}>${count(flagged, "flagged moment")} will be left out.<//>`}
      <${Field} label="Format">${select("format", FORMATS)}<//>
      <div class="row even">
        <${Field} label="Handles, seconds"
          ><input type="number" min="0" max="600" step="any" ...${input("handles")}
        /><//>
        ${isSequence && html`<${Field} label="Sequence rate">${select("rate", [["", "Nearest to the first clip"], ...RATES.map((rate) => [rate, rate])])}<//>`}
      </div>
      ${
        chosen.format === "edl" &&
        html`<${Check}
          label="Reel names of up to 32 characters"
          checked=${chosen.long_reels}
          onChange=${(event) => set({ long_reels: event.target.checked })}
        />`
      }
      ${
        isSequence &&
        html` <h3>Where your machine has the media</h3>
          ${pairs.map(
            ([from, to], index) =>
              html` <div class="row even">
                <${Field} label="Folder in GRAB"><input value=${from} onInput=${setPair(index, 0)} /><//>
                <${Field} label="Your folder"
                  ><input value=${to} placeholder="The same" onInput=${setPair(index, 1)}
                /><//>
              </div>`,
          )}
          ${pairs.length > 0 && html`<button type="button" class="start" onClick=${() => set({ path_map: [...pairs, ["", ""]] })}>Add a folder</button>`}
          ${
            paths.includes(null) &&
            html`<${Field}
              label="Your folder of uploaded videos"
              hint="Without it, your editing program will ask where they are."
            >
              <input placeholder="/Volumes/Media or Z:\\Media" ...${input("uploads_folder")} />
            <//>`
          }`
      }
    <//>
  `;
}

/** Null for an upload, of which GRAB knows only the name. */
function pathOf({ origin }) {
  if (!origin?.startsWith("file://")) return null;
  // Not decodeURIComponent, which throws at a name that is not UTF-8.
  return new URLSearchParams(`path=${origin.replace(/^file:\/\/[^/]*/, "").replace(/[+&]/g, encodeURIComponent)}`).get(
    "path",
  );
}

function commonFolder(paths) {
  if (!paths.length) return null;
  const [first, ...others] = paths.map((path) => path.split("/").slice(0, -1));
  const differs = first.findIndex((part, depth) => others.some((other) => other[depth] !== part));
  return first.slice(0, differs < 0 ? undefined : differs).join("/") || "/";
}
