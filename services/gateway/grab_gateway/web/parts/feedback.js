// What a page shows in place of its content, or beside it.

import { html } from "../core/html.js";
import { store, useStore } from "../core/store.js";
import { Icon } from "./icon.js";

export const Loading = ({ text = "Loading…" }) => html`<p class="loading" role="status">${text}</p>`;

export const Empty = ({ icon, title, children }) => html`
  <section class="empty">
    <${Icon} name=${icon} />
    <h2>${title}</h2>
    ${children}
  </section>
`;

export const Notice = ({ children }) =>
  html`<div class="notice" role="status">
    <${Icon} name="alert" />
    <p>${children}</p>
  </div>`;

/** Nothing, if there is no error. The server's messages already say what to do. */
export const Problem = ({ error, retry }) =>
  error &&
  html`<div class="notice problem" role="alert">
    <${Icon} name="alert" />
    <p>${error.message}</p>
    ${retry && !error.lasting && html`<button type="button" onClick=${retry}>Try again</button>`}
  </div>`;

const latest = store(null);

/** `action` is a link or button to offer with it. */
export function toast(text, action, seconds = action ? 6 : 4) {
  const shown = { text, action };
  latest.set(shown);
  setTimeout(() => latest.value === shown && latest.set(null), seconds * 1000);
}

/** For an action that has no place of its own in which to say that it failed. */
export const attempt = (act) => act().catch((error) => toast(error.message, null, 10));

export function Toasts() {
  const shown = useStore(latest);
  return html`<div class="toasts" role="status">
    ${shown && html`<div class="toast"><span>${shown.text}</span>${shown.action}</div>`}
  </div>`;
}
