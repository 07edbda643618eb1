// The filmstrip: pictures, cuts, the relevance curve, the playhead, and handles for in and out.

import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { clamp } from "../core/format.js";
import { useLatest, useSettled, useShortcuts } from "../core/hooks.js";
import { html } from "../core/html.js";
import { useStore } from "../core/store.js";
import { IconButton } from "../parts/controls.js";
import { Tile, useFilmstrip } from "../parts/tiles.js";
import { Curves } from "./curves.js";

const SNAP_PIXELS = 7;
const MOST_CUTS = 300; // more than this in view would paint it solid

/** The stretch of the video that is in view, which keeps the playhead and newly proposed ends inside it. */
function useView(transport, span) {
  const { duration } = transport;
  function within(from, seconds) {
    seconds = clamp(seconds, Math.min(1, duration), duration);
    return { from: clamp(from, 0, duration - seconds), seconds };
  }
  function around({ start, end }) {
    const margin = Math.max(0.5 * (end - start), 5);
    return within(start - margin, end - start + 2 * margin);
  }
  const [view, setView] = useState(() => around(span));
  const latest = useLatest(view);
  const isOutside = (time) =>
    time < latest.current.from - 0.001 || time > latest.current.from + latest.current.seconds + 0.001;
  const centre = (time) => setView(({ seconds }) => within(time - seconds / 2, seconds));
  useEffect(() => transport.time.listen((time) => isOutside(time) && centre(time)), []);
  useEffect(() => void (isOutside(span.start) && isOutside(span.end) && setView(around(span))), [span]);
  return {
    ...view,
    pan: (share) => setView(({ from, seconds }) => within(from + share * seconds, seconds)),
    fit: (shown) => setView(around(shown)),
    zoom: (factor) => setView(({ seconds }) => within(transport.time.value - (seconds * factor) / 2, seconds * factor)),
  };
}

/** Handlers that report a time from the pointer's press until its release. A handle moves by as much as the pointer. */
function dragging(element, { from, seconds }, onTime, handleTime) {
  function timeAt(event) {
    const box = element.current.getBoundingClientRect();
    return [from + ((event.clientX - box.left) / box.width) * seconds, seconds / box.width];
  }
  function report(event) {
    const [time, secondsPerPixel] = timeAt(event);
    onTime(clamp(time + event.currentTarget.grip, from, from + seconds), secondsPerPixel, event);
  }
  return {
    onPointerDown(event) {
      event.stopPropagation();
      event.currentTarget.setPointerCapture(event.pointerId);
      event.currentTarget.grip = handleTime === undefined ? 0 : handleTime - timeAt(event)[0];
      if (handleTime === undefined) report(event);
    },
    onPointerMove: (event) =>
      event.movementX && event.currentTarget.hasPointerCapture(event.pointerId) && report(event),
  };
}

