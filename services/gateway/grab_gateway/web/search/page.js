import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { get } from "../core/api.js";
import { count } from "../core/format.js";
import { useLoad, useShortcuts, useTitle, useWindowEvent } from "../core/hooks.js";
import { html } from "../core/html.js";
import { mayEdit } from "../core/me.js";
import { go, link, linkHere, route } from "../core/route.js";
import { store } from "../core/store.js";
import { FileButton, Tabs, onSubmit } from "../parts/controls.js";
import { Empty, attempt } from "../parts/feedback.js";
import { Icon } from "../parts/icon.js";
import { Chips, Filters } from "./filters.js";
import { LayerChoice } from "./layers.js";
import { asksSomething, pictureParam, wantsKeyframes } from "./query.js";
import { Results, forgetResults } from "./results.js";

/** Where the Search tab leads, so that a visit to another page loses nothing. */
export const lastSearch = store(link("search"));

const NO_FEEDBACK = { right: null, wrong: null };

export function searchByPicture(file) {
  return attempt(async () => {
    const picture = await pictureParam(file);
    const filtered = route.value.page === "search";
    go(filtered ? linkHere({ ...NO_FEEDBACK, q: null, like: null, picture }) : link("search", { picture }));
  });
}

export function SearchPage({ params }) {
  const box = useRef();
  const [round, setRound] = useState(0);
  const [filtering, setFiltering] = useState(false);
  const [query, keyframes] = [params.get("q") ?? "", wantsKeyframes(params)];
  useTitle(query || "Search");
  useLayoutEffect(() => lastSearch.set(linkHere({})), [params]);
  useLayoutEffect(() => void (box.current.value = query), [query]);
  useLayoutEffect(() => void (asksSomething(params) || box.current.focus()), []);
  useShortcuts({ "/": () => box.current.select() });
  useWindowEvent("paste", ({ clipboardData: { files } }) => files[0] && searchByPicture(files[0]));

  function submit({ q }) {
    forgetResults();
    setRound(round + 1);
    go(linkHere({ q: q.trim(), ...(q.trim() !== query && NO_FEEDBACK) }));
  }
  function enterResults(event) {
    if (event.key !== "ArrowDown") return;
    event.preventDefault();
    document.querySelector(".card > a")?.focus();
  }
  const views = [
    ["Moments", linkHere({ view: null }), !keyframes],
    ["Keyframes", linkHere({ view: "keyframes" }), keyframes],
  ];
  return html`
    <h1 class="hidden">Search</h1>
    <div class="search-bar">
      <form role="search" onSubmit=${onSubmit(submit)}>
        <${Icon} name="search" />
        <input
          ref=${box}
          name="q"
          type="search"
          maxlength="2000"
          autocomplete="off"
          aria-label="Describe a moment"
          placeholder=${keyframes ? "Describe how the moment begins" : "Describe a moment, or “quote” what is said or written"}
          onKeyDown=${enterResults}
        />
        <${FileButton}
          class="bare"
          accept="image/*"
          aria-label="Search by picture"
          title="Search by picture"
          onFiles=${([file]) => searchByPicture(file)}
          ><${Icon} name="picture"
        /><//>
        <button class="primary">Search</button>
      </form>
      <${LayerChoice} params=${params} />
      ${!params.has("picture") && html`<${Tabs} label="Kind of result" tabs=${views} />`}
      <button aria-expanded=${filtering} onClick=${() => setFiltering(!filtering)}>
        <${Icon} name="filter" />Filters
      </button>
    </div>
    ${filtering && html`<${Filters} params=${params} />`}
    <${Chips} params=${params} />
    ${
      asksSomething(params)
        ? html`<${Results} key=${`${round} ${params}`} params=${params} />`
        : html`<${Welcome} keyframes=${keyframes} />`
    }
  `;
}

function Welcome({ keyframes }) {
  const { data } = useLoad((signal) => get("/v1/coverage", {}, signal), []);
  if (data?.videos === 0 && !mayEdit()) return html`<${Empty} icon="film" title="No videos have been added yet" />`;
  if (data?.videos === 0) {
    return html`<${Empty} icon="film" title="Your library is empty">
      <p>Drop videos anywhere in this window, and you can search them as soon as they are indexed.</p>
      <a class="button primary" href=${link("library")}>Add videos</a>
    <//>`;
  }
  const example = (q) => html`<a class="chip" href=${linkHere({ q })}>${q}</a>`;
  return html`<${Empty}
    icon="search"
    title=${data ? `Search ${count(data.videos - data.unindexed - data.failed, "video")}` : "Search your videos"}
  >
    <p>
      ${
        keyframes
          ? "Describe how the moment begins. Pick one of the keyframes as its pivot, and then add the rest."
          : "Say what is seen, said or written. A phrase in “quotes” must be said or shown. Tell a story in steps, and they are found in order. Or paste or drop a picture."
      }
    </p>
    <div class="row">${["a person talking", "an animal outdoors", "a street, then a crowd"].map(example)}</div>
  <//>`;
}
