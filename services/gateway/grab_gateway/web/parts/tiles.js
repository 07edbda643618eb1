// Pictures from along a span, which the server sends side by side as one.

import { useEffect } from "preact/hooks";
import { getBlob, videoPath } from "../core/api.js";
import { useLoad } from "../core/hooks.js";
import { html } from "../core/html.js";

/** Undefined until it has come, if it can't be made, and when `count` is 0. */
export function useFilmstrip(videoId, start, end, count) {
  const { data: strip } = useLoad(
    async (signal) => {
      if (!count) return undefined;
      const blob = await getBlob(`${videoPath(videoId)}/filmstrip`, { start, end, count }, signal);
      const image = Object.assign(new Image(), { src: URL.createObjectURL(blob) });
      await image.decode();
      return { url: image.src, width: image.width / count, height: image.height, count };
    },
    [videoId, start, end, count],
  );
  useEffect(() => () => strip && URL.revokeObjectURL(strip.url), [strip]);
  return strip;
}

export function Tile({ strip: { url, width, height, count }, index, cover }) {
  return html`
    <svg
      class="tile"
      viewBox="0 0 ${width} ${height}"
      preserveAspectRatio="xMidYMid ${cover ? "slice" : "meet"}"
      aria-hidden="true"
    >
      <svg viewBox="${index * width} 0 ${width} ${height}" width=${width} height=${height}>
        <image href=${url} width=${count * width} height=${height} />
      </svg>
    </svg>
  `;
}
