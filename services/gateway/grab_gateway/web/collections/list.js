import { useState } from "preact/hooks";
import { getAll, post } from "../core/api.js";
import { count, length, when } from "../core/format.js";
import { useLoad, useTitle } from "../core/hooks.js";
import { html } from "../core/html.js";
import { libraryName } from "../core/me.js";
import { go, link } from "../core/route.js";
import { Dialog, Field } from "../parts/controls.js";
import { Empty, Loading, Problem } from "../parts/feedback.js";
import { Icon } from "../parts/icon.js";
import { lastCollection } from "./keeping.js";

export function CollectionsPage() {
  const { data, error, loading, reload } = useLoad((signal) => getAll("/v1/collections", signal), []);
  const [naming, setNaming] = useState(false);
  useTitle("Collections");
  async function create(fields) {
    const { id } = await post("/v1/collections", fields);
    lastCollection.set(id);
    go(link("collection", { id }));
  }
  const newestFirst = data?.toSorted((one, other) => Date.parse(other.updated_at) - Date.parse(one.updated_at));
  return html`
    <header class="row">
      <h1 class="grow">Collections</h1>
      <button class="primary" onClick=${() => setNaming(true)}><${Icon} name="plus" />New collection</button>
    </header>
    <${Problem} error=${error} retry=${reload} />
    ${loading && html`<${Loading} />`}
    ${
      data?.length === 0 &&
      html`<${Empty} icon="keep" title="No collections yet">
        <p>Save moments from a search. A collection exports as one sequence for your editing program.</p>
        <a class="button" href=${link("search")}>Find a moment</a>
      <//>`
    }
    <ul class="grid">
      ${newestFirst?.map(
        ({ id, name, moments, seconds, updated_at, ...access }) =>
          html` <li key=${id}>
            <a class="panel shelf" href=${link("collection", { id })}>
              <${Icon} name="keep" />
              <strong class="name">${name}</strong>
              <span class="soft">${count(moments, "moment")} · ${length(seconds)}</span>
              <small>${sharing(access)}</small>
              <small>Changed ${when(updated_at)}</small>
            </a>
          </li>`,
      )}
    </ul>
    ${naming && html`<${NameDialog} title="New collection" confirm="Create" onConfirm=${create} onClose=${() => setNaming(false)} />`}
  `;
}

/** Who can see a collection, and what it is to this user. */
export const sharing = ({ shared_with, mine, editable }) =>
  [
    shared_with ? `Shared with ${libraryName(shared_with)}` : "Private",
    !mine && "someone else's",
    !editable && "read only",
  ]
    .filter(Boolean)
    .join(" · ");

export const NameDialog = ({ name = "", ...rest }) => html`
  <${Dialog} ...${rest}>
    <${Field} label="Name"><input name="name" required maxlength="200" autocomplete="off" defaultValue=${name} /><//>
  <//>
`;
