// The in and out points. They are kept in the address, so it can be shared and reloaded.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { clamp } from "../core/format.js";
import { linkHere, replace } from "../core/route.js";

const AROUND_PIVOT = 2; // seconds each side, until there are ends

export function spanIn(params, duration) {
  const read = (name) => Number.parseFloat(params.get(name));
  const first = (...choices) => choices.find(Number.isFinite);
  const start = clamp(first(read("in"), read("pivot") - AROUND_PIVOT, 0), 0, duration);
  const end = clamp(first(read("out"), read("pivot") + AROUND_PIVOT, duration), 0, duration);
  return start < end ? { start, end } : { start: 0, end: duration };
}

/** As in an editor, the out point's own frame is part of the moment. */
export function useMarks(params, { base, duration, lastFrame }) {
  const addressed = spanIn(params, duration);
  const [span, setSpan] = useState(addressed);
  const [past] = useState({ spans: [], changedAt: -Infinity });
  const timer = useRef();
  useLayoutEffect(() => setSpan(addressed), [addressed.start, addressed.end]);
  useLayoutEffect(() => () => clearTimeout(timer.current), []);

  function set(next) {
    // All the changes of one drag are one step to undo.
    if (performance.now() - past.changedAt > 400) past.spans.push(span);
    past.changedAt = performance.now();
    show(next);
  }
  function show(next) {
    setSpan(next);
    clearTimeout(timer.current); // browsers limit how often an address may change
    timer.current = setTimeout(() => replace(linkHere({ in: next.start, out: next.end })), 100);
  }
  const [first, last] = [base.frameAt(span.start), base.frameBefore(span.end)];
  const after = (frame) => Math.min(base.timeOf(frame + 1), duration);
  return {
    span,
    set,
    undo: () => past.spans.length && show(past.spans.pop()),
    first,
    last: Math.max(first, last),
    // A point that passes the other takes it along, and the length stays.
    setFirst: (frame) =>
      set({
        start: base.timeOf(frame),
        end: frame <= last ? span.end : after(Math.min(frame + last - first, lastFrame)),
      }),
    setLast: (frame) =>
      set({ start: frame >= first ? span.start : base.timeOf(Math.max(frame - last + first, 0)), end: after(frame) }),
  };
}
