// A search lives in the page's address. This turns one into a request.

import { post } from "../core/api.js";
import { layersOf } from "./layers.js";
import { videoFilter } from "./video-filter.js";

const PAGE = 20; // the server finds 24 at first, and a page that needs more takes half as long again
const PICTURE_SIDE = 224; // what the encoder sees

/** A moment or a keyframe, as an address names it. */
export const markOf = (hit) =>
  [hit.video_id, hit.start ?? hit.time, hit.end ?? (hit.time + 0.001).toFixed(6)].join("_");

export function readMark(text) {
  const [video_id, start, end] = text.split("_");
  return { video_id, start: Number(start), end: Number(end) };
}

export const asksSomething = (params) => ["q", "like", "picture"].some((name) => params.get(name));
export const wantsKeyframes = (params) => params.get("view") === "keyframes" && !params.has("picture");

export async function search(params, { cursor = null, limit = PAGE }, signal) {
  const body = {
    query: params.get("q"),
    like: params.has("like") ? readMark(params.get("like")) : null,
    right: params.getAll("right").map(readMark),
    wrong: params.getAll("wrong").map(readMark),
    video_ids: params.has("video") ? params.getAll("video") : null,
    filter: videoFilter(params),
    rerank: params.get("rerank"),
    limit: Math.max(limit, PAGE),
    cursor,
  };
  if (wantsKeyframes(params)) return post("/v1/search/keyframes", body, signal);

  Object.assign(body, {
    layers: layersOf(params),
    method: params.get("method"),
    min_seconds: Number(params.get("min")),
    max_seconds: Number(params.get("max")) || null,
    min_confidence: params.has("confident") ? 0.5 : 0,
    group_by_video: params.has("group"),
  });
  if (body.min_seconds > (body.max_seconds ?? Infinity)) {
    throw Object.assign(new Error("The least length is more than the most. Change one of them."), { lasting: true });
  }
  if (!params.has("picture")) return post("/v1/search", body, signal);

  const form = new FormData();
  form.set("file", new Blob([Uint8Array.from(atob(params.get("picture")), (letter) => letter.charCodeAt(0))]));
  form.set("options", JSON.stringify(body));
  return post("/v1/search/picture", form, signal);
}

/** A picture as a JPEG in base 64, small enough to go in an address. The server keeps none. */
export async function pictureParam(file) {
  const picture = await createImageBitmap(file).catch(() => {
    throw new Error(`${file.name} is not a picture that this browser can read. Try a JPEG or a PNG.`);
  });
  const { width, height } = picture;
  const scale = Math.min(PICTURE_SIDE / Math.min(width, height), (2 * PICTURE_SIDE) / Math.max(width, height), 1);
  const size = { width: Math.ceil(width * scale), height: Math.ceil(height * scale) };
  const canvas = Object.assign(document.createElement("canvas"), size);
  const context = Object.assign(canvas.getContext("2d"), { fillStyle: "white", imageSmoothingQuality: "high" });
  context.fillRect(0, 0, size.width, size.height);
  context.drawImage(picture, 0, 0, size.width, size.height);
  return canvas.toDataURL("image/jpeg", 0.8).split(",")[1];
}
