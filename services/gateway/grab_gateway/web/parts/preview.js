import { useState } from "preact/hooks";
import { clamp } from "../core/format.js";
import { useSettled } from "../core/hooks.js";
import { html } from "../core/html.js";
import { Tile, useFilmstrip } from "./tiles.js";

const TILES = 16;

/** A moment's thumbnail, which scrubs through it under the pointer. */
export function Preview({ moment, children }) {
  const [share, setShare] = useState(null);
  const [wanted, setWanted] = useState(false);
  const lingering = useSettled(share !== null, 80); // a pointer that is passing by asks for nothing
  if (lingering && !wanted && moment.end) setWanted(true);
  const strip = useFilmstrip(moment.video_id, moment.start, moment.end, wanted ? TILES : 0);

  function move(event) {
    const box = event.currentTarget.getBoundingClientRect();
    setShare(clamp((event.clientX - box.left) / box.width, 0, 0.999));
  }
  return html`
    <div class="preview" onPointerMove=${move} onPointerLeave=${() => setShare(null)}>
      <img src=${moment.thumbnail_url} alt="" loading="lazy" decoding="async" draggable=${false} />
      ${
        strip &&
        share !== null &&
        html`<${Tile} strip=${strip} index=${Math.floor(share * TILES)} /><i style=${{ width: `${100 * share}%` }} />`
      }
      ${children}
    </div>
  `;
}
