import { html } from "../core/html.js";

/** `text`, with a highlight on each of `ranges`: pairs of a start and an end, in order. */
export function Marked({ text, ranges }) {
  const parts = ranges.flatMap(([start, end], index) => [
    text.slice(ranges[index - 1]?.[1] ?? 0, start),
    html`<mark>${text.slice(start, end)}</mark>`,
  ]);
  return [...parts, text.slice(ranges.at(-1)?.[1] ?? 0)];
}
