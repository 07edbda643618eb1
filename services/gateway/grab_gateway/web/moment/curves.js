import { useMemo } from "preact/hooks";
import { post } from "../core/api.js";
import { useLoad } from "../core/hooks.js";
import { html } from "../core/html.js";

const DETAILED_SECONDS = 2000; // what one reply covers with a point for every second
const LEAST_RANGE = 0.06; // so that noise in an unchanging take is not drawn as mountains

/** How well the pictures match each step of the query. */
export function Curves({ videoId, duration, query, view }) {
  const half = DETAILED_SECONDS / 2;
  const start = duration <= DETAILED_SECONDS || view.seconds > half ? null : Math.floor(view.from / half) * half;
  const part = start === null ? {} : { start, end: start + DETAILED_SECONDS };
  const { data, error } = useLoad(
    (signal) => query && post("/v1/relevance", { video_id: videoId, query, ...part }, signal),
    [query, start],
  );
  const paths = useMemo(() => data && data.curves.map(({ scores }) => outline(data.times, scores, duration)), [data]);
  if (!paths) {
    return html`<div class="curves">
      <p>${error?.message ?? (!query && "To see where a description matches, give one under Find the ends.")}</p>
    </div>`;
  }
  return html`
    <div class="curves">
      <svg
        viewBox="${view.from} 0 ${view.seconds} 1"
        preserveAspectRatio="none"
        role="img"
        aria-label="Relevance through time"
      >
        ${paths.map((path, step) => html`<path class="step-${step % 4}" d=${path} />`)}
      </svg>
      <p>${data.curves.map(({ text }, step) => html`<span class="step-${step % 4}">${text}</span>`)}</p>
    </div>
  `;
}

function outline(times, scores, duration) {
  const least = Math.min(...scores);
  const range = Math.max(Math.max(...scores) - least, LEAST_RANGE);
  const heights = scores.map((score) => (0.95 - (0.9 * (score - least)) / range).toFixed(3));
  const points = times.map((time, index) => `L${time} ${heights[index]}`).join("");
  return `M-1 2V${heights[0]}H0${points}H${duration + 1}V2`;
}
