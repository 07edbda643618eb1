// Narrowing a search by what is known of each video: its fields, its chips, and the request's `filter`.

import { useLayoutEffect, useRef } from "preact/hooks";
import { html } from "../core/html.js";
import { libraryName, libraryOptions } from "../core/me.js";
import { go, linkHere } from "../core/route.js";
import { Field, Select } from "../parts/controls.js";

/** By parameter, what its chip says. */
export const VIDEO_CHIPS = {
  library: (id) => `Library: ${libraryName(id)}`,
  folder: (path) => `Folder: ${path}`,
  from: (day) => `From ${day}`,
  until: (day) => `Until ${day}`,
  shortest: (minutes) => `Videos of at least ${minutes} min`,
  longest: (minutes) => `Videos of at most ${minutes} min`,
  meta: (pair) => pair,
};

/** The start of a day where the user is, or of one after it. */
function midnight(day, later = 0) {
  const date = new Date(`${day}T00:00`);
  date.setDate(date.getDate() + later);
  if (isNaN(date)) {
    throw Object.assign(new Error(`${day} is not a date. Remove it from the search.`), { lasting: true });
  }
  return date.toISOString();
}

export const isFiltered = (params) => Object.keys(VIDEO_CHIPS).some((name) => params.has(name));

export function videoFilter(params) {
  if (!isFiltered(params)) return null;
  const metadata = Object.create(null);
  for (const [name, ...value] of params.getAll("meta").map((pair) => pair.split("="))) {
    (metadata[name.trim()] ??= []).push(value.join("=").trim());
  }
  return {
    library_ids: params.has("library") ? params.getAll("library") : null,
    folder: params.get("folder"),
    after: params.has("from") ? midnight(params.get("from")) : null,
    before: params.has("until") ? midnight(params.get("until"), 1) : null,
    min_duration: 60 * params.get("shortest") || null,
    max_duration: 60 * params.get("longest") || null,
    metadata,
  };
}

// A date's field changes with each digit of its year.
const set = ({ target }) => target.validity.valid && go(linkHere({ [target.name]: target.value.trim() }));

/** It is written to only when the address changes, so that a redraw doesn't undo typing. */
function Input({ kept, ...rest }) {
  const input = useRef();
  useLayoutEffect(() => void (input.current.value !== kept && (input.current.value = kept)), [kept]);
  return html`<input ref=${input} placeholder="Any" onChange=${set} ...${rest} />`;
}

export function VideoFields({ params }) {
  const field = (label, name, rest) =>
    html`<${Field} label=${label}><${Input} name=${name} kept=${params.get(name) ?? ""} ...${rest} /><//>`;
  function addPair({ target }) {
    if (!target.value || !target.reportValidity()) return;
    go(linkHere({ meta: [...new Set([...params.getAll("meta"), target.value])] }));
    target.value = "";
  }
  const [day, minutes] = [
    { type: "date", min: "1801-01-01", max: "8999-12-31" },
    { type: "number", min: 0, step: "any" },
  ];
  const libraries = libraryOptions();
  return html`
    <div class="filters video-fields">
      ${
        libraries.length > 1 &&
        html`<${Field} label="Library"
          ><${Select}
            name="library"
            options=${[["", "All"], ...libraries]}
            chosen=${params.get("library") ?? ""}
            onChange=${set}
        /><//>`
      }
      ${field("Folder", "folder", { placeholder: "Its whole path" })} ${field("Dated from", "from", day)}
      ${field("Dated until", "until", day)} ${field("Shortest video, min", "shortest", minutes)}
      ${field("Longest video, min", "longest", minutes)}
      <${Field} label="Metadata"
        ><input placeholder="name=value" pattern="\\s*[^=\\s][^=]*=.*" title="name=value" onChange=${addPair}
      /><//>
    </div>
  `;
}
