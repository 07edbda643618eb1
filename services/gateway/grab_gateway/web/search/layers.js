// Where a search looks.

import { html } from "../core/html.js";
import { go, linkHere } from "../core/route.js";
import { Select } from "../parts/controls.js";

const CHOICES = new Map([
  ["", "Everywhere"],
  ["visual", "Pictures"],
  ["speech", "Speech"],
  ["text", "On-screen text"],
  ["speech,text", "Speech and text"],
]);
const QUOTED = /(?<![a-z\d])["“„«][^"“”„«»]+["”“»]|[「『][^」』]+[」』]/i;

/** Keyframes, and what is like a picture or a moment, can only be sought in the pictures. */
const hasChoice = (params) => !params.has("picture") && !params.has("like") && params.get("view") !== "keyframes";
const choice = (params) => (hasChoice(params) && CHOICES.has(params.get("layers")) ? params.get("layers") : "");

/** Undefined for all of them. */
export const layersOf = (params) => (choice(params) ? choice(params).split(",") : undefined);

/** For advice only: the server has its own rules. */
export const hasPhrase = (params) =>
  params.get("view") !== "keyframes" && choice(params) !== "visual" && QUOTED.test(params.get("q") ?? "");
export const needsWords = (params) => hasPhrase(params) || layersOf(params)?.includes("visual") === false;

export const LayerChoice = ({ params }) =>
  hasChoice(params) &&
  html`<${Select}
    aria-label="Where to look"
    title="Where to look"
    options=${[...CHOICES]}
    chosen=${choice(params)}
    onChange=${(event) => go(linkHere({ layers: event.target.value }))}
  />`;
