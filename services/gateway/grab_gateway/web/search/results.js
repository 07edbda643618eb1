import { useLayoutEffect, useState } from "preact/hooks";
import { count } from "../core/format.js";
import { useAction, useLoad, useWindowEvent } from "../core/hooks.js";
import { html } from "../core/html.js";
import { link } from "../core/route.js";
import { Empty, Notice, Problem } from "../parts/feedback.js";
import { Card } from "./card.js";
import { markOf, search, wantsKeyframes } from "./query.js";

// By address, so that Back returns to the same results at the same place.
const visited = new Map();
const MOST_VISITED = 30;

export const forgetResults = () => visited.clear();

export function Results({ params }) {
  const key = String(params);
  const [, redraw] = useState();
  function keep(results) {
    if (visited.size === MOST_VISITED) visited.delete(visited.keys().next().value);
    visited.set(key, results);
    return results;
  }
  const first = useLoad((signal) => visited.get(key) ?? search(params, null, signal).then(keep), []);
  const results = first.data;
  const more = useAction(async () => {
    const { items, next_cursor } = await search(params, results.next_cursor);
    Object.assign(results, { items: [...results.items, ...items], next_cursor });
    redraw({});
  });
  useWindowEvent("scroll", () => results && (results.scroll = scrollY));
  useLayoutEffect(() => {
    scrollTo(0, results?.scroll ?? 0);
    if (results?.opened >= 0) document.querySelectorAll(".card > a")[results.opened]?.focus({ preventScroll: true });
  }, [results]);

  if (first.error) return html`<${Problem} error=${first.error} retry=${first.reload} />`;
  if (!results) {
    return html`<p class="summary" role="status">Searching…</p>
      <div class="grid" aria-hidden="true">${Array.from({ length: 12 }, () => html`<div class="card ghost" />`)}</div>`;
  }
  const { items, coverage, found } = results;
  const opened = ({ currentTarget: grid, target }) =>
    (results.opened = [...grid.children].indexOf(target.closest("li")));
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
        ? html`<ol class="grid" aria-label="Results" onKeyDown=${moveInGrid} onClick=${opened}>
            ${items.map((hit) => html`<${Card} key=${markOf(hit)} hit=${hit} params=${params} />`)}
          </ol>`
        : html`<${Empty} icon="search" title="Nothing found">
            <p>${coverage.videos ? "Remove a filter, or try other words." : "There are no videos to search yet."}</p>
            ${!coverage.videos && html`<a class="button primary" href=${link("library")}>Add videos</a>`}
          <//>`
    }
    <${Problem} error=${more.error} />
    ${
      results.next_cursor &&
      html`<button class="more" aria-busy=${more.busy} onClick=${() => more.busy || more.run()}>Show more</button>`
    }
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
