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
    /** The frame that typed text names, or NaN. As in an editor, it fills from the right, and + or − moves. */
    parse(text, present) {
      const [, sign, digits] = text.match(/^\s*([+-]?)([\d:;.]+)\s*$/) ?? [];
      if (!digits) return NaN;
      const typed = /\D/.test(digits) ? digits.split(/\D/) : digits.split(/(?=(?:\d\d)+$)/);
      const kept = sign ? [0, 0, 0, 0] : label(first + present).split(/\D/);
      const [hours, minutes, seconds, frames] = [...kept.slice(0, -typed.length), ...typed].map(Number);
      const allMinutes = 60 * hours + minutes;
      const count =
        (60 * allMinutes + seconds) * nominal + frames - dropped * (allMinutes - Math.floor(allMinutes / 10));
      if (sign) return present + Number(sign + count);
      const day = 144 * (10 * shortMinute + dropped);
      return typed.length <= 4 && frames < nominal ? (count - first + day) % day : NaN;
    },
  };
}
