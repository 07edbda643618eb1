// Evidence for a question about a moment. Only a person's choice becomes the answer.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { post } from "../core/api.js";
import { clock } from "../core/format.js";
import { useLoad } from "../core/hooks.js";
import { html } from "../core/html.js";
import { FOUND_AS, WORD_LAYERS } from "../core/layers.js";
import { Notice, Problem, toast } from "../parts/feedback.js";
import { Icon } from "../parts/icon.js";

const BASES = { cited: "It cites", matched: "Its words are in", shown: "It cites no evidence." };

export function Ask({ moment, question, onAnswer, onSeek }) {
  const [asked, setAsked] = useState(null);
  // It stays while the moment is trimmed, but not for another moment or another question.
  const holds =
    asked?.question === question.trim() && asked.moment.start < moment.end && moment.start < asked.moment.end;
  if (asked && !holds) setAsked(null);
  const { data, error, loading } = useLoad(
    (signal) => holds && post("/v1/answer", { question: asked.question, moment: asked.moment }, signal),
    [holds && asked],
  );
  const busy = holds && Boolean(loading);
  function ask() {
    if (!busy) setAsked({ question: question.trim(), moment, round: (asked?.round ?? 0) + 1 });
  }
  function accept(text) {
    onAnswer(text);
    toast("The answer is filled in.");
  }
  return html`
    <button type="button" class="ask" disabled=${!question.trim()} aria-busy=${busy} onClick=${ask}>
      <${Icon} name="search" />${busy ? "Looking…" : "Look for the answer"}
    </button>
    <${Problem} error=${error} />
    ${data && html`<${Findings} ...${data} accept=${accept} onSeek=${onSeek} />`}
  `;
}

function Findings({ evidence, answer, answer_error, unread, accept, onSeek }) {
  const element = useRef();
  useLayoutEffect(() => element.current.previousElementSibling.scrollIntoView({ block: "start" }), []);
  // What the model was merely shown is no support for its answer.
  const cites = answer && answer.basis !== "shown" ? answer.cites : [];
  const isCited = (index) => answer?.basis === "cited" && cites.includes(index);
  const cite = (index) =>
    html`<button type="button" class="chip" onClick=${() => onSeek(evidence[index].time)}>
      ${FOUND_AS[evidence[index].layer]} ${clock(evidence[index].time)}
    </button>`;
  return html`<section ref=${element} class="findings" aria-label="Evidence">
    ${
      answer &&
      html`<div class="proposal" role="group" aria-label="Proposed answer">
        <small class="name" title=${answer.model}>Proposed by ${answer.model}</small>
        <p dir="auto">${answer.text}</p>
        <button type="button" onClick=${() => accept(answer.text)}>Accept</button>
        <div class="row"><small>${BASES[answer.basis]}</small>${cites.map(cite)}</div>
      </div>`
    }
    ${answer_error && html`<${Notice}>${answer_error}<//>`}
    <small role="status">
      ${evidence.length ? "Evidence from this video. Pick one to see it." : "No evidence was found."}
      ${unread.length > 0 && ` Not indexed, so not read: ${unread.map((layer) => WORD_LAYERS[layer].toLowerCase()).join(" and ")}.`}
    </small>
    <ol>
      ${evidence.map(
        ({ layer, time, text, frame_url }, index) =>
          html`<li class=${text ? "" : "frame"}>
            <button type="button" class="piece" onClick=${() => onSeek(time)}>
              ${frame_url && html`<span class="preview"><img src=${frame_url} alt="" loading="lazy" /></span>`}
              <span>
                <small
                  ><span class=${text ? "" : "hidden"}>${`${FOUND_AS[layer]} `}</span
                  >${clock(time)}${isCited(index) && html` · <b>cited</b>`}</small
                >
                ${text && html`<span dir="auto">${text}</span>`}
              </span>
            </button>
            ${text && html`<button type="button" aria-label="Use as the answer" title="Use as the answer" onClick=${() => accept(text)}>Use</button>`}
          </li>`,
      )}
    </ol>
  </section>`;
}
