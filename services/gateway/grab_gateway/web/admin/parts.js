// What the admin's pages share.

import { useRef, useState } from "preact/hooks";
import { html } from "../core/html.js";
import { libraryName, libraryOptions } from "../core/me.js";
import { Check, Dialog, Field } from "../parts/controls.js";

export const Intro = ({ text, children }) =>
  html`<div class="row intro">
    <p class="soft grow">${text}</p>
    ${children}
  </div>`;

export const libraryNames = ({ library_ids }) => library_ids.map(libraryName).join(", ") || "None";

export function LibraryChecks() {
  const options = libraryOptions("admin");
  return html`<fieldset>
    <legend>Libraries</legend>
    ${options.map(([id, name]) => html`<${Check} name="in:${id}" label=${name} defaultChecked=${options.length === 1} />`)}
  </fieldset>`;
}

/** The ids that were ticked in a form's `LibraryChecks`. */
export function checkedLibraries(fields) {
  const ids = Object.keys(fields).flatMap((name) => (name.startsWith("in:") ? name.slice(3) : []));
  if (!ids.length) throw new Error("Choose at least one library.");
  return ids;
}

export function SecretDialog({ title, secret, onClose }) {
  const box = useRef();
  const [copied, setCopied] = useState(false);
  const copy = () =>
    navigator.clipboard.writeText(secret).then(
      () => setCopied(true),
      () => box.current.select(),
    );
  return html`<${Dialog} title=${title} onClose=${onClose}>
    <p>Copy it now. It will not be shown again.</p>
    <div class="row secret">
      <${Field} label="Secret"><input ref=${box} readonly value=${secret} onFocus=${() => box.current.select()} /><//>
      ${navigator.clipboard && html`<button type="button" class="primary" onClick=${copy}>${copied ? "Copied" : "Copy"}</button>`}
    </div>
  <//>`;
}
