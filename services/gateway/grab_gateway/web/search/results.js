import { useLayoutEffect, useState } from "preact/hooks";
import { count } from "../core/format.js";
import { useAction, useLoad, useWindowEvent } from "../core/hooks.js";
import { html } from "../core/html.js";
import { mayEdit } from "../core/me.js";
import { link, linkHere } from "../core/route.js";
import { store } from "../core/store.js";
import { Empty, Notice, Problem } from "../parts/feedback.js";
import { Card, addressOf } from "./card.js";
import { hasPhrase, layersOf, needsWords } from "./layers.js";
import { markOf, search, wantsKeyframes } from "./query.js";
import { isFiltered } from "./video-filter.js";

// By address, so that Back returns to the same results at the same place.
const visits = new Map();
const MOST_VISITS = 30;
let beforeFeedback = null; // what stays on screen, and in place, while a verdict is applied

/** The addresses of the last results' moments, for the editor to step through. */
export const lastHits = store([]);

export const forgetResults = () => visits.clear();

function useResults(params) {
  const [visit] = useState(() => {
    const key = String(params);
    if (!visits.has(key)) visits.set(key, { ...beforeFeedback, fresh: false });
    if (visits.size > MOST_VISITS) visits.delete(visits.keys().next().value);
    beforeFeedback = null;
    return visits.get(key);
  });
  const [results, setResults] = useState(visit.results);
  const show = (next) => setResults(Object.assign(visit, { results: next, fresh: true }).results);
  const first = useLoad(
    (signal) => visit.fresh || search(params, { limit: results?.items.length }, signal).then(show),
    [],
  );
  const more = useAction(async () => {
    const { items, next_cursor } = await search(params, { cursor: results.next_cursor });
    show({ ...results, items: [...results.items, ...items], next_cursor });
  });
  return { visit, results, first, more };
}

export function Results({ params }) {
  const { visit, results, first, more } = useResults(params);
  useWindowEvent("scroll", () => results && (visit.scroll = scrollY));
  useLayoutEffect(() => {
    lastHits.set(results?.items.map((hit, index) => addressOf(hit, params, index)) ?? []);
    scrollTo(0, visit.scroll ?? 0);
    if (document.activeElement.matches("body, main")) {
      document.querySelectorAll(".card > a:first-child")[visit.touched]?.focus({ preventScroll: true });
    }
  }, [results]);
  function noteTouch({ currentTarget: grid, target }) {
    visit.touched = [...grid.children].indexOf(target.closest("li"));
    if (target.closest("[data-verdict]")) beforeFeedback = visit;
  }

  if (first.error) return html`<${Problem} error=${first.error} retry=${first.reload} />`;
  if (!results) {
    return html`<p class="summary" role="status">Searching…</p>
      <div class="grid" aria-hidden="true">${Array.from({ length: 12 }, () => html`<div class="card ghost" />`)}</div>`;
  }
  const { items, coverage, found } = results;
  const explained = items.some(({ why }) => why?.some(({ text }) => text)); // or every card would say "Seen"
  return html`
    ${items.length > 0 && html`<${Summary} results=${results} keyframes=${wantsKeyframes(params)} />`}
    ${
      found === false &&
      items.length > 0 &&
      html`<${Notice}
        >Nothing matches well, so these are only the nearest. Try
        ${needsWords(params) ? "other words" : "describing what the camera sees"}.<//
      >`
    }
    ${
      coverage.unindexed > 0 &&
      html`<${Notice}>
        Not searched yet: ${count(coverage.unindexed, "video")}${needsWords(params) && " whose words are not indexed"}.
        The <a href=${link("library")}>library</a> shows how far indexing has come.
      <//>`
    }
    ${
      items.length
        ? html`<ol
            class="grid"
            aria-label="Results"
            onKeyDown=${moveInGrid}
            onClickCapture=${noteTouch}
            aria-busy=${!visit.fresh}
          >
            ${items.map((hit, index) => html`<${Card} key=${markOf(hit)} ...${{ hit, params, index, explained }} />`)}
          </ol>`
        : html`<${Empty} icon="search" title="Nothing found"><${Advice} params=${params} coverage=${coverage} /><//>`
    }
    <${Problem} error=${more.error} />
    ${results.next_cursor && html`<button class="more" aria-busy=${more.busy} onClick=${more.run}>Show more</button>`}
  `;
}

function Advice({ params, coverage }) {
  const offer = (text, href) => html`<a class="button primary" href=${href}>${text}</a>`;
  // Coverage counts only the videos that pass the filters.
  if (coverage.videos === 0 && !isFiltered(params)) {
    return html`<p>There are no videos to search yet.</p>
      ${mayEdit() && offer("Add videos", link("library"))}`;
  }
  if (coverage.videos > 0 && hasPhrase(params)) {
    const q = params.get("q").replaceAll(/["“”„«»「」『』]/g, "");
    return html`<p>A phrase in quotes must be said or shown, word for word.</p>
      ${offer("Search without quotes", linkHere({ q }))}`;
  }
  if (coverage.videos > 0 && layersOf(params)) {
    return html`<p>Try other words, or look in the pictures, the speech and the text together.</p>
      ${offer("Search everywhere", linkHere({ layers: null }))}`;
  }
  return html`<p>Remove a filter, or try other words.</p>`;
}

function Summary({ results: { items, coverage }, keyframes }) {
  const searched = count(coverage.videos - coverage.unindexed - coverage.failed, "video");
  const advice = keyframes ? "Pick one as the pivot of your moment." : "Hover to scrub, and open one to trim it.";
  return html`<p class="summary" role="status">
    The best ${count(items.length, keyframes ? "keyframe" : "moment")} in ${searched}. ${advice}
  </p>`;
}

function moveInGrid(event) {
  const cards = [...event.currentTarget.children];
  const columns = getComputedStyle(event.currentTarget).gridTemplateColumns.split(" ").length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
  if (!step || event.altKey || event.metaKey) return;
  event.preventDefault();
  cards[cards.indexOf(event.target.closest("li")) + step]?.querySelector("a").focus();
}
