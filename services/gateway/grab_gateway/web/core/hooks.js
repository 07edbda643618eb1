import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

/** Always the newest value, for listeners that are added once. */
export function useLatest(value) {
  const latest = useRef();
  latest.current = value;
  return latest;
}

/**
 * Calls `load(signal)` whenever `inputs` change, and drops replies that have been overtaken.
 * `data` is only ever for the present inputs. It stays while `reload` fetches it again.
 */
export function useLoad(load, inputs) {
  const key = JSON.stringify(inputs);
  const [state, setState] = useState({});
  const [round, setRound] = useState(0);
  useLayoutEffect(() => {
    const controller = new AbortController();
    const settle = (update) => controller.signal.aborted || setState(update);
    Promise.resolve(load(controller.signal)).then(
      (data) => settle({ key, data }),
      (error) => settle((last) => ({ key, error, data: last.key === key ? last.data : undefined })),
    );
    return () => controller.abort();
  }, [key, round]);
  return { ...(state.key === key ? state : { loading: true }), reload: () => setRound((count) => count + 1) };
}

/** Something that a user sets off, with whether it is under way and why it failed. */
export function useAction(act) {
  const [state, setState] = useState({ busy: false });
  async function run(...inputs) {
    if (state.busy) return;
    setState({ busy: true });
    try {
      await act(...inputs);
      setState({ busy: false });
    } catch (error) {
      setState({ busy: false, error });
    }
  }
  return { ...state, run };
}

/** For work that ends after an await: the address may be another page's by then. */
export function useStillHere() {
  const here = useRef(true);
  useLayoutEffect(() => () => (here.current = false), []);
  return () => here.current;
}

/** The value, once it has stopped changing. */
export function useSettled(value, milliseconds) {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), milliseconds);
    return () => clearTimeout(timer);
  }, [JSON.stringify(value)]);
  return settled;
}

export function useWindowEvent(type, listener) {
  const latest = useLatest(listener);
  useLayoutEffect(() => {
    const listen = (event) => latest.current(event);
    addEventListener(type, listen);
    return () => removeEventListener(type, listen);
  }, [type]);
}

/** Single keys, such as { i: markIn, "Shift+ArrowLeft": back }. They yield to fields, dialogs and the browser. */
export function useShortcuts(actions) {
  useWindowEvent("keydown", (event) => {
    const taken = event.key === " " ? "button, summary, " : "";
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.closest(`${taken}input, textarea, select, dialog`)) return;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const action = (event.shiftKey && actions[`Shift+${key}`]) || actions[key];
    if (action) event.preventDefault();
    action?.(event);
  });
}

export function useTitle(title) {
  useEffect(() => void (document.title = title ? `${title} · GRAB` : "GRAB"), [title]);
}
