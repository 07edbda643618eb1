import { keepQuickly } from "../collections/keeping.js";
import { clock, length, percent } from "../core/format.js";
import { html } from "../core/html.js";
import { go, link, linkHere } from "../core/route.js";
import { IconButton, IconLink } from "../parts/controls.js";
import { Preview } from "../parts/preview.js";
import { markOf } from "./query.js";

/** A moment, or a keyframe, which has a `time` in place of ends. */
export function Card({ hit, params }) {
  const [mark, q, isMoment] = [markOf(hit), params.get("q"), "end" in hit];
  const address = link("moment", { video: hit.video_id, in: hit.start, out: hit.end, pivot: hit.pivot ?? hit.time, q });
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
      <a href=${address}>
        <${Preview} moment=${hit}>${isMoment && html`<span class="badge">${length(hit.end - hit.start)}</span>`}<//>
        <span class="name" title=${hit.video_name}>${hit.video_name}</span>
        <${Match} hit=${hit} />
      </a>
      <div class="row">
        <span class="time">${isMoment ? `${clock(hit.start)} – ${clock(hit.end)}` : clock(hit.time)}</span>
        <${IconButton}
          icon="check"
          label="This is right"
          aria-pressed=${isMarked("right")}
          onClick=${() => judge("right")}
        />
        <${IconButton} icon="close" label="This is wrong" onClick=${() => judge("wrong")} />
        <${IconLink} icon="similar" label="More like this" href=${similar} />
        ${isMoment && html`<${IconButton} icon="keep" label="Save to a collection" onClick=${() => keepQuickly({ ...hit, query: q ?? "" })} />`}
      </div>
      ${
        hit.more?.length > 0 &&
        html`<a class="others" href=${linkHere({ video: hit.video_id, group: null })}>More in this video</a>`
      }
    </li>
  `;
}

function Match({ hit: { confidence, confident, score } }) {
  if (confidence == null) return html`<span class="match" title="Score">${score.toFixed(3)}</span>`;
  return html`<span class="match ${confident ? "good" : ""}" title="Confidence"
    >${!confident && "weak "}${percent(confidence)}</span
  >`;
}
