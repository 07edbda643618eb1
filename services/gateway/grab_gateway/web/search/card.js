import { useState } from "preact/hooks";
import { saveQuickly } from "../collections/keeping.js";
import { clock, length, percent } from "../core/format.js";
import { html } from "../core/html.js";
import { go, link, linkHere } from "../core/route.js";
import { IconButton, IconLink } from "../parts/controls.js";
import { Preview } from "../parts/preview.js";
import { markOf } from "./query.js";
import { Why } from "./why.js";

/** Of the editor, open at a search's result. */
export function addressOf({ video_id, start, end, pivot, time, why }, params, index) {
  return link("moment", {
    video: video_id,
    in: start,
    out: end,
    pivot: pivot ?? time,
    q: params.get("q"),
    words: why?.find(({ text }) => text)?.layer,
    result: index,
  });
}

/** A moment, or a keyframe, which has a `time` in place of ends. */
export function Card({ hit, params, index, explained }) {
  const mark = markOf(hit);
  const isMoment = "end" in hit;
  const [isSaved, setSaved] = useState(false);
  async function save() {
    if (isSaved) return;
    setSaved(true);
    setSaved(await saveQuickly({ ...hit, query: params.get("q") ?? "" }));
  }
  const isMarked = (verdict) => params.getAll(verdict).includes(mark);
  function judge(verdict) {
    const others = (name) => params.getAll(name).filter((each) => each !== mark);
    const marks = { right: others("right"), wrong: others("wrong") };
    if (!isMarked(verdict)) marks[verdict].push(mark);
    go(linkHere(marks));
  }
  const similar = linkHere({ like: mark, q: null, picture: null, right: null, wrong: null });
  return html`
    <li class="card">
      <a href=${addressOf(hit, params, index)}>
        <${Preview} moment=${hit}>${isMoment && html`<span class="badge">${length(hit.end - hit.start)}</span>`}<//>
        <span class="name" title=${hit.video_name}>${hit.video_name}</span>
        <${Match} hit=${hit} />
        ${explained && html`<${Why} reasons=${hit.why} />`}
      </a>
      <div class="row">
        <span class="time">${isMoment ? `${clock(hit.start)} – ${clock(hit.end)}` : clock(hit.time)}</span>
        <${IconButton}
          icon="approve"
          data-verdict
          label="This is right"
          aria-pressed=${isMarked("right")}
          onClick=${() => judge("right")}
        />
        <${IconButton} icon="reject" data-verdict label="This is wrong" onClick=${() => judge("wrong")} />
        <${IconLink} icon="similar" label="More like this" href=${similar} />
        ${isMoment && html`<${IconButton} icon="keep" label="Save to a collection" aria-pressed=${isSaved} onClick=${save} />`}
      </div>
      ${
        hit.more?.length > 0 &&
        html`<a class="others" href=${linkHere({ video: hit.video_id, group: null })}>More in this video</a>`
      }
    </li>
  `;
}

function Match({ hit: { confidence, confident, score } }) {
  if (confidence == null)
    return html`<span class="match" title="A score: higher is better within one search">${score.toFixed(3)}</span>`;
  return html`<span class="match ${confident ? "good" : ""}" title="Confidence"
    >${!confident && "weak "}${percent(confidence)}</span
  >`;
}
