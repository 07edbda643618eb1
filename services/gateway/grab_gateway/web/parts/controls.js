import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useAction } from "../core/hooks.js";
import { html } from "../core/html.js";
import { linkHere } from "../core/route.js";
import { Problem } from "./feedback.js";
import { Icon } from "./icon.js";

/** A form's submit handler, which is given its fields by name. */
export const onSubmit = (handle) => (event) => {
  event.preventDefault();
  handle(Object.fromEntries(new FormData(event.currentTarget, event.submitter)));
};

export const IconButton = ({ icon, label, keys, ...rest }) => html`
  <button type="button" class="bare" aria-label=${label} title=${keys ? `${label} (${keys})` : label} ...${rest}>
    <${Icon} name=${icon} />
  </button>
`;

export const IconLink = ({ icon, label, href }) =>
  html`<a class="button bare" href=${href} aria-label=${label} title=${label}><${Icon} name=${icon} /></a>`;

export const Field = ({ label, hint, children }) =>
  html`<label class="field"><span>${label}</span>${children}${hint && html`<small>${hint}</small>`}</label>`;

export const Check = ({ label, ...rest }) =>
  html`<label class="check"><input type="checkbox" ...${rest} />${label}</label>`;

/** `options` is a list of [value, text]. */
export const Select = ({ options, chosen, ...rest }) => html`
  <select ...${rest}>
    ${options.map(([value, text]) => html`<option key=${value} value=${value} selected=${value === chosen}>${text}</option>`)}
  </select>
`;

/** Links, of which one is the present page. Each of `tabs` is [text, address, is present]. */
export const Tabs = ({ label, tabs }) => html`
  <nav class="tabs" aria-label=${label}>
    ${tabs.map(([text, href, current]) => html`<a href=${href} aria-current=${current ? "true" : null}>${text}</a>`)}
  </nav>
`;

/** A button that opens the system's file chooser. */
export function FileButton({ onFiles, accept, multiple, children, ...rest }) {
  const input = useRef();
  function chosen() {
    onFiles([...input.current.files]);
    input.current.value = "";
  }
  return html`
    <button type="button" onClick=${() => input.current.click()} ...${rest}>${children}</button>
    <input ref=${input} type="file" hidden accept=${accept} multiple=${multiple} onChange=${chosen} />
  `;
}

/** What `onConfirm` gives when its dialog has another step. */
export const STAY_OPEN = Symbol();

/** A modal form. It closes when `onConfirm` has succeeded, and shows why if it has not. */
export function Dialog({ title, confirm, busyText, danger, onConfirm, onClose, children }) {
  const [dialog, titleId] = [useRef(), useId()];
  const close = () => dialog.current?.close();
  const action = useAction(async (fields) => {
    if ((await onConfirm(fields)) !== STAY_OPEN) close();
  });
  useLayoutEffect(() => dialog.current.showModal(), []);
  return html`
    <dialog ref=${dialog} aria-labelledby=${titleId} onClose=${onClose}>
      <form onSubmit=${onSubmit(action.run)}>
        <h2 id=${titleId}>${title}</h2>
        ${children}
        <${Problem} error=${action.error} />
        <div class="row end">
          <button type="button" onClick=${close}>${confirm ? "Cancel" : "Close"}</button>
          ${
            confirm &&
            html`<button class=${danger ? "danger" : "primary"} aria-busy=${action.busy}>
              ${(action.busy && busyText) || confirm}
            </button>`
          }
        </div>
      </form>
    </dialog>
  `;
}

/** A button with the `Dialog` that it opens. Only a `primary` one shows its label. */
export function DialogButton({ icon, label, primary, title = label, onClose, ...rest }) {
  const [open, setOpen] = useState(false);
  function closed() {
    setOpen(false);
    onClose?.();
  }
  return html`
    ${
      primary
        ? html`<button class="primary" onClick=${() => setOpen(true)}><${Icon} name=${icon} />${label}</button>`
        : html`<${IconButton} icon=${icon} label=${label} onClick=${() => setOpen(true)} />`
    }
    ${open && html`<${Dialog} title=${title} onClose=${closed} ...${rest} />`}
  `;
}

/** For a list that is newest first, and has its cursor in the address as `after`. */
export const Pager = ({ cursor, next }) => html`
  <div class="row end">
    ${cursor && html`<a class="button" href=${linkHere({ after: null })}>Newest</a>`}
    ${next && html`<a class="button" href=${linkHere({ after: next })}>Older</a>`}
  </div>
`;
