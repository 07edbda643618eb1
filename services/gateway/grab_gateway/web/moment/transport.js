// Drives a video element as an editor's deck is driven: to the frame, and at several speeds both ways.

import { clamp } from "../core/format.js";
import { store } from "../core/store.js";

const FASTEST = 8;

export class Transport {
  constructor(base, duration, time) {
    Object.assign(this, { base, duration, lastFrame: base.frameBefore(duration) });
    /** When the picture on screen begins. It leads the element while that seeks, so quick keys add up. */
    this.time = store(time);
    this.speed = store(0);
  }

  get frame() {
    return Math.min(this.base.frameAt(this.time.value), this.lastFrame);
  }

  /** Returns the function that lets go of it. */
  attach(video) {
    this.video = video;
    video.onloadedmetadata = () => this.#show();
    video.onseeked = () => this.overtaken && this.#show();
    video.onended = () => this.speed.value > 0 && this.seekFrame(this.lastFrame);
    video.onpause = () => this.speed.value > 0 && video.paused && !video.ended && this.stop(); // by a media key
    const presented = (_, { mediaTime }) => {
      if (this.speed.value > 0 && !video.seeking) this.#follow(mediaTime);
      video.requestVideoFrameCallback(presented);
    };
    video.requestVideoFrameCallback(presented);
    return () => this.#halt();
  }

  seek(time) {
    this.#halt();
    this.time.set(clamp(time, 0, this.base.timeOf(this.lastFrame)));
    this.#show();
  }

  seekFrame = (frame) => this.seek(this.base.timeOf(frame));
  step = (frames) => this.seekFrame(this.frame + frames);
  /** Seeks too, so that the picture is the one which the counter names. */
  stop = () => this.speed.value && this.step(0);
  toggle = () => (this.speed.value ? this.stop() : this.play(1));

  /** J and L: each press doubles the speed, or turns round. */
  shuttle(direction) {
    const speed = this.speed.value * direction;
    this.play(direction * (speed > 0 ? Math.min(2 * speed, FASTEST) : 1));
  }

  playSpan({ start, end }) {
    this.seek(start);
    this.play(1, this.base.frameBefore(end));
  }

  play(speed, untilFrame = this.lastFrame) {
    if (speed > 0 && this.frame >= untilFrame) return;
    this.#halt();
    this.untilFrame = untilFrame;
    this.speed.set(speed);
    if (speed < 0) return this.#rewind(this.time.value, performance.now());
    this.video.playbackRate = speed;
    this.video.play().catch(() => {}); // refused when a pause overtakes it
  }

  #follow(mediaTime) {
    if (this.base.frameAt(mediaTime) >= this.untilFrame) this.seekFrame(this.untilFrame);
    else this.time.set(mediaTime);
  }

  /** Browsers don't play backwards, so this seeks as often as they can. */
  #rewind(from, began) {
    this.rewinding = requestAnimationFrame((now) => {
      const time = from + (this.speed.value * Math.max(now - began, 0)) / 1000;
      if (time <= 0) return this.seek(0);
      if (!this.video.seeking) {
        this.time.set(this.base.timeOf(this.base.frameAt(time)));
        this.#show();
      }
      this.#rewind(from, began);
    });
  }

  #halt() {
    cancelAnimationFrame(this.rewinding);
    this.speed.set(0);
    this.video.pause();
  }

  #show() {
    const { video } = this;
    const time = this.time.value + this.base.slack;
    // While a handle is dragged, a seek that is always interrupted would never draw. A far one can't wait.
    this.overtaken = video.seeking && Math.abs(time - video.currentTime) < 4 && video.readyState > 0;
    if (!this.overtaken && video.readyState > 0) video.currentTime = time;
  }
}
