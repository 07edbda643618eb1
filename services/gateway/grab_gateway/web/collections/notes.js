// A moment's note, question and answer. What is typed stays in this tab until the server has it.

import { useEffect, useState } from "preact/hooks";
import { patch } from "../core/api.js";
import { useSettled } from "../core/hooks.js";
import { html } from "../core/html.js";
import { remembered, useStore } from "../core/store.js";
import { Field } from "../parts/controls.js";
import { Problem } from "../parts/feedback.js";

const LONGEST = 4000;
const drafts = remembered("drafts", {}, sessionStorage);

const setDraft = (key, draft) => drafts.set({ ...drafts.value, [key]: draft });

/** Gives a draft to the moment that it has become. */
export function moveDraft(from, to) {
  drafts.set({ ...drafts.value, [to]: drafts.value[from], [from]: undefined });
}

/**
 * `place` is a saved moment's path, where each change is sent, or any other key for a moment not yet saved.
 * `helper(question, setAnswer)` gives what is shown below the answer.
 */
export function Notes({ place, saved, readOnly, helper }) {
  const draft = useStore(drafts)[place];
  const [sent, setSent] = useState({});
  const [error, setError] = useState(null);
  const settled = useSettled(draft, 500);

  async function send() {
    const sending = drafts.value[place];
    if (!saved || !sending) return;
    try {
      setSent({ place, moment: await patch(place, sending) });
      setError(null);
      if (drafts.value[place] === sending) setDraft(place, undefined);
    } catch (failure) {
      setError(new Error(`Not saved. ${failure.message}`));
    }
  }
  useEffect(() => void send(), [settled, place]);
  useEffect(() => () => send(), [place]);

  const values = { ...(sent.place === place ? sent.moment : saved), ...draft };
  const text = (name) => ({
    name,
    value: values[name] ?? "",
    maxlength: LONGEST,
    dir: "auto",
    readOnly,
    onInput: (event) => setDraft(place, { ...draft, [name]: event.target.value }),
  });
  return html`
    <${Field} label="Note"><textarea rows="3" ...${text("note")} /><//>
    <${Field} label="Question"><textarea rows="1" ...${text("question")} /><//>
    <${Field} label="Answer"><textarea rows="1" ...${text("answer")} /><//>
    ${helper?.(values.question ?? "", (answer) => setDraft(place, { ...draft, answer: answer.slice(0, LONGEST).toWellFormed() }))}
    <${Problem} error=${error} retry=${send} />
    ${!error && sent.place === place && html`<small role="status">${draft ? "Saving…" : "The notes are saved."}</small>`}
  `;
}
