import { patch, post, remove } from "../core/api.js";
import { html } from "../core/html.js";
import { librariesAs, loadMe, me } from "../core/me.js";
import { link } from "../core/route.js";
import { useStore } from "../core/store.js";
import { DialogButton, Field } from "../parts/controls.js";
import { Table } from "../parts/table.js";
import { Intro } from "./parts.js";

const COLUMNS = {
  Name: ({ id, name }) => html`<a href=${link("library", { library: id })}>${name}</a>`,
  Id: ({ id }) => html`<code>${id}</code>`,
};

const NameField = ({ name = "" }) =>
  html`<${Field} label="Name"
    ><input name="name" required maxlength="200" autocomplete="off" defaultValue=${name}
  /><//>`;

// Every page lists libraries from `me`.
const refresh = () => loadMe();
const create = ({ name, id }) => post("/v1/libraries", { name, id: id || null }).then(refresh);

export function Libraries() {
  const { runs_installation } = useStore(me);
  const actions = ({ id, name }) => html`
    <${DialogButton}
      icon="pencil"
      label="Rename"
      confirm="Rename"
      onConfirm=${(fields) => patch(`/v1/libraries/${id}`, fields).then(refresh)}
    >
      <${NameField} name=${name} />
    <//>
    ${
      runs_installation &&
      html`<${DialogButton}
        icon="trash"
        label="Delete"
        title="Delete this library?"
        confirm="Delete"
        danger
        onConfirm=${() => remove(`/v1/libraries/${id}`).then(refresh)}
      >
        <p>
          <strong>${name}</strong> must have no sources and no videos, not even deleted ones. Its id can never be used
          again.
        </p>
      <//>`
    }
  `;
  return html`
    <${Intro} text="Every video is in one library. People and keys see only the libraries that they are given.">
      ${
        runs_installation &&
        html`<${DialogButton} primary icon="plus" label="New library" confirm="Create" onConfirm=${create}>
          <${NameField} />
          <${Field}
            label="Id (optional)"
            hint="For settings and the API: small letters, digits, - and _. It can't be changed."
          >
            <input name="id" pattern="[a-z0-9][a-z0-9_\\-]*" maxlength="64" autocomplete="off" />
          <//>
        <//>`
      }
    <//>
    <${Table}
      rows=${{ data: { items: librariesAs("admin") } }}
      columns=${COLUMNS}
      actions=${actions}
      icon="film"
      empty="No libraries yet"
    />
  `;
}
