import { html } from "../core/html.js";

const ring = (x, y, radius) =>
  `M${x - radius} ${y}a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0`;

const PATHS = {
  alert: "M12 4 3 20h18zM12 10v4M12 17v.1",
  back: "M19 12H5M11 6l-6 6 6 6",
  approve: "M4 11h4v9H4zM8 11l4-7c2 0 2.5 2 2 3.5L13.5 10H19c1 0 1.5 1 1 2l-2 7c-.3.7-.8 1-1.5 1H8",
  reject: "M4 13h4V4H4zM8 13l4 7c2 0 2.5-2 2-3.5l-.5-2.5H19c1 0 1.5-1 1-2l-2-7c-.3-.7-.8-1-1.5-1H8",
  close: "M6 6l12 12M18 6 6 18",
  down: "M6 9l6 6 6-6",
  download: "M12 4v11M7 10l5 5 5-5M5 20h14",
  film: "M4 5h16v14H4zM8 5v14M16 5v14M4 10h4M4 14h4M16 10h4M16 14h4",
  filter: "M4 7h16M7 12h10M10 17h4",
  fit: "M4 8v8M20 8v8M8 12h8",
  keep: "M7 4h10v16l-5-4-5 4z",
  keys: "M3 6h18v12H3zM7 10h.1M11 10h.1M15 10h2M8 14h8",
  leave: "M10 5H5v14h5M10 12h10M16 8l4 4-4 4",
  link: "M10 14l4-4M11 7l1.5-1.5a4 4 0 0 1 6 6L17 13M13 17l-1.5 1.5a4 4 0 0 1-6-6L7 11",
  lock: "M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 0 1 7 0v3",
  markIn: "M14 5H9v14h5",
  markOut: "M10 5h5v14h-5",
  minus: "M6 12h12",
  muted: "M4 10v4h4l4 4V6l-4 4zM16 10l4 4M20 10l-4 4",
  next: "M7 7l7 5-7 5zM17 7v10",
  pause: "M9 6v12M15 6v12",
  pencil: "M5 19l1-4L16 5l3 3L9 18z",
  people: `${ring(9, 8, 3)}M3 19c0-7 12-7 12 0M16 5.5a3 3 0 0 1 0 5M18 14.5c2 .8 3 2.3 3 4.5`,
  picture: `M4 5h16v14H4zM4 17l5-5 4 4 3-2 4 3${ring(15, 9.5, 1)}`,
  play: "M8 5l11 7-11 7z",
  playSpan: "M6 5H3v14h3M18 5h3v14h-3M10 9l5 3-5 3z",
  plus: "M6 12h12M12 6v12",
  previous: "M17 7l-7 5 7 5zM7 7v10",
  retry: "M19 12a7 7 0 1 1-2.5-5.4L19 9M19 4v5h-5",
  search: `${ring(11, 11, 6)}M15.5 15.5 20 20`,
  similar: "M4 9.5c3-4 5-2 8-1s5 2 8-1M4 16.5c3-4 5-2 8-1s5 2 8-1",
  sound: "M4 10v4h4l4 4V6l-4 4zM16 9a4 4 0 0 1 0 6",
  theme: `${ring(12, 12, 8)}M12 4v16M12 9l4-3.5M12 14l7-5M12 19l8-6`,
  trash: "M5 7h14M10 7V4h4v3M7 7l1 13h8l1-13",
  up: "M6 15l6-6 6 6",
  upload: "M12 16V5M7 10l5-5 5 5M5 20h14",
  words: "M3 5h18v14H3zM7 11h3M13 11h4M7 15h6M16 15h1",
};

export const Icon = ({ name }) =>
  html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${PATHS[name]} /></svg>`;
