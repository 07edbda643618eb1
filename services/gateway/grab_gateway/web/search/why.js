// Why a moment was found.

import { html } from "../core/html.js";
import { FOUND_AS } from "../core/layers.js";
import { Marked } from "../parts/marked.js";

const LEAD = 24; // characters before the first match, so that it is in the lines which a card has room for
const IN_WORD = /[\p{L}\p{N}]/u;

/** The strongest reason from each layer. */
export function Why({ reasons }) {
  const first = reasons.filter(({ layer }, index) => reasons.findIndex((each) => each.layer === layer) === index);
  return first.map(
    (reason) =>
      html`<p class="why">
        <small>${FOUND_AS[reason.layer]}</small>${" "}
        ${reason.text === null ? html`<span class="soft">in the pictures</span>` : html`<span dir="auto"><${Marked} ...${excerpt(reason)} /></span>`}
      </p>`,
  );
}

function excerpt({ text, matched }) {
  const ranges = rangesOf(text, matched, true) ?? rangesOf(text, matched, false) ?? [];
  const first = ranges[0]?.[0] ?? 0;
  if (first <= LEAD || text.length <= 2 * LEAD) return { text, ranges };
  const lead = Array.from(text.slice(0, first))
    .slice(-LEAD)
    .join("")
    .replace(/^\S*\s/, "");
  const shift = 1 + lead.length - first;
  return { text: `…${lead}${text.slice(first)}`, ranges: ranges.map((range) => range.map((at) => at + shift)) };
}

/** Null unless all are there. Whole words keep "art" from being marked in "party", but some scripts have no spaces. */
function rangesOf(text, matched, whole) {
  const ranges = [];
  for (const part of matched.filter(Boolean)) {
    const isInside = (at) => IN_WORD.test(text.charAt(at - 1) + text.charAt(at + part.length));
    let start = text.indexOf(part, ranges.at(-1)?.[1]);
    if (whole) while (start >= 0 && isInside(start)) start = text.indexOf(part, start + 1);
    if (start < 0) return null;
    ranges.push([start, start + part.length]);
  }
  return ranges;
}
