// Uploads carry on from page to page, a few at a time.

import { get } from "../core/api.js";
import { bytes, count, percent } from "../core/format.js";
import { useWindowEvent } from "../core/hooks.js";
import { html } from "../core/html.js";
import { librariesAs, mayEdit } from "../core/me.js";
import { go, link, route } from "../core/route.js";
import { store, useStore } from "../core/store.js";
import { abandonUpload, beginUpload, continueUpload } from "../core/tus.js";
import { Dialog, IconButton } from "../parts/controls.js";
import { attempt, toast } from "../parts/feedback.js";
import { LibraryField } from "../parts/library-field.js";
import { searchByPicture } from "../search/page.js";
import { isSubtitles, pairUp, putSubtitles } from "./subtitles.js";

const AT_ONCE = 2; // browsers allow six connections, and searches need some
const MOST_SHOWN = 8;
const VIDEO_NAME =
  /^[^.].*\.(3gp|asf|avi|dv|flv|gxf|h26[45]|m2ts?|m[24]v|mkv|mov|mp4|mpe?g|mts|mxf|ogv|ts|vob|webm|wmv)$/is;

const uploads = store([]);
const unplaced = store([]); // videos that wait to be told their library
/** Counts the uploads that have finished, for pages that list videos. */
export const uploaded = store(0);

const pending = (list) => list.filter(({ error }) => !error);
const drop = (item) => uploads.set(uploads.value.filter((each) => each !== item));
function update(item, changes) {
  Object.assign(item, changes);
  uploads.set([...uploads.value]);
}

export const addUploads = (files) => place(withSubtitles(files));

function withSubtitles(files) {
  const { pairs, strays } = pairUp(files);
  const advice = "Drop them with a video of the same name, or use Add subtitles in the library.";
  if (strays.length) toast(`The subtitles in ${strays[0].name} were not sent. ${advice}`, null, 10);
  return pairs;
}

/** Into the library that the page shows, or the only one that can take them. Otherwise it asks. */
function place(pairs) {
  const { page, params } = route.value;
  const choices = librariesAs("editor");
  const library = (page === "library" && params.get("library")) || (choices.length === 1 ? choices[0].id : null);
  if (!mayEdit(library)) toast("Only an editor can add videos here.");
  else if (library) queue(pairs, library);
  else unplaced.set([...unplaced.value, ...pairs]);
}

function queue(pairs, library) {
  uploads.set([...uploads.value, ...pairs.map((pair) => ({ ...pair, library, progress: 0 }))]);
  advance();
}

export function AskLibrary() {
  const pairs = useStore(unplaced);
  return (
    pairs.length > 0 &&
    html`<${Dialog}
      title="Add ${count(pairs.length, "video")} to which library?"
      confirm="Upload"
      onConfirm=${({ library_id }) => queue(pairs, library_id)}
      onClose=${() => unplaced.set([])}
    >
      <${LibraryField} />
    <//>`
  );
}

async function upload(item) {
  if (!item.videoId) await uploadVideo(item);
  if (!item.subtitles) return;
  item.videoId ??= (await get(item.address)).video_id;
  item.address = null; // nothing is left to abandon
  uploaded.set(uploaded.value + 1); // whatever becomes of its subtitles
  await putSubtitles(item.videoId, item.subtitles, item.cancel.signal).catch((error) => {
    throw new Error(`The video has arrived, but not its subtitles. ${error.message}`);
  });
}

/** The item keeps its address, so that trying again carries on. */
async function uploadVideo(item) {
  const { signal } = item.cancel;
  try {
    item.address ??= await beginUpload(item.file, item.library);
    await continueUpload(item.address, item.file, (progress) => update(item, { progress }), signal);
  } catch (error) {
    if (signal.aborted && item.address) abandonUpload(item.address);
    if (error.status === 404) item.address = null; // it has expired
    throw error;
  }
}

