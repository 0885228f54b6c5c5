/** Where the drones have been: a ring of segments of fixed size, so that memory stays level. */

import type { Layer } from "@deck.gl/core";
import type { Recording } from "../flight/recording";
import type { Span } from "../flight/span";
import { type ColorBy, paint } from "./colors";
import { type Columns, TRANSLUCENT, type Placement, TrailLayer, rgba } from "./layers";

const CAPACITY = 60_000;
const LONGEST_S = 12;
const SEGMENT_S = 0.25;

export class Trails {
  private readonly starts = new Float32Array(3 * CAPACITY);
  private readonly ends = new Float32Array(3 * CAPACITY);
  private readonly times = new Float32Array(2 * CAPACITY);
  private readonly colors = new Uint8Array(4 * CAPACITY);
  private next = 0;
  private filled = 0;
  private length_s = LONGEST_S;
  /** Times count from here, since the GPU has only single precision. */
  private epoch_s: number | undefined;
  private end_s = -Infinity;
  private colorBy: ColorBy | undefined;
  private data: Columns | undefined;

  get isEmpty(): boolean {
    return this.filled === 0;
  }

  /** Brings the trails up to the end of a span. After a jump in time, they are laid anew. */
  follow(recording: Recording, { from, to }: Span, colorBy: ColorBy): void {
    const start_s = Math.min(from.t_s, to.t_s - LONGEST_S);
    const isContinued = start_s <= this.end_s && this.end_s <= to.t_s;
    if (!isContinued || to.size || colorBy !== this.colorBy) {
      [this.next, this.filled, this.epoch_s, this.data] = [0, 0, undefined, undefined];
      [this.end_s, this.colorBy] = [start_s, colorBy];
    }
    // From afar, a trail would be shorter than a flock's mark is wide.
    for (const span of to.size ? [] : recording.spansEndingIn(this.end_s, to.t_s)) {
      if (!span.isGap && !span.to.size) this.extend(span, paint(span.to, colorBy));
    }
    this.end_s = to.t_s;
  }

  /** The more drones, the shorter their trails. Past a third of the ring there are none. */
  private extend(span: Span, colors: Uint8Array): void {
    const { count } = span.to;
    if (span.length_s <= 0 || count === 0 || 3 * count > CAPACITY) return;
    const affordable = Math.floor((CAPACITY * span.length_s) / (count * (LONGEST_S + 2)));
    const steps = Math.max(1, Math.min(affordable, Math.round(span.length_s / SEGMENT_S), 8));
    const spansHeld = CAPACITY / (count * steps);
    this.length_s = Math.min(Math.max(LONGEST_S, span.length_s), (spansHeld - 1) * span.length_s);
    // A small flock uses only as much of the ring as its trails need.
    const needed = count * steps * Math.ceil(this.length_s / span.length_s + 2);
    const start_s = span.from.t_s - (this.epoch_s ??= span.from.t_s);
    let [from, to] = [new Float32Array(3 * count), new Float32Array(3 * count)];
    span.place(0, to);
    for (let step = 0; step < steps; step++) {
      [from, to] = [to, from];
      span.place((step + 1) / steps, to);
      if (this.next + count > Math.min(CAPACITY, needed)) this.next = 0;
      this.starts.set(from, 3 * this.next);
      this.ends.set(to, 3 * this.next);
      this.colors.set(colors, 4 * this.next);
      for (const end = this.next + count; this.next < end; this.next++) {
        this.times[2 * this.next] = start_s + (span.length_s * step) / steps;
        this.times[2 * this.next + 1] = start_s + (span.length_s * (step + 1)) / steps;
      }
      this.filled = Math.max(this.filled, this.next);
    }
    this.data = undefined;
  }

  layer(placed: Placement, t_s: number, width_px: number): Layer | undefined {
    const length = this.filled;
    if (length === 0) return undefined;
    this.data ??= {
      length,
      attributes: {
        getSourcePosition: { value: this.starts.subarray(0, 3 * length), size: 3 },
        getTargetPosition: { value: this.ends.subarray(0, 3 * length), size: 3 },
        getColor: rgba(this.colors.subarray(0, 4 * length)),
        instanceTimes: { value: this.times.subarray(0, 2 * length), size: 2 },
      },
    };
    return new TrailLayer({
      id: "trails",
      ...placed,
      ...TRANSLUCENT,
      data: this.data,
      opacity: 0.17,
      widthScale: width_px,
      now_s: t_s - (this.epoch_s ?? 0),
      length_s: this.length_s,
    });
  }
}
