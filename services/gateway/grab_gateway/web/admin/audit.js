import { useLayoutEffect } from "preact/hooks";
import { get } from "../core/api.js";
import { when } from "../core/format.js";
import { useLoad } from "../core/hooks.js";
import { html } from "../core/html.js";
import { libraryName } from "../core/me.js";
import { Pager } from "../parts/controls.js";
import { Table } from "../parts/table.js";
import { Intro } from "./parts.js";

const COLUMNS = {
  When: ({ at }) => html`<span class="time">${when(at, "medium")}</span>`,
  Who: ({ principal_id, principal_name }) => html`<span title=${principal_id}>${principal_name}</span>`,
  What: ({ action }) => action[0].toUpperCase() + action.slice(1).replace(/[._]/g, " "),
  Library: ({ library_id }) => libraryName(library_id),
  Target: ({ target }) => html`<span class="soft">${target}</span>`,
};

export function Audit({ params }) {
  const cursor = params.get("after");
  const rows = useLoad((signal) => get("/v1/audit", { cursor, limit: 50 }, signal), [cursor]);
  useLayoutEffect(() => scrollTo(0, 0), [cursor]);
  return html`
    <${Intro} text="Who signed in, took footage out, or changed access. The newest is first." />
    <${Table} rows=${rows} columns=${COLUMNS} icon="search" empty="Nothing has been recorded" />
    <${Pager} cursor=${cursor} next=${rows.data?.next_cursor} />
  `;
}
