// A video's own id, date and metadata. Only what was changed is sent.

import { useState } from "preact/hooks";
import { getBlob, patch, videoPath } from "../core/api.js";
import { html } from "../core/html.js";
import { Dialog, Field, IconButton } from "../parts/controls.js";
import { attempt } from "../parts/feedback.js";
import { Icon } from "../parts/icon.js";

// Numbers stay as they were written: JavaScript would turn 1.0 into 1, and round a long id.
const parseExactly = (text) =>
  JSON.parse(text, (_, value, context) =>
    typeof value === "number" && JSON.rawJSON ? JSON.rawJSON(context.source) : value,
  );

const textOf = (value) => (typeof value === "string" ? value : JSON.stringify(value));

/** Text stays text. A number, a truth value or a list stays one if it still reads as one. */
function valueOf({ text, was = "" }) {
  if (text === textOf(was)) return was;
  try {
    return typeof was === "string" ? text : parseExactly(text);
  } catch {
    return text;
  }
}

function localTime(instant) {
  const date = new Date(instant);
  return new Date(date - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/** It reads the video afresh, since saving replaces all its metadata. */
export function EditDetails({ id, onSaved }) {
  const [video, setVideo] = useState(null);
  const open = async () => setVideo(parseExactly(await (await getBlob(videoPath(id))).text()));
  return html`
    <${IconButton} icon="pencil" label="Edit details" onClick=${() => attempt(open)} />
    ${video && html`<${Details} video=${video} onSaved=${onSaved} onClose=${() => setVideo(null)} />`}
  `;
}

function Details({ video, onSaved, onClose }) {
  const [before] = useState(() =>
    Object.entries(video.metadata).map(([name, was]) => ({ name, text: textOf(was), was })),
  );
  const [pairs, setPairs] = useState(before);
  const [externalId, date] = [video.external_id ?? "", localTime(video.date)];
  function metadata() {
    const filled = pairs.filter(({ name, text }) => name.trim() || text);
    const names = new Set(filled.map(({ name }) => name.trim()).filter(Boolean));
    if (names.size < filled.length) throw new Error("Give each value a name of its own.");
    return Object.fromEntries(filled.map((pair) => [pair.name.trim(), valueOf(pair)]));
  }
  const save = (fields) =>
    patch(videoPath(video.id), {
      ...(fields.external_id !== externalId && { external_id: fields.external_id.trim() || null }),
      ...(fields.date !== date && { date: new Date(fields.date).toISOString() }),
      ...(pairs !== before && { metadata: metadata() }),
    }).then(onSaved);
  const box = (index, part, label) =>
    html`<input
      aria-label="${label} ${index + 1}"
      placeholder=${label}
      value=${pairs[index][part]}
      onInput=${({ target }) => setPairs(pairs.with(index, { ...pairs[index], [part]: target.value }))}
    />`;
  return html`
    <${Dialog} title=${video.name} confirm="Save" onConfirm=${save} onClose=${onClose}>
      <div class="row even">
        <${Field} label="Your own id"
          ><input name="external_id" maxlength="200" autocomplete="off" defaultValue=${externalId}
        /><//>
        <${Field} label="Date"><input name="date" type="datetime-local" required defaultValue=${date} /><//>
      </div>
      <fieldset class="pairs">
        <legend>Metadata</legend>
        ${pairs.map(
          (_, index) =>
            html`<div class="row">
              ${box(index, "name", "Name")}${box(index, "text", "Value")}
              <${IconButton}
                icon="close"
                label="Remove field ${index + 1}"
                onClick=${() => setPairs(pairs.toSpliced(index, 1))}
              />
            </div>`,
        )}
        <button type="button" onClick=${() => setPairs([...pairs, { name: "", text: "" }])}>
          <${Icon} name="plus" />Add a field
        </button>
      </fieldset>
    <//>
  `;
}
