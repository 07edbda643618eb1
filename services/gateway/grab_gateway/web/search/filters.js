import { useState } from "preact/hooks";
import { get, videoPath } from "../core/api.js";
import { count } from "../core/format.js";
import { useLoad, useSettled } from "../core/hooks.js";
import { html } from "../core/html.js";
import { go, linkHere } from "../core/route.js";
import { Check, Field, IconButton, Select } from "../parts/controls.js";
import { readMark, wantsKeyframes } from "./query.js";
import { VIDEO_CHIPS, VideoFields } from "./video-filter.js";

const RERANKS = { "": "Default", auto: "In context", superglobal: "SuperGlobal, as in the paper", none: "Best frame" };
export const METHODS = { "": "Default", auto: "By cuts and likeness", abts: "ABTS, as in the paper" };

const change = (changes) => go(linkHere(changes));

export function Filters({ params }) {
  const set = ({ target: { name, type, checked, value } }) =>
    change({ [name]: type === "checkbox" ? checked && "1" : value });
  const seconds = (name) =>
    html`<input
      name=${name}
      type="number"
      min="0.1"
      step="any"
      placeholder="Any"
      ref=${(input) => input && input !== document.activeElement && (input.value = params.get(name))}
      onChange=${set}
    />`;
  const choice = (name, options) =>
    html`<${Select}
      name=${name}
      options=${Object.entries(options)}
      chosen=${params.get(name) ?? ""}
      onChange=${set}
    />`;
  return html`
    <section class="panel filters" aria-label="Filters">
      <${VideoPicker} chosen=${params.getAll("video")} />
      <${Field} label="Ranking">${choice("rerank", RERANKS)}<//>
      ${
        !wantsKeyframes(params) &&
        html`
          <${Field} label="Ends">${choice("method", METHODS)}<//>
          <${Field} label="At least, seconds">${seconds("min")}<//>
          <${Field} label="At most, seconds">${seconds("max")}<//>
          <div>
            <${Check}
              name="confident"
              label="Only confident matches"
              checked=${params.has("confident")}
              onChange=${set}
            />
            <${Check} name="group" label="One result for each video" checked=${params.has("group")} onChange=${set} />
          </div>
        `
      }
      <${VideoFields} params=${params} />
    </section>
  `;
}

function VideoPicker({ chosen }) {
  const [typed, setTyped] = useState("");
  const name = useSettled(typed.trim(), 150);
  const { data } = useLoad(
    (signal) => name && get("/v1/videos", { name, state: "searchable", limit: 6 }, signal),
    [name],
  );
  function add({ id }, event) {
    event.target.closest(".picker").querySelector("input").focus();
    setTyped("");
    change({ video: [...new Set([...chosen, id])] });
  }
  return html`
    <div class="picker">
      <${Field} label="Only in these videos">
        <input
          type="search"
          placeholder="Type part of a name"
          value=${typed}
          onInput=${(event) => setTyped(event.target.value)}
        />
      <//>
      ${
        typed &&
        data &&
        html`<div class="panel choices">
          ${data.items.map((video) => html`<button class="bare" onClick=${(event) => add(video, event)}>${video.name}</button>`)}
          ${!data.items.length && html`<p class="soft">No searchable video has that in its name.</p>`}
        </div>`
      }
    </div>
  `;
}

/** All that shapes this search besides its words, each with a way to take it off. */
export function Chips({ params }) {
  const chips = [];
  const add = (name, text, picture, rest = null) =>
    params.has(name) &&
    chips.push(
      html`<li class="chip">
        ${picture && html`<img src=${picture} alt="" />`}<span>${text}</span>
        <${IconButton} icon="close" label="Remove from the search" onClick=${() => change({ [name]: rest })} />
      </li>`,
    );

  const [like, videos] = [readMark(params.get("like") ?? ""), params.getAll("video")];
  add("picture", "Like this picture", `data:image/jpeg;base64,${params.get("picture")}`);
  add("like", "Like this moment", `${videoPath(like.video_id)}/thumbnail?time=${like.start}`);
  for (const id of videos)
    add(
      "video",
      html`In <${VideoName} id=${id} />`,
      null,
      videos.filter((each) => each !== id),
    );
  for (const [name, describe] of Object.entries(VIDEO_CHIPS)) {
    const values = params.getAll(name);
    for (const value of values)
      add(
        name,
        describe(value),
        null,
        values.filter((each) => each !== value),
      );
  }
  for (const verdict of ["right", "wrong"])
    add(verdict, `${count(params.getAll(verdict).length, "result")} marked ${verdict}`);
  add("rerank", `Ranking: ${RERANKS[params.get("rerank")]}`);
  if (!wantsKeyframes(params)) {
    add("method", `Ends: ${METHODS[params.get("method")]}`);
    add("min", `At least ${params.get("min")} s`);
    add("max", `At most ${params.get("max")} s`);
    add("confident", "Only confident");
    add("group", "One for each video");
  }
  return (
    chips.length > 0 &&
    html`<ul class="row chips" aria-label="In this search">
      ${chips}
    </ul>`
  );
}

function VideoName({ id }) {
  const { data, error } = useLoad((signal) => get(videoPath(id), {}, signal), [id]);
  return data?.name ?? (error ? "a video that is gone" : "…");
}
