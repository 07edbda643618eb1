// The buttons at the end of a video's row.

import { post, remove, videoPath } from "../core/api.js";
import { html } from "../core/html.js";
import { mayEdit } from "../core/me.js";
import { link } from "../core/route.js";
import { DialogButton, IconButton, IconLink } from "../parts/controls.js";
import { attempt } from "../parts/feedback.js";
import { EditDetails } from "./details.js";
import { SubtitlesButton } from "./subtitles.js";

export function Actions({ video, searchable, reload }) {
  const { id, name, status, layers, library_id, uploaded, purge_at } = video;
  const path = videoPath(id);
  const ask = (verb) => () => attempt(() => post(`${path}/${verb}`).then(reload));
  const search =
    searchable &&
    html`<${IconLink} icon="search" label="Search in this video" href=${link("search", { video: id })} />`;
  if (!mayEdit(library_id)) return search;
  if (purge_at) {
    return html`
      <button onClick=${ask("restore")}>Restore</button>${" "}
      <${DialogButton}
        key="purge"
        icon="trash"
        label="Delete for good"
        title="Delete this video for good?"
        confirm="Delete for good"
        danger
        onConfirm=${() => remove(path, { purge: true }).then(reload)}
      >
        <p>
          <strong>${name}</strong> will be gone, with its index, any uploaded copy, and the moments that were saved from
          it. This can't be undone. A file that was indexed where it lies is not touched.
        </p>
      <//>
    `;
  }
  return html`
    ${Object.values(layers).includes("failed") && html`<${IconButton} icon="retry" label="Retry" onClick=${ask("retry")} />`}
    ${search}
    ${status !== "failed" && layers.speech && uploaded && html`<${SubtitlesButton} video=${video} onSaved=${reload} />`}
    <${EditDetails} id=${id} onSaved=${reload} />
    <${DialogButton}
      icon="trash"
      label="Delete"
      title="Delete this video?"
      confirm="Delete"
      danger
      onConfirm=${() => remove(path).then(reload)}
    >
      <p>
        <strong>${name}</strong> leaves searches at once. You can restore it from the Deleted tab until the date shown
        there. After that it is gone, with any uploaded copy and the moments that were saved from it. A file that was
        indexed where it lies is not touched.
      </p>
    <//>
  `;
}
