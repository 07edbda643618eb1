import { useState } from "preact/hooks";
import { getAll, post, remove } from "../core/api.js";
import { bytes, count, when } from "../core/format.js";
import { useLoad } from "../core/hooks.js";
import { html } from "../core/html.js";
import { DialogButton, Field, Select } from "../parts/controls.js";
import { Table } from "../parts/table.js";
import { Intro, LibraryChecks, SecretDialog, checkedLibraries, libraryNames } from "./parts.js";

const ROLES = [
  ["viewer", "Viewer: searches, plays and exports"],
  ["editor", "Editor: also adds, edits and deletes videos"],
  ["admin", "Admin: also manages keys and webhooks"],
];
const COLUMNS = {
  Name: ({ name, created_at }) => html`<strong>${name}</strong><small>Made ${when(created_at)}</small>`,
  Role: ({ role }) => role[0].toUpperCase() + role.slice(1),
  Libraries: libraryNames,
  Limits: ({ requests_per_minute: rate, max_upload_size: size }) =>
    [rate && `${count(rate, "request")} a minute`, size && `${bytes(size)} an upload`].filter(Boolean).join(", ") ||
    "Default",
  State: stateOf,
};

function stateOf({ revoked_at, expires_at }) {
  const ended = revoked_at ?? (Date.parse(expires_at) <= Date.now() && expires_at);
  if (ended)
    return html`<span class="status">${revoked_at ? "Revoked" : "Expired"}</span><small>${when(ended)}</small>`;
  return html`<span class="status ready">Active</span>${expires_at && html`<small>Until ${when(expires_at)}</small>`}`;
}

export function Keys() {
  const rows = useLoad(async (signal) => ({ items: (await getAll("/v1/keys", signal)).toReversed() }), []);
  const [secret, setSecret] = useState(null);
  async function create(fields) {
    const made = await post("/v1/keys", {
      name: fields.name,
      role: fields.role,
      library_ids: checkedLibraries(fields),
      expires_at: fields.expires ? new Date(fields.expires).toISOString() : null,
      requests_per_minute: Number(fields.rate) || null,
      max_upload_size: Math.round(fields.gigabytes * 1e9) || null,
    });
    setSecret(made.key);
    rows.reload();
  }
  const actions = ({ id, name, revoked_at }) =>
    !revoked_at &&
    html`<${DialogButton}
      icon="trash"
      label="Revoke"
      title="Revoke this key?"
      confirm="Revoke"
      danger
      onConfirm=${() => remove(`/v1/keys/${id}`).then(rows.reload)}
    >
      <p><strong>${name}</strong> stops working at once, with its sessions and the URLs that it signed.</p>
    <//>`;
  return html`
    <${Intro} text="A key lets a person or a program in, with one role in the libraries that you choose.">
      <${DialogButton} primary icon="plus" label="New key" confirm="Create" onConfirm=${create}>
        <${Field} label="Name"
          ><input name="name" required maxlength="200" autocomplete="off" placeholder="Who or what it is for"
        /><//>
        <${Field} label="Role"><${Select} name="role" options=${ROLES} /><//>
        <${LibraryChecks} />
        <${Field} label="Expires (optional)"><input name="expires" type="datetime-local" /><//>
        <div class="row even">
          <${Field} label="Requests a minute"><input name="rate" type="number" min="1" placeholder="Default" /><//>
          <${Field} label="Largest upload, GB"
            ><input name="gigabytes" type="number" min="0.001" step="any" placeholder="Default"
          /><//>
        </div>
      <//>
    <//>
    <${Table} rows=${rows} columns=${COLUMNS} actions=${actions} icon="lock" empty="No keys yet" />
    ${secret && html`<${SecretDialog} title="Your new key" secret=${secret} onClose=${() => setSecret(null)} />`}
  `;
}
