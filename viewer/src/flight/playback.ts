/** A smooth clock that runs just behind the newest frame, so that there is always one to fly to. */

import type { Frame } from "./frame";
import { Span } from "./span";

/** A hidden tab draws nothing. Past either bound the oldest waiting frames are dropped. */
const WAITING_FRAMES = 64;
const WAITING_ROWS = 300_000;

/** Of the wall clock: room for a frame that comes late. */
const SLACK_S = 0.12;

export class Playback {
  t_s = 0;
  span: Span | undefined;
  private readonly waiting: Frame[] = [];
  private newest_s = 0;
  private interval_s = 0;
  private sinceNewest_s = 0;

  get newest(): Frame | undefined {
    return this.waiting.at(-1) ?? this.span?.to;
  }

  add(frame: Frame): void {
    if (this.span ?? this.waiting.length) this.interval_s = frame.t_s - this.newest_s;
    [this.newest_s, this.sinceNewest_s] = [frame.t_s, 0];
    const room = Math.max(2, Math.min(WAITING_FRAMES, WAITING_ROWS / (frame.count + 1)));
    this.waiting.splice(0, this.waiting.push(frame) - room);
  }

  /** Returns the spans that the clock entered. When frames stop, it comes to rest on the last. */
  advance(elapsed_s: number, timeScale: number, isRunning: boolean): Span[] {
    const entered: Span[] = [];
    if (!this.span) {
      const first = this.waiting.shift();
      if (!first) return entered;
      entered.push((this.span = new Span(first, first)));
      this.t_s = first.t_s;
    }
    const step_s = elapsed_s * timeScale;
    this.sinceNewest_s += step_s;
    const delay_s = isRunning ? this.interval_s + SLACK_S * timeScale : 0;
    const error_s = this.newest_s + this.sinceNewest_s - delay_s - (this.t_s + step_s);
    const corrected_s = step_s + error_s * Math.min(1, 3 * elapsed_s);
    this.t_s = Math.min(this.newest_s, this.t_s + Math.max(0, corrected_s));
    while (this.t_s > this.span.to.t_s) {
      const next = this.waiting.shift();
      if (!next) break;
      entered.push((this.span = new Span(this.span.to, next)));
    }
    return entered;
  }
}
