import { useLayoutEffect, useState } from "preact/hooks";
import { count } from "../core/format.js";
import { useAction, useLoad, useWindowEvent } from "../core/hooks.js";
import { html } from "../core/html.js";
import { mayEdit } from "../core/me.js";
import { link } from "../core/route.js";
import { store } from "../core/store.js";
import { Empty, Notice, Problem } from "../parts/feedback.js";
import { Card, addressOf } from "./card.js";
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
  const hasVideos = coverage.videos > 0 || isFiltered(params); // coverage counts only those that pass
  return html`
    ${items.length > 0 && html`<${Summary} results=${results} keyframes=${wantsKeyframes(params)} />`}
    ${
      found === false &&
      items.length > 0 &&
      html`<${Notice}>Nothing matches well, so these are only the nearest. Try describing what the camera sees.<//>`
    }
    ${
      coverage.unindexed > 0 &&
      html`<${Notice}>
        Not searched yet: ${count(coverage.unindexed, "video")}. The <a href=${link("library")}>library</a> shows how
        far indexing has come.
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
            ${items.map((hit, index) => html`<${Card} key=${markOf(hit)} ...${{ hit, params, index }} />`)}
          </ol>`
        : html`<${Empty} icon="search" title="Nothing found">
            <p>${hasVideos ? "Remove a filter, or try other words." : "There are no videos to search yet."}</p>
            ${!hasVideos && mayEdit() && html`<a class="button primary" href=${link("library")}>Add videos</a>`}
          <//>`
    }
    <${Problem} error=${more.error} />
    ${results.next_cursor && html`<button class="more" aria-busy=${more.busy} onClick=${more.run}>Show more</button>`}
  `;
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
