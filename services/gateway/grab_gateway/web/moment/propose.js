// The paper's temporal search: look around a pivot, add the rest of the query, and get a start and an end.

import { useLayoutEffect, useRef } from "preact/hooks";
import { post, videoPath } from "../core/api.js";
import { clock } from "../core/format.js";
import { useAction, useStillHere } from "../core/hooks.js";
import { html } from "../core/html.js";
import { go, linkHere, replace } from "../core/route.js";
import { Field, Select, onSubmit } from "../parts/controls.js";
import { Problem, toast } from "../parts/feedback.js";
import { Tile, useFilmstrip } from "../parts/tiles.js";
import { METHODS } from "../search/filters.js";

const EACH_SIDE = 4;

/** A semicolon always ends a step. */
export const wholeQuery = (first, rest) => [first?.trim(), rest?.trim()].filter(Boolean).join("; ");

export function Propose({ video, playable, params, pivot, transport, onProposed }) {
  const restBox = useRef();
  const stillHere = useStillHere();
  useLayoutEffect(() => void (pivot !== null && !params.has("in") && restBox.current.focus()), []);
  const propose = useAction(async ({ q, rest, method }) => {
    const request = { video_id: video.id, pivot: pivot ?? transport.time.value, query: wholeQuery(q, rest) };
    const moment = await post("/v1/localize", { ...request, method: method || null });
    if (!stillHere()) return;
    go(linkHere({ q, rest, method, pivot: request.pivot, in: moment.start, out: moment.end }));
    onProposed(moment);
    transport.seek(moment.start);
    document.activeElement.blur(); // the keys are the player's now
    toast(
      `Proposed ${clock(moment.start)} to ${clock(moment.end)}${moment.confident === false ? ", but it is a weak match" : ""}.`,
    );
  });
  const text = (name) => ({
    name,
    key: params.get(name),
    defaultValue: params.get(name) ?? "",
    maxlength: 990,
    autocomplete: "off",
  });
  return html`
    <form onSubmit=${onSubmit(propose.run)}>
      ${pivot !== null && playable && html`<${Neighbours} video=${video} pivot=${pivot} onPick=${(time) => transport.seek(time)} />`}
      <div class="row">
        <span class="soft grow"
          >${pivot === null ? "The pivot is the playhead." : `The pivot is at ${clock(pivot)}.`}</span
        >
        <button type="button" onClick=${() => replace(linkHere({ pivot: transport.time.value, in: params.get("in") }))}>
          Move to playhead
        </button>
      </div>
      <${Field} label="First part"><input ...${text("q")} required placeholder="How it begins" /><//>
      <${Field} label="The rest"
        ><input ref=${restBox} ...${text("rest")} placeholder="What happens next, and how it ends"
      /><//>
      <button class="primary" aria-busy=${propose.busy}>Propose start and end</button>
      <${Field} label="Method"
        ><${Select} name="method" options=${Object.entries(METHODS)} chosen=${params.get("method") ?? ""}
      /><//>
      <${Problem} error=${propose.error} />
    </form>
  `;
}

/** The frames before and after the pivot, in reading order. */
function Neighbours({ video, pivot, onPick }) {
  const step = video.duration > 20 ? 2 : video.duration > 5 ? 1 : 0.25;
  const fitting = (seconds) => Math.max(Math.min(Math.floor(seconds / step - 0.5), EACH_SIDE), 0);
  const [before, after] = [fitting(pivot), fitting(video.duration - pivot)];
  const earlier = useFilmstrip(video.id, Math.max(pivot - (before + 0.5) * step, 0), pivot - step / 2, before);
  const later = useFilmstrip(video.id, pivot + step / 2, pivot + (after + 0.5) * step, after);

  function picture(offset) {
    const [strip, index] = offset < 0 ? [earlier, before + offset] : [later, offset - 1];
    if (offset) return strip && html`<${Tile} strip=${strip} index=${index} />`;
    return html`<img src="${videoPath(video.id)}/frame?time=${pivot}" alt="" />`;
  }
  const offsets = Array.from({ length: before + 1 + after }, (_, index) => index - before);
  return html`
    <div class="neighbours" role="group" aria-label="Frames before and after the pivot">
      ${offsets.map(
        (offset) =>
          html` <button
            type="button"
            class="preview ${offset ? "" : "is-pivot"}"
            onClick=${() => onPick(pivot + offset * step)}
          >
            ${picture(offset)}
            <span class="badge">${offset ? `${offset < 0 ? "−" : "+"}${Math.abs(offset * step)} s` : "Pivot"}</span>
          </button>`,
      )}
    </div>
  `;
}
