import { useRef } from "preact/hooks";
import { useShortcuts, useWindowEvent } from "../core/hooks.js";
import { html } from "../core/html.js";
import { Dialog } from "../parts/controls.js";

const HELP = [
  ["J K L", "Play backwards, stop, play forwards. Again for faster"],
  ["K+J K+L", "One frame back or on"],
  ["Space", "Play or stop"],
  ["← →", "One frame, or one second with Shift"],
  ["↑ ↓", "The cut before or after"],
  ["Home End", "The video's first or last frame"],
  ["I O", "Mark in or out. With Shift, go there"],
  ["X", "Mark the whole shot"],
  ["P", "Play from in to out"],
  ["+ −", "Zoom the filmstrip"],
  ["S", "Save to the collection"],
  ["Ctrl+Z", "Undo a change of in or out"],
  ["[ ]", "The search's result before or after"],
  ["Esc", "Leave a field, so that these keys work"],
];

/** `cuts` are the frames at which shots begin. */
export function useEditorKeys(transport, marks, cuts) {
  const holdingK = useRef(false);
  const { base, lastFrame } = transport;
  const cutUpTo = (frame) => cuts.findLast((cut) => cut <= frame) ?? 0;
  const cutAfter = (frame) => cuts.find((cut) => cut > frame) ?? lastFrame + 1;
  const shuttle = (direction) => (event) =>
    holdingK.current ? transport.step(direction) : event.repeat || transport.shuttle(direction);

  useWindowEvent("keyup", (event) => event.key?.toLowerCase() === "k" && (holdingK.current = false));
  useWindowEvent("blur", () => (holdingK.current = false));
  useWindowEvent("keydown", ({ key, target }) => key === "Escape" && !target.closest("dialog") && target.blur());
  useWindowEvent("keydown", (event) => {
    const isUndo = event.key === "z" && (event.ctrlKey || event.metaKey);
    if (isUndo && !event.target.closest("input, textarea, dialog")) marks.undo();
  });
  // What a pointer presses must not keep the focus, or Space and the arrows would go on working it.
  useWindowEvent("click", ({ detail: byPointer, target }) => {
    if (byPointer && !target.closest("dialog")) target.closest("button, [role=slider]")?.blur();
  });
  useShortcuts({
    j: shuttle(-1),
    k() {
      holdingK.current = true;
      transport.stop();
    },
    l: shuttle(1),
    " ": transport.toggle,
    ArrowLeft: () => transport.step(-1),
    ArrowRight: () => transport.step(1),
    "Shift+ArrowLeft": () => transport.step(-base.nominal),
    "Shift+ArrowRight": () => transport.step(base.nominal),
    ArrowUp: () => transport.seekFrame(cutUpTo(transport.frame - 1)),
    ArrowDown: () => transport.seekFrame(cutAfter(transport.frame)),
    Home: () => transport.seekFrame(0),
    End: () => transport.seekFrame(lastFrame),
    i: () => marks.setFirst(transport.frame),
    o: () => marks.setLast(transport.frame),
    "Shift+i": () => transport.seek(marks.span.start),
    "Shift+o": () => transport.seekFrame(marks.last),
    x: () =>
      marks.set({
        start: base.timeOf(cutUpTo(transport.frame)),
        end: Math.min(base.timeOf(cutAfter(transport.frame)), transport.duration),
      }),
    p: () => transport.playSpan(marks.span),
  });
}

export const KeysHelp = ({ onClose }) => html`
  <${Dialog} title="Keys" onClose=${onClose}>
    <dl class="keys">
      ${HELP.map(
        ([keys, effect]) =>
          html`<dt>${keys.split(" ").map((key) => html`<kbd>${key}</kbd>`)}</dt>
            <dd>${effect}</dd>`,
      )}
    </dl>
  <//>
`;
