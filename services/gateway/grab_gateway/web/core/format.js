export const pad = (number) => String(number).padStart(2, "0");
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.floor(100 * share)}%`;

/** 1:02, or 1:00:02 from an hour on. */
export function clock(seconds) {
  const whole = Math.floor(seconds + 0.005);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  return `${hours ? `${hours}:${pad(minutes)}` : minutes}:${pad(whole % 60)}`;
}

export const length = (seconds) => (seconds < 59.95 ? `${seconds.toFixed(seconds < 0.1 ? 2 : 1)} s` : clock(seconds));

export function bytes(size) {
  const power = clamp(Math.floor(Math.log10(size) / 3), 1, 4);
  return `${(size / 1000 ** power).toFixed(power > 1 ? 1 : 0)} ${" kMGT"[power]}B`;
}

/** A fraction such as "30000/1001" as a number. */
export function rateOf(fraction) {
  const [numerator, denominator = 1] = fraction.split("/");
  return numerator / denominator;
}

export const fps = (fraction) => `${Number(rateOf(fraction).toFixed(3))} fps`;

export const when = (instant, timeStyle = "short") =>
  new Date(instant).toLocaleString([], { dateStyle: "medium", timeStyle });
