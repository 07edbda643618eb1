// Indexing an archive can take days, so a dry run shows what would be taken before anything is.

import { useState } from "preact/hooks";
import { post } from "../core/api.js";
import { bytes, count } from "../core/format.js";
import { html } from "../core/html.js";
import { DialogButton, Field, STAY_OPEN } from "../parts/controls.js";
import { Notice } from "../parts/feedback.js";
import { LibraryField } from "../parts/library-field.js";

const MOST_SHOWN = 4;

export function AddSource({ onAdded }) {
  const [tried, setTried] = useState(null);
  const forget = () => setTried(null);
  async function confirm({ location, library_id, seconds }) {
    const request = { location: location.trim(), library_id, poll_seconds: Number(seconds) };
    const asked = JSON.stringify(request);
    if (tried?.asked === asked) return post("/v1/sources", request).then(onAdded);
    setTried({ asked, found: await post("/v1/sources/dry-run", request) });
    return STAY_OPEN;
  }
  return html`
    <${DialogButton}
      primary
      icon="plus"
      label="New source"
      confirm=${tried ? "Add" : "Dry run"}
      onConfirm=${confirm}
      onClose=${forget}
    >
      <div class="fields" onInput=${forget}>
        <${Field}
          label="Location"
          hint="A folder's whole path on the server, or s3://bucket/prefix, within GRAB_SOURCE_ROOTS."
        >
          <input name="location" required maxlength="4096" autocomplete="off" />
        <//>
        <div class="row even">
          <${LibraryField} />
          <${Field} label="Seconds between scans"
            ><input name="seconds" type="number" required min="1" max="604800" defaultValue="60"
          /><//>
        </div>
      </div>
      ${tried && html`<${Found} found=${tried.found} />`}
    <//>
  `;
}

function Found({ found }) {
  const shown = found.new.examples.slice(0, MOST_SHOWN);
  const known = found.unchanged + found.changed.count;
  return html`
    <div class="panel found" role="status">
      <strong
        >${count(found.new.count, "new video")}${found.bytes_to_index > 0 && `, ${bytes(found.bytes_to_index)} to index`}</strong
      >
      ${shown.map((path) => html`<small class="name" title=${path}>${path}</small>`)}
      ${found.new.count > shown.length && html`<small>And ${(found.new.count - shown.length).toLocaleString("en")} more.</small>`}
      ${known > 0 && html`<p>Already known: ${count(known, "video")}, of which ${found.changed.count} changed.</p>`}
    </div>
    ${found.faults.slice(0, MOST_SHOWN).map((fault) => html`<${Notice}>${fault}<//>`)}
  `;
}
