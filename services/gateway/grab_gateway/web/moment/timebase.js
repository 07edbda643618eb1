// Frames and timecode, counted as the server's `Timebase` counts them.

import { pad, rateOf } from "../core/format.js";

export function timebase({ rate: fraction, first_frame: first, drop_frame: dropFrame }) {
  const rate = rateOf(fraction);
  const nominal = Math.ceil(rate);
  const dropped = dropFrame ? nominal / 15 : 0; // labels skipped as each minute begins, except every tenth
  const shortMinute = 60 * nominal - dropped;
  const slack = Math.min(0.005, 0.4 / rate);

  function label(frames) {
    const [tens, rest] = [Math.floor(frames / (10 * shortMinute + dropped)), frames % (10 * shortMinute + dropped)];
    frames += dropped * (9 * tens + Math.floor(Math.max(rest - dropped, 0) / shortMinute));
    const seconds = Math.floor(frames / nominal);
    const clock = [Math.floor(seconds / 3600) % 24, Math.floor(seconds / 60) % 60, seconds % 60].map(pad).join(":");
    return `${clock}${dropFrame ? ";" : ":"}${pad(frames % nominal)}`;
  }

  return {
    nominal,
    slack,
    /** The frame on screen at a time. */
    frameAt: (time) => Math.floor((time + slack) * rate),
    /** The last frame that appears before a time. */
    frameBefore: (time) => Math.max(Math.ceil((time - slack) * rate) - 1, 0),
    timeOf: (frame) => Number((frame / rate).toFixed(6)),
    timecode: (frame) => label(first + frame),
    duration: label,
    /** The frame that a typed timecode names, or NaN. */
    parse(text) {
      const parts = text
        .match(/^\s*(\d\d?)\D?([0-5]\d)\D?([0-5]\d)\D?(\d{2,3})\s*$/)
        ?.slice(1)
        .map(Number);
      if (!parts || parts[3] >= nominal) return NaN;
      const minutes = 60 * parts[0] + parts[1];
      const frames = (60 * minutes + parts[2]) * nominal + parts[3] - dropped * (minutes - Math.floor(minutes / 10));
      const day = 144 * (10 * shortMinute + dropped);
      return (frames - first + day) % day;
    },
  };
}
