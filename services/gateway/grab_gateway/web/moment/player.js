import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { videoPath } from "../core/api.js";
import { count, length } from "../core/format.js";
import { html } from "../core/html.js";
import { remembered, useStore } from "../core/store.js";
import { IconButton } from "../parts/controls.js";
import { Loading, Problem, toast } from "../parts/feedback.js";
import { useSource } from "./source.js";

const muted = remembered("muted", false);

export function Screen({ video, playback, transport }) {
  const element = useRef();
  const [waiting, setWaiting] = useState(true);
  const [poster] = useState(`${videoPath(video.id)}/thumbnail?time=${transport.time.value}`);
  const source = useSource(element, playback, () => transport.time.value + transport.base.slack);
  useLayoutEffect(() => transport.attach(element.current), []);
  const [wait, ready] = [() => setWaiting(true), () => setWaiting(false)];
  return html`
    <div class="screen">
      <video
        ref=${element}
        poster=${poster}
        preload="auto"
        playsinline
        muted=${useStore(muted)}
        aria-label="Player"
        onClick=${transport.toggle}
        onSeeking=${wait}
        onWaiting=${wait}
        onSeeked=${ready}
        onPlaying=${ready}
      />
      ${source.isProxy && !source.error && html`<span class="badge" title="Clips and exports use the original">Proxy</span>`}
      ${waiting && !source.error && html`<${Loading} text=${source.isProxy ? "Making a proxy…" : "Loading…"} />`}
      <${Problem} error=${source.error} retry=${source.retry} />
    </div>
  `;
}

export function Controls({ transport, marks }) {
  const [speed, isMuted] = [useStore(transport.speed), useStore(muted)];
  useStore(transport.time);
  const timecode = (label, frame, onFrame) => html`<${Timecode} ...${{ label, frame, onFrame, transport }} />`;
  return html`
    <div class="controls">
      <div class="row now">
        ${timecode("Source timecode", transport.frame, transport.seekFrame)}
        ${speed !== 0 && speed !== 1 && html`<span class="soft">${speed}×</span>`}
      </div>
      <div class="row deck">
        <${IconButton} icon="markIn" label="Mark in" keys="I" onClick=${() => marks.setFirst(transport.frame)} />
        <${IconButton} icon="previous" label="Back a frame" keys="←" onClick=${() => transport.step(-1)} />
        <${IconButton}
          icon=${speed ? "pause" : "play"}
          label=${speed ? "Pause" : "Play"}
          keys="Space"
          onClick=${transport.toggle}
        />
        <${IconButton} icon="next" label="On a frame" keys="→" onClick=${() => transport.step(1)} />
        <${IconButton} icon="markOut" label="Mark out" keys="O" onClick=${() => marks.setLast(transport.frame)} />
        <${IconButton}
          icon="playSpan"
          label="Play in to out"
          keys="P"
          onClick=${() => transport.playSpan(marks.span)}
        />
        <${IconButton}
          icon=${isMuted ? "muted" : "sound"}
          label="Mute"
          aria-pressed=${isMuted}
          onClick=${() => muted.set(!isMuted)}
        />
      </div>
      <div class="row marks">
        <span aria-hidden="true">In</span>${timecode("In", marks.first, marks.setFirst)}
        <span aria-hidden="true">Out</span>${timecode("Out", marks.last, marks.setLast)}
        <span class="time" title=${count(marks.last - marks.first + 1, "frame")}
          >${length(marks.span.end - marks.span.start)}</span
        >
      </div>
    </div>
  `;
}

/** Shows a frame's timecode, and takes one that is typed over it. */
function Timecode({ label, frame, onFrame, transport: { base, lastFrame } }) {
  const [typed, setTyped] = useState(null);
  function commit() {
    if (typed === null) return;
    const wanted = base.parse(typed, frame);
    setTyped(null);
    if (wanted >= 0 && wanted <= lastFrame) onFrame(wanted);
    else
      toast(`Type a timecode from ${base.timecode(0)} to ${base.timecode(lastFrame)}, or frames to move, such as +10.`);
  }
  function finish(event) {
    if (event.key === "Enter") event.target.blur();
    if (event.key !== "Escape" || typed === null) return;
    event.stopPropagation(); // or the field is left, which would commit it
    setTyped(null);
  }
  return html`<input
    class="timecode"
    aria-label=${label}
    spellcheck=${false}
    value=${typed ?? base.timecode(frame)}
    onInput=${(event) => setTyped(event.target.value)}
    onFocus=${(event) => event.target.select()}
    onBlur=${commit}
    onKeyDown=${finish}
  />`;
}