export function Timeline({ video, playable, transport, marks, cuts, pivot, query, proposed }) {
  const { base, duration, lastFrame } = transport;
  const [track, overview] = [useRef(), useRef()];
  const view = useView(transport, marks.span);
  useLayoutEffect(() => void (proposed && view.fit(proposed)), [proposed]);
  useShortcuts({ "+": () => view.zoom(0.5), "=": () => view.zoom(0.5), "-": () => view.zoom(2) });

  const place = (time, { from, seconds } = view) => `${(100 * (time - from)) / seconds}%`;
  const between = (start, end, scale = view) => ({
    left: place(start, scale),
    width: `${(100 * (end - start)) / scale.seconds}%`,
  });
  const whole = { from: 0, seconds: duration };
  const inView = (time) => time >= view.from - 0.001 && time <= view.from + view.seconds + 0.001;
  const shownCuts = cuts.map(base.timeOf).filter(inView);
  const scrub = (time) => transport.seekFrame(base.frameAt(time));

  function wheel(event) {
    event.preventDefault();
    if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) view.pan(event.deltaX / track.current.clientWidth);
    else view.zoom(1.003 ** event.deltaY);
  }

  function handle({ isOut, time, frame, least, most, setFrame }) {
    function moveTo(wanted) {
      setFrame(clamp(wanted, least, most));
      transport.seekFrame(clamp(wanted, least, most));
    }
    function drag(to, secondsPerPixel, { altKey }) {
      const cut = !altKey && shownCuts.find((each) => Math.abs(each - to) < SNAP_PIXELS * secondsPerPixel);
      moveTo(isOut ? base.frameBefore(cut || to) : base.frameAt(cut || to));
    }
    function nudge(event) {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (!step || event.altKey || event.metaKey) return;
      event.preventDefault();
      moveTo(frame + step * (event.shiftKey ? base.nominal : 1));
    }
    return (
      inView(time) &&
      html`<div
        class="handle ${isOut ? "out" : "in"}"
        style=${{ left: place(time) }}
        role="slider"
        tabindex="0"
        aria-label=${isOut ? "Out point" : "In point"}
        aria-valuemin=${least}
        aria-valuemax=${most}
        aria-valuenow=${frame}
        aria-valuetext=${base.timecode(frame)}
        onKeyDown=${nudge}
        ...${dragging(track, view, drag, time)}
      />`
    );
  }

  return html`
    <section class="timeline" aria-label="Filmstrip">
      <div ref=${track} class="track" ...${dragging(track, view, scrub)} onWheel=${wheel}>
        <div class="layers">
          <div class="ruler time" aria-hidden="true">
            ${ticks(view, base).map((frame) => html`<span style=${{ left: place(base.timeOf(frame)) }}>${base.timecode(frame)}</span>`)}
          </div>
          ${playable && html`<${Pictures} video=${video} view=${view} between=${between} />`}
          <${Curves} videoId=${video.id} duration=${duration} query=${query} view=${view} />
          ${shownCuts.length < MOST_CUTS && shownCuts.map((time) => html`<i class="cut" style=${{ left: place(time) }} />`)}
          <i class="shade" style=${between(0, marks.span.start)} />
          <i class="shade" style=${between(marks.span.end, duration)} />
          <i class="kept" style=${between(marks.span.start, marks.span.end)} />
          ${pivot !== null && html`<i class="pivot" title="Pivot" style=${{ left: place(pivot) }} />`}
          <${Playhead} transport=${transport} place=${place} />
        </div>
        ${handle({ time: marks.span.start, frame: marks.first, least: 0, most: marks.last, setFrame: marks.setFirst })}
        ${handle({ isOut: true, time: marks.span.end, frame: marks.last, least: marks.first, most: lastFrame, setFrame: marks.setLast })}
      </div>
      <div class="row">
        <div ref=${overview} class="overview" title="The whole video" ...${dragging(overview, whole, scrub)}>
          <i class="window" style=${between(view.from, view.from + view.seconds, whole)} />
          <i class="kept" style=${between(marks.span.start, marks.span.end, whole)} />
          <${Playhead} transport=${transport} place=${(time) => place(time, whole)} />
        </div>
        <${IconButton} icon="minus" label="Zoom out" keys="−" onClick=${() => view.zoom(2)} />
        <${IconButton} icon="fit" label="Fit the moment" onClick=${() => view.fit(marks.span)} />
        <${IconButton} icon="plus" label="Zoom in" keys="+" onClick=${() => view.zoom(0.5)} />
      </div>
    </section>
  `;
}

/** A few frames at round numbers of seconds. */
function ticks({ from, seconds }, base) {
  const step =
    base.nominal *
    ([1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 21600].find((each) => each > seconds / 7) ?? 86400);
  const first = Math.floor(base.frameAt(from) / step);
  return Array.from({ length: 8 }, (_, index) => (first + index) * step);
}

const Playhead = ({ transport, place }) =>
  html`<i class="playhead" style=${{ left: place(useStore(transport.time)) }} />`;

function Pictures({ video, view, between }) {
  const [from, seconds] = useSettled([view.from, view.seconds], 200);
  const count = clamp(Math.round((20 * video.height) / video.width), 8, 24);
  const strip = useFilmstrip(video.id, from, from + seconds, count);
  return html`<div class="pictures" style=${between(from, from + seconds)}>
    ${strip && Array.from({ length: count }, (_, index) => html`<${Tile} strip=${strip} index=${index} cover />`)}
  </div>`;
}
