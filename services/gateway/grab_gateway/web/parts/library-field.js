import { html } from "../core/html.js";
import { libraryOptions } from "../core/me.js";
import { Field, Select } from "./controls.js";

/** Where videos are to go. Among several, none is chosen beforehand: a slip would show them to the wrong people. */
export function LibraryField() {
  const options = libraryOptions("editor");
  return html`<${Field} label="Library">
    <${Select} name="library_id" required options=${options.length === 1 ? options : [["", "Choose…"], ...options]} />
  <//>`;
}
