import { useMemo, useState } from "preact/hooks";
import { ClipButton, ExportDialog } from "../collections/export.js";
import { get, getAll, videoPath } from "../core/api.js";
import { clamp, clock, fps } from "../core/format.js";
import { useLoad, useShortcuts, useTitle } from "../core/hooks.js";
import { html } from "../core/html.js";
import { WORD_LAYERS } from "../core/layers.js";
import { lastList, link, linkHere, replace } from "../core/route.js";
import { IconButton, IconLink } from "../parts/controls.js";
import { Empty, Loading, attempt, toast } from "../parts/feedback.js";
import { markOf } from "../search/query.js";
import { lastHits } from "../search/results.js";
import { Transcript } from "../words/transcript.js";
import { KeysHelp, useEditorKeys } from "./keys.js";
import { spanIn, useMarks } from "./marks.js";
import { Controls, Screen } from "./player.js";
import { Propose, wholeQuery } from "./propose.js";
import { SavePanel } from "./save.js";
import { timebase } from "./timebase.js";
import { Timeline } from "./timeline.js";
import { Transport } from "./transport.js";

export function MomentPage({ params }) {
  const path = videoPath(params.get("video"));
  const { data, error, reload } = useLoad(
    (signal) => Promise.all([get(path, {}, signal), get(`${path}/playback`, {}, signal)]),
    [path],
  );
  useTitle(data?.[0].name);
  if (data)
    return html`<${Editor}
      key=${`${path} ${params.get("result")}`}
      video=${data[0]}
      playback=${data[1]}
      params=${params}
    />`;
  if (!error) return html`<${Loading} />`;
  return html`<${Empty} icon="alert" title="This video can't be opened">
    <p>${error.message}</p>
    <div class="row">
      <button onClick=${reload}>Try again</button><a class="button" href=${link("library")}>Open the library</a>
    </div>
  <//>`;
}

function Editor({ video, playback, params }) {
  const pivot = params.has("pivot") ? clamp(Number(params.get("pivot")) || 0, 0, video.duration) : null;
  const fromKeyframe = pivot !== null && !params.has("in");
  const wordLayers = Object.keys(WORD_LAYERS).filter((layer) => layer in video.layers);
  const firstLayer = wordLayers.find((layer) => layer === params.get("words")) ?? wordLayers[0] ?? "speech";
  const isBrowsing = !params.has("in") && wordLayers.length > 0;
  const [transport] = useState(
    () =>
      new Transport(timebase(playback), video.duration, fromKeyframe ? pivot : spanIn(params, video.duration).start),
  );
  const [panel, setPanel] = useState(
    fromKeyframe ? "propose" : params.has("words") || isBrowsing ? "transcript" : "save",
  );
  const [dialog, setDialog] = useState(null);
  const [proposed, setProposed] = useState(null);
  const marks = useMarks(params, transport);
  const { data: shots } = useLoad((signal) => getAll(`${videoPath(video.id)}/shots`, signal), []);
  const cuts = useMemo(() => shots?.slice(1).map(({ start }) => transport.base.frameAt(start)) ?? [], [shots]);
  useEditorKeys(transport, marks, cuts);
  const neighbour = (by) => params.has("result") && lastHits.value[Number(params.get("result")) + by];
  const stepResult = (by) => () => neighbour(by) && replace(neighbour(by));
  useShortcuts({ "?": () => setDialog("keys"), "[": stepResult(-1), "]": stepResult(1) });

  const { span } = marks;
  const query = wholeQuery(params.get("q"), params.get("rest"));
  const moment = { video_id: video.id, ...span, query };
  const playable = !playback.error;
  const close = () => setDialog(null);
  async function copyLink() {
    if (!navigator.clipboard) return toast("Copy the address from the browser's bar. It holds this moment.");
    await navigator.clipboard.writeText(
      new URL(linkHere({ in: span.start, out: span.end, result: null }), location.href),
    );
    toast("The link is copied.");
  }
  const tab = (name, text) =>
    html`<button aria-pressed=${panel === name} onClick=${() => setPanel(name)}>${text}</button>`;
  return html`
    <header class="row">
      <${IconLink} icon="back" label="Back to the list" href=${lastList.value ?? link("search")} />
      <h1 class="name" title=${video.name}>${video.name}</h1>
      <span class="soft grow facts"
        >${clock(video.duration)} · ${video.width}×${video.height} · ${fps(playback.rate)}</span
      >
      ${
        (neighbour(-1) || neighbour(1)) &&
        html` <${IconButton}
            icon="up"
            label="The result before"
            keys="["
            disabled=${!neighbour(-1)}
            onClick=${stepResult(-1)}
          />
          <${IconButton}
            icon="down"
            label="The result after"
            keys="]"
            disabled=${!neighbour(1)}
            onClick=${stepResult(1)}
          />`
      }
      <${IconButton} icon="keys" label="Keys" keys="?" onClick=${() => setDialog("keys")} />
      <${IconLink} icon="similar" label="More like this" href=${link("search", { like: markOf(moment) })} />
      <${IconButton} icon="link" label="Copy link" onClick=${() => attempt(copyLink)} />
      <button onClick=${() => setDialog("export")}>Export…</button>
      <${ClipButton} moment=${moment} disabled=${!playable}>Download MP4<//>
    </header>
    <div class="stage">
      <${Screen} ...${{ video, playback, transport }} />
      <${Controls} ...${{ transport, marks }} />
      <${Timeline} ...${{ video, playable, transport, marks, cuts, pivot, query, proposed }} />
    </div>
    <aside class="panel" aria-label="Read, find and save">
      <div class="tabs">
        ${tab("transcript", "Transcript")}${tab("propose", "Find the ends")}${tab("save", "Save and annotate")}
      </div>
      <${Transcript} ...${{ video, firstLayer, transport, marks }} shown=${panel === "transcript"} />
      <div hidden=${panel !== "propose"}>
        <${Propose}
          ...${{ video, params, pivot, transport }}
          playable=${playable && panel === "propose"}
          onProposed=${setProposed}
        />
      </div>
      <div hidden=${panel !== "save"}>
        <${SavePanel} ...${{ video, span, query, params, transport }} reveal=${() => setPanel("save")} />
      </div>
    </aside>
    ${dialog === "keys" && html`<${KeysHelp} onClose=${close} />`}
    ${dialog === "export" && html`<${ExportDialog} what=${{ moments: [moment] }} videoIds=${[video.id]} onClose=${close} />`}
  `;
}
