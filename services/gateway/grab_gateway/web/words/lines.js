// A transcript's lines. Only the blocks of them that are near the view are drawn, so a day's cost no more than an hour's.

import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { clamp, clock } from "../core/format.js";
import { html } from "../core/html.js";
import { IconButton } from "../parts/controls.js";
import { Marked } from "../parts/marked.js";
import { placesOf } from "./find.js";

const BLOCK = 40;
const LINE_HEIGHT = 44; // a guess, for a block that has never been drawn
const MOST_OVERLAPPING = 50;

/** If it is playing, it plays on from there. */
export function goToLine(transport, { start }) {
  const speed = transport.speed.value;
  transport.seek(start);
  if (speed > 0) transport.play(speed);
}

/** The line at the playhead. Between lines it is the last one, which is then not `on`. */
function lineAt(lines, { base, frame }, picked) {
  const begins = (index) => base.frameAt(lines[index].start);
  const isOn = (index) => begins(index) <= frame && frame <= base.frameBefore(lines[index].end);
  let last = 0;
  for (let beyond = lines.length; beyond - last > 1;) {
    const middle = (last + beyond) >> 1;
    if (begins(middle) <= frame) last = middle;
    else beyond = middle;
  }
  // Lines on screen overlap, and often begin together.
  if (picked !== null && begins(picked) === begins(last) && isOn(picked)) return { index: picked, on: true };
  for (let index = last; index >= Math.max(last - MOST_OVERLAPPING, 0); index--) {
    if (isOn(index)) return { index, on: true };
  }
  return { index: last, on: false };
}

/** It draws again when the line changes, and not for every frame. */
function useCurrentLine(lines, transport, picked) {
  const [, redraw] = useState();
  const current = lineAt(lines, transport, picked);
  useLayoutEffect(() =>
    transport.time.listen(() => {
      const next = lineAt(lines, transport, picked);
      if (next.index !== current.index || next.on !== current.on) redraw(next);
    }),
  );
  return current;
}

export function Lines({ lines, sought, transport, marks }) {
  const [box, id] = [useRef(), useId()];
  const [picked, setPicked] = useState(null);
  const [focused, setFocused] = useState(null);
  const [following, setFollowing] = useState(true);
  const current = useCurrentLine(lines, transport, picked);
  const cursor = focused ?? current.index; // the one line that Tab stops at
  const rowOf = (index) => box.current.querySelector(`[data-line="${index}"]`);
  function placeOfCurrent() {
    const [row, view] = [rowOf(current.index), box.current].map((each) => each.getBoundingClientRect());
    return { top: row.top - view.top, bottom: row.bottom - view.top, room: view.height };
  }

  useLayoutEffect(() => {
    const { top, bottom, room } = placeOfCurrent();
    if (following && (top < 0 || bottom > room)) box.current.scrollTop += top - room / 4;
  }, [current.index]);
  useLayoutEffect(
    () => void (focused === null || rowOf(focused).contains(document.activeElement) || focus()),
    [focused],
  );
  const focus = () => rowOf(focused).querySelector("button").focus();
  // Whoever scrolls the current line out of view is left in peace, until they bring it back.
  function scrolled() {
    const { top, bottom, room } = placeOfCurrent();
    setFollowing(bottom > 0 && top < room);
  }
  function returnToCurrent() {
    const { top, room } = placeOfCurrent();
    box.current.scrollTop += top - room / 4;
  }
  function pick(index) {
    setPicked(index);
    setFollowing(true);
    goToLine(transport, lines[index]);
  }
  function move(event) {
    const step = { ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10, Home: -Infinity, End: Infinity }[event.key];
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    setFocused(clamp(cursor + step, 0, lines.length - 1));
  }

  function row(index) {
    const { start, end, text } = lines[index];
    const { base, lastFrame } = transport;
    const [first, last] = [base.frameAt(start), base.frameBefore(end)].map((frame) => Math.min(frame, lastFrame));
    const tabindex = index === cursor ? 0 : -1;
    const isDrag = ({ currentTarget, detail }) =>
      detail && !getSelection().isCollapsed && currentTarget.contains(getSelection().anchorNode);
    return html`<div
      key=${index}
      role="listitem"
      class="line ${first <= marks.last && last >= marks.first ? "kept" : ""}"
      data-line=${index}
      aria-posinset=${index + 1}
      aria-setsize=${lines.length}
      aria-current=${current.on && index === current.index ? "true" : null}
      onClick=${(event) => event.target.closest(".ends") || isDrag(event) || pick(index)}
      onFocusIn=${() => setFocused(index)}
    >
      <button class="bare time" tabindex=${tabindex} aria-describedby="${id}-${index}">${clock(start)}</button>
      <p id="${id}-${index}" dir="auto"><${Marked} text=${text} ranges=${placesOf(sought, text)} /></p>
      <span class="ends">
        <${IconButton}
          icon="markIn"
          label="In at this line"
          tabindex=${tabindex}
          onClick=${() => marks.setFirst(first)}
        />
        <${IconButton}
          icon="markOut"
          label="Out after this line"
          tabindex=${tabindex}
          onClick=${() => marks.setLast(last)}
        />
      </span>
    </div>`;
  }
  // With their neighbours, whose true heights would otherwise move them.
  const isNeeded = (block) => [cursor, current.index].some((index) => Math.abs(Math.floor(index / BLOCK) - block) <= 1);
  return html`
    <div
      ref=${box}
      class="lines"
      role="list"
      aria-label="Lines"
      onScroll=${scrolled}
      onKeyDown=${move}
      onFocusOut=${({ relatedTarget }) => box.current?.contains(relatedTarget) || setFocused(null)}
    >
      ${Array.from({ length: Math.ceil(lines.length / BLOCK) }, (_, block) => {
        const size = Math.min(BLOCK, lines.length - block * BLOCK);
        return html`<${Block} first=${block * BLOCK} size=${size} needed=${isNeeded(block)} row=${row} />`;
      })}
    </div>
    ${!following && html`<button class="return" onClick=${returnToCurrent}>Back to the playhead</button>`}
  `;
}

function Block({ first, size, needed, row }) {
  const element = useRef();
  const height = useRef(size * LINE_HEIGHT);
  const [near, setNear] = useState(false);
  const drawn = near || needed;
  useLayoutEffect(() => {
    const options = { root: element.current.parentNode, rootMargin: "600px" };
    const observer = new IntersectionObserver((entries) => setNear(entries.at(-1).isIntersecting), options);
    observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => void (drawn && (height.current = element.current.offsetHeight)), [drawn]);
  return html`<div ref=${element} style=${{ height: drawn ? "auto" : `${height.current}px` }}>
    ${drawn && Array.from({ length: size }, (_, index) => row(first + index))}
  </div>`;
}
