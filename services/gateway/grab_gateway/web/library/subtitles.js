// Subtitle files: which video each belongs to, and sending one.

import { remove, send, videoPath } from "../core/api.js";
import { html } from "../core/html.js";
import { Check, DialogButton, Field } from "../parts/controls.js";

const SUFFIXES = [".srt", ".vtt", ".ass", ".ssa"]; // the first is preferred
const LANGUAGE = /\.([a-z]{2,3}([-_](?!forced)[a-z\d]{2,8})*|english)$/;
const ENGLISH = /\.en(g|glish)?([-_.]|$)/;

const nameOf = (file) => file.name.normalize().toLowerCase();
const stemOf = (file) => nameOf(file).replace(/\.[^.]*$/, "");
const kindOf = (file) => SUFFIXES.findIndex((suffix) => nameOf(file).endsWith(suffix));
export const isSubtitles = (file) => kindOf(file) >= 0;

/** One folder's videos, each as `{ file, subtitles }`, and the subtitle files that name none of them. */
export function pairUp(files) {
  const videos = files.filter((file) => !isSubtitles(file));
  const offers = new Map(videos.flatMap((file) => [nameOf(file), stemOf(file)]).map((name) => [name, []]));
  const strays = [];
  for (const file of files.filter(isSubtitles)) {
    let named = stemOf(file);
    while (!offers.has(named) && LANGUAGE.test(named)) named = named.replace(LANGUAGE, "");
    // As beside a file on the server: a name without a language first, and then English.
    const tags = stemOf(file).slice(named.length);
    const rank = (tags ? (ENGLISH.test(tags) ? 1 : 2) : 0) * SUFFIXES.length + kindOf(file);
    if (offers.has(named)) offers.get(named).push({ file, rank });
    else strays.push(file);
  }
  const best = (video) =>
    [...offers.get(nameOf(video)), ...offers.get(stemOf(video))].toSorted((one, other) => one.rank - other.rank)[0];
  return { pairs: videos.map((file) => ({ file, subtitles: best(file)?.file })), strays };
}

export function putSubtitles(videoId, file, signal) {
  const body = new FormData();
  body.set("file", file);
  return send("PUT", `${videoPath(videoId)}/subtitles`, { body, signal });
}

export function SubtitlesButton({ video: { id, name, subtitles }, onSaved }) {
  async function save({ file, without }) {
    if (without) await remove(`${videoPath(id)}/subtitles`);
    else if (file.name) await putSubtitles(id, file);
    else throw new Error("Choose a subtitle file.");
    onSaved();
  }
  const source = subtitles ? "takes its speech from a subtitle file." : "will take its speech from this file.";
  const label = subtitles ? "Change subtitles" : "Add subtitles";
  return html`<${DialogButton} icon="words" label=${label} confirm="Save" onConfirm=${save}>
    <p><strong>${name}</strong>${` ${source}`}</p>
    <${Field} label="Subtitle file" hint="SRT, WebVTT or ASS, of up to 10 MB.">
      <input type="file" name="file" accept=${SUFFIXES.join()} />
    <//>
    ${subtitles && html`<${Check} name="without" label="Remove them, and take the speech from the video itself" />`}
  <//>`;
}
