// What is said or written in a video, beside its player.

import { useEffect, useMemo, useState } from "preact/hooks";
import { download, get, getAll, post, videoPath } from "../core/api.js";
import { count, percent } from "../core/format.js";
import { useAction, useLoad, useSettled } from "../core/hooks.js";
import { html } from "../core/html.js";
import { FOUND_AS, WORD_LAYERS, isSearchable, isUnderWay } from "../core/layers.js";
import { mayEdit } from "../core/me.js";
import { IconButton } from "../parts/controls.js";
import { Empty, Loading, Notice, Problem } from "../parts/feedback.js";
import { fold } from "./find.js";
import { Lines, goToLine } from "./lines.js";

const NO_WORDS = { speech: "No speech was found", text: "No text was found on screen" };

/** It asks for nothing until it is first `shown`. */
export function Transcript({ video: opened, firstLayer, shown, transport, marks }) {
  const [layer, setLayer] = useState(firstLayer);
  const [wanted, setWanted] = useState(false);
  const [typed, setTyped] = useState("");
  if (shown && !wanted) setWanted(true);
  const { video, error, refresh } = useWatched(opened, layer, shown);
  const path = videoPath(video.id);
  const ready = isSearchable(video.layers[layer]);
  const lines = useLoad(
    (signal) => (wanted && ready ? getAll(`${path}/transcript`, signal, { layer }) : undefined),
    [wanted, ready, layer, isUnderWay(video, layer)],
  );
  const sought = fold(useSettled(typed, 120).trim());
  const folded = useMemo(() => sought && lines.data?.map(({ text }) => fold(text)), [lines.data, Boolean(sought)]);
  const listed = useMemo(
    () => (sought ? lines.data?.filter((_, index) => folded[index].includes(sought)) : lines.data),
    [lines.data, sought],
  );
  const save = useAction(() => download("GET", `${path}/transcript.vtt`, { query: { layer } }));
  function goToNext({ key, isComposing }) {
    if (key !== "Enter" || isComposing || !sought || !listed?.length) return;
    goToLine(transport, listed.find(({ start }) => transport.base.frameAt(start) > transport.frame) ?? listed[0]);
  }
  const tab = (name) =>
    html`<button aria-pressed=${layer === name} onClick=${() => setLayer(name)}>${FOUND_AS[name]}</button>`;

  const hasLines = lines.data?.length > 0;
  return (
    shown &&
    html`<section class="transcript" aria-label="Transcript">
      <div class="row">
        <div class="tabs">${Object.keys(WORD_LAYERS).map(tab)}</div>
        <input
          type="search"
          dir="auto"
          aria-label="Find in the transcript"
          placeholder="Find"
          disabled=${!hasLines}
          value=${typed}
          onInput=${(event) => setTyped(event.target.value)}
          onKeyDown=${goToNext}
        />
        <${IconButton}
          icon="download"
          label="Download as WebVTT"
          disabled=${!hasLines}
          aria-busy=${save.busy}
          onClick=${save.run}
        />
      </div>
      <${Problem} error=${save.error ?? error} />
      <${Problem} error=${lines.error} retry=${lines.reload} />
      ${!ready && html`<${NotReady} ...${{ video, layer, refresh }} />`}
      ${ready && video.layer_errors[layer] && html`<${Notice}>${video.layer_errors[layer]}<//>`}
      ${ready && !lines.data && !lines.error && html`<${Loading} />`}
      ${lines.data?.length === 0 && html`<${Empty} icon="words" title=${NO_WORDS[layer]} />`}
      ${hasLines && sought && html`<small role="status">Found in ${count(listed.length, "line")}</small>`}
      ${listed?.length > 0 && html`<${Lines} key="${layer} ${sought}" lines=${listed} ...${{ sought, transport, marks }} />`}
    </section>`
  );
}

/** The video, read again for as long as the layer is being indexed. */
function useWatched(opened, layer, shown) {
  const [watching, setWatching] = useState(false);
  const { data, error, reload } = useLoad(
    (signal) => (watching ? get(videoPath(opened.id), {}, signal) : opened),
    [opened.id],
  );
  const video = data ?? opened;
  function refresh() {
    setWatching(true);
    reload();
  }
  useEffect(() => {
    const timer = shown && !error?.lasting && isUnderWay(video, layer) ? setTimeout(refresh, 1500) : null;
    return () => clearTimeout(timer);
  }, [video, error, layer, shown]);
  return { video, error, refresh };
}

function NotReady({ video, layer, refresh }) {
  const [status, name, progress] = [video.layers[layer], WORD_LAYERS[layer], video.layer_progress[layer]];
  const retry = useAction(() => post(`${videoPath(video.id)}/retry`).then(refresh));
  if (!status) {
    return html`<${Empty} icon="words" title="${name} is turned off">
      <p>Whoever runs GRAB can add <code>${layer}</code> to <code>GRAB_LAYERS</code>, and it is then filled in.</p>
    <//>`;
  }
  if (status === "failed") {
    return html`<${Empty} icon="alert" title="${name} could not be indexed">
      <p>${video.layer_errors[layer]}</p>
      ${mayEdit(video.library_id) && html`<button aria-busy=${retry.busy} onClick=${retry.run}>Retry</button>`}
      <${Problem} error=${retry.error} />
    <//>`;
  }
  return html`<${Empty} icon="words" title="${name} is ${status === "queued" ? "queued" : "being indexed"}">
    ${status === "indexing" && html`<p><progress value=${progress} aria-label="Indexed" /> ${percent(progress)}</p>`}
    <p>It appears here as soon as it is ready.</p>
  <//>`;
}
