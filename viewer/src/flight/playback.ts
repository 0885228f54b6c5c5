/**
 * The picture's clock. Live, it runs just behind the newest frame, so that there is always one to
 * fly to. In a review, it goes over what has been flown while the simulation carries on.
 */

import type { Status } from "../api/types";
import type { Frame } from "./frame";
import { Recording } from "./recording";
import type { Span } from "./span";

/** Of the wall clock: room for a frame that comes late. */
const SLACK_S = 0.12;

export class Playback {
  readonly recording = new Recording();
  t_s = 0;
  span: Span | undefined;
  review: { isPlaying: boolean; time_scale: number } | undefined;
  private sinceNewest_s = 0;

  constructor(private readonly sample_hz: number) {}

  /** The time of the newest frame. */
  get end_s(): number {
    return this.recording.newest?.t_s ?? 0;
  }

  add(frame: Frame): void {
    if (!this.recording.newest) this.t_s = frame.t_s;
    if (frame.t_s > this.end_s) this.sinceNewest_s = 0;
    this.recording.add(frame, this.t_s);
  }

  /** Goes to a time and stands there, or with a review that is playing, plays on from there. */
  seek(t_s: number): void {
    this.review ??= { isPlaying: false, time_scale: 1 };
    this.t_s = Math.max(0, Math.min(this.end_s, t_s));
  }

  goLive(): void {
    [this.review, this.t_s] = [undefined, this.end_s];
  }

  /** A review that `isWaiting` for frames stands still. */
  advance(elapsed_s: number, status: Status, isWaiting: boolean): void {
    this.sinceNewest_s += elapsed_s * status.time_scale;
    if (!this.review) this.followNewest(elapsed_s, status);
    else if (this.review.isPlaying && !isWaiting) {
      this.t_s += elapsed_s * this.review.time_scale;
      if (this.t_s >= this.end_s) this.goLive();
    }
    this.span = this.recording.spanAt(this.t_s);
  }

  /** When frames stop, the clock comes to rest on the last. */
  private followNewest(elapsed_s: number, { time_scale, state }: Status): void {
    const step_s = elapsed_s * time_scale;
    const interval_s = (this.recording.newest?.view.every ?? 1) / this.sample_hz;
    const delay_s = state === "running" ? interval_s + SLACK_S * time_scale : 0;
    const error_s = this.end_s + this.sinceNewest_s - delay_s - (this.t_s + step_s);
    const corrected_s = step_s + error_s * Math.min(1, 3 * elapsed_s);
    this.t_s = Math.min(this.end_s, this.t_s + Math.max(0, corrected_s));
  }
}
