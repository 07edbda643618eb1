// State that outlives a page.

import { useLayoutEffect, useState } from "preact/hooks";

export function store(value) {
  const listeners = new Set();
  return {
    value,
    set(next) {
      this.value = next;
      listeners.forEach((listener) => listener(next));
    },
    listen(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

/** A store that this browser keeps between visits. */
export function remembered(name, fallback, storage = localStorage) {
  const kept = store(JSON.parse(storage.getItem(`grab.${name}`)) ?? fallback);
  kept.listen((value) => storage.setItem(`grab.${name}`, JSON.stringify(value)));
  return kept;
}

export function useStore(source) {
  const [, redraw] = useState(source.value);
  useLayoutEffect(() => {
    redraw(source.value);
    return source.listen(redraw);
  }, [source]);
  return source.value;
}
