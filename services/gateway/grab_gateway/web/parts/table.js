import { html } from "../core/html.js";
import { Empty, Loading, Problem } from "./feedback.js";

/** `rows` is from `useLoad`. `columns` has each heading's way to fill a cell, and `actions` gives a row's buttons. */
export function Table({ rows: { data, error, loading, reload }, columns, actions, icon, empty }) {
  return html`
    <${Problem} error=${error} retry=${reload} />
    ${loading && html`<${Loading} />`} ${data?.items.length === 0 && html`<${Empty} icon=${icon} title=${empty} />`}
    ${
      data?.items.length > 0 &&
      html`<table class="plain">
        <thead>
          <tr>
            ${Object.keys(columns).map((heading) => html`<th>${heading}</th>`)}
            ${actions && html`<th><span class="hidden">Actions</span></th>`}
          </tr>
        </thead>
        <tbody>
          ${data.items.map(
            (row) =>
              html`<tr key=${row.id}>
                ${Object.values(columns).map((cell) => html`<td>${cell(row)}</td>`)}
                ${actions && html`<td class="number">${actions(row)}</td>`}
              </tr>`,
          )}
        </tbody>
      </table>`
    }
  `;
}
