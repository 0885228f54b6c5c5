/** The frames that the page has seen, in level memory: far from where it is looked at, it is thinned. */

import type { Frame } from "./frame";
import { Span } from "./span";

/** About 20 MB. */
const MOST_ROWS = 350_000;

/** An empty frame takes as much memory as this many rows. */
const FRAME_OVERHEAD_ROWS = 50;

/** However large they are. Two are on show, two are next, and the first stays. */
const FEWEST_FRAMES = 6;

const weightOf = (frame: Frame): number => frame.count + FRAME_OVERHEAD_ROWS;

export class Recording {
  /** In order of time. */
  private frames: Frame[] = [];
  private rows = 0;
  private lastSpan: Span | undefined;

  get first(): Frame | undefined {
    return this.frames.at(0);
  }

  get newest(): Frame | undefined {
    return this.frames.at(-1);
  }

  /** Takes the place of any frame with the same time. `shown_s` is the time on show. */
  add(frame: Frame, shown_s: number): void {
    const at = this.indexAt(frame.t_s);
    const replaced = this.frames.splice(at, +(this.frames.at(at)?.t_s === frame.t_s), frame);
    this.rows += weightOf(frame) - (replaced.length > 0 ? weightOf(replaced[0]) : 0);
    if (this.rows > MOST_ROWS) this.thin(shown_s);
  }

  /** The two frames around a time. Before the first frame, both are that one. */
  spanAt(t_s: number): Span | undefined {
    const end = Math.min(this.indexAt(t_s), this.frames.length - 1);
    if (end < 0) return undefined;
    const [from, to] = [this.frames[Math.max(0, end - 1)], this.frames[end]];
    if (this.lastSpan?.from !== from || this.lastSpan.to !== to) this.lastSpan = new Span(from, to);
    return this.lastSpan;
  }

  /** The spans that end after one time, and no later than another. */
  spansEndingIn(after_s: number, until_s: number): Span[] {
    const spans = [];
    for (let end = Math.max(1, this.indexAt(after_s)); end < this.frames.length; end++) {
      const [from, to] = [this.frames[end - 1], this.frames[end]];
      if (to.t_s > until_s) break;
      if (to.t_s > after_s)
        spans.push(this.lastSpan?.to === to ? this.lastSpan : new Span(from, to));
    }
    return spans;
  }

  /** The first frame that is not before this time. */
  private indexAt(t_s: number): number {
    let [low, high] = [0, this.frames.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.frames[middle].t_s < t_s) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** Drops the frames that leave the smallest gap for their distance from the picture or the end. */
  private thin(shown_s: number): void {
    const { frames } = this;
    const newest_s = frames[frames.length - 1].t_s;
    const candidates = frames.slice(1, -1).map(({ t_s }, before) => {
      const distance_s = Math.min(Math.abs(t_s - shown_s), newest_s - t_s);
      return { at: before + 1, loss: (frames[before + 2].t_s - frames[before].t_s) / distance_s };
    });
    const dropped = new Set<number>();
    for (const { at } of candidates.sort((one, other) => one.loss - other.loss || 0)) {
      // Some room is made at once, so that this does not run for every frame.
      if (this.rows <= 0.95 * MOST_ROWS || frames.length - dropped.size <= FEWEST_FRAMES) break;
      if (dropped.has(at - 1) || dropped.has(at + 1)) continue;
      dropped.add(at);
      this.rows -= weightOf(frames[at]);
    }
    this.frames = frames.filter((_, at) => !dropped.has(at));
  }
}