function advance() {
  for (const item of pending(uploads.value)
    .slice(0, AT_ONCE)
    .filter(({ cancel }) => !cancel)) {
    item.cancel = new AbortController();
    upload(item)
      .then(() => {
        drop(item);
        uploaded.set(uploaded.value + 1);
      })
      .catch((error) => update(item, { error }))
      .finally(advance);
  }
}

/** A picture that is dropped is searched for. Other files, and folders' videos, are uploaded. */
export function useDropAnywhere() {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  const highlight = (on) => document.body.classList.toggle("dropping", on);
  useWindowEvent("dragover", (event) => {
    if (hasFiles(event)) event.preventDefault();
    highlight(hasFiles(event));
  });
  useWindowEvent("dragleave", (event) => event.relatedTarget || highlight(false));
  useWindowEvent("drop", (event) => {
    highlight(false);
    if (!hasFiles(event)) return;
    event.preventDefault();
    const { files, items } = event.dataTransfer;
    if (files[0]?.type.startsWith("image/")) return searchByPicture(files[0]);
    const dropped = [...items]
      .filter(({ kind }) => kind === "file")
      .map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
    if (!mayEdit()) return toast("Only an editor can add videos.");
    attempt(async () => {
      const folders = dropped.filter(([entry]) => entry?.isDirectory).map(([entry]) => entry);
      const loose = dropped.filter(([entry]) => !entry?.isDirectory).map(([, file]) => file);
      const found = [...withSubtitles(loose), ...(await Promise.all(folders.map(videosIn))).flat()];
      if (!found.length) return loose.length || toast("There are no videos in that folder.");
      place(found);
      const { page, params } = route.value;
      if (page !== "moment") go(link("library", { library: page === "library" && params.get("library") }));
    });
  });
  useWindowEvent("beforeunload", (event) => pending(uploads.value).length && event.preventDefault());
}

async function videosIn(folder) {
  const [reader, files, deeper] = [folder.createReader(), [], []];
  for (let entries; (entries = await new Promise((...settle) => reader.readEntries(...settle))).length;) {
    for (const entry of entries) {
      if (entry.name.startsWith(".")) continue;
      if (entry.isDirectory) deeper.push(...(await videosIn(entry)));
      else if (VIDEO_NAME.test(entry.name) || isSubtitles(entry))
        files.push(await new Promise((...settle) => entry.file(...settle)));
    }
  }
  return [...pairUp(files).pairs, ...deeper];
}

export function UploadCount() {
  const all = useStore(uploads);
  const left = pending(all).length;
  const text = left ? `Uploading ${count(left, "video")}` : `${count(all.length, "upload")} failed`;
  return all.length > 0 && html`<a class="chip" href=${link("library")}>${text}</a>`;
}

export function Uploads() {
  const all = useStore(uploads);
  function retry(item) {
    drop(item);
    uploads.set([...uploads.value, { ...item, error: null, cancel: null }]);
    advance();
  }
  function cancel(item) {
    drop(item);
    item.cancel?.abort();
    if (item.error && item.address) abandonUpload(item.address);
  }
  const shown = [...pending(all).slice(0, MOST_SHOWN), ...all.filter(({ error }) => error)];
  return (
    all.length > 0 &&
    html`
      <ul class="panel uploads" aria-label="Uploads">
        ${shown.map(
          (item) =>
            html` <li key=${item} class="row">
              <span class="name grow"
                >${item.file.name}${item.subtitles && html`<span class="soft"> with ${item.subtitles.name}</span>`}</span
              >
              ${
                item.error
                  ? html`<span class="bad" role="alert">${item.error.message}</span
                      ><${IconButton} icon="retry" label="Upload again" onClick=${() => retry(item)} />`
                  : html`<span class="time">${percent(item.progress)} of ${bytes(item.file.size)}</span
                      ><progress value=${item.progress} aria-label="Uploaded" />`
              }
              <${IconButton} icon="close" label="Cancel the upload" onClick=${() => cancel(item)} />
            </li>`,
        )}
        ${all.length > shown.length && html`<li class="soft">And ${all.length - shown.length} more.</li>`}
      </ul>
    `
  );
}
