import { useState } from "preact/hooks";
import { get, post, remove } from "../core/api.js";
import { useLoad } from "../core/hooks.js";
import { html } from "../core/html.js";
import { DialogButton, Field } from "../parts/controls.js";
import { Table } from "../parts/table.js";
import { Intro, LibraryChecks, SecretDialog, checkedLibraries, libraryNames } from "./parts.js";

const COLUMNS = { Address: ({ url }) => url, Libraries: libraryNames };

export function Webhooks() {
  const rows = useLoad((signal) => get("/v1/webhooks", {}, signal), []);
  const [secret, setSecret] = useState(null);
  async function add(fields) {
    setSecret((await post("/v1/webhooks", { url: fields.url, library_ids: checkedLibraries(fields) })).secret);
    rows.reload();
  }
  const actions = ({ id, url }) =>
    html`<${DialogButton}
      icon="trash"
      label="Remove"
      title="Remove this webhook?"
      confirm="Remove"
      danger
      onConfirm=${() => remove(`/v1/webhooks/${id}`).then(rows.reload)}
    >
      <p><strong>${url}</strong> will be told nothing more, not even the events that it has yet to accept.</p>
    <//>`;
  return html`
    <${Intro} text="GRAB sends a signed message to each address when a video is ready or has failed.">
      <${DialogButton} primary icon="plus" label="New webhook" confirm="Add" onConfirm=${add}>
        <${Field} label="Address"><input name="url" type="url" required maxlength="2000" placeholder="https://" /><//>
        <${LibraryChecks} />
      <//>
    <//>
    <${Table} rows=${rows} columns=${COLUMNS} actions=${actions} icon="link" empty="No webhooks yet" />
    ${secret && html`<${SecretDialog} title="The secret for checking signatures" secret=${secret} onClose=${() => setSecret(null)} />`}
  `;
}
