/**
 * One sample, in the picture's meters. A row is a drone, or in a view per flock a whole flock, whose
 * `number` is 0. Rows rise by flock, then by number.
 */

import { type Appearance, type BinaryFrame, type Chunk, MODES } from "swarmtrack-client";
import { type Projection, RADIANS } from "./projection";
import type { FrameView } from "./view";

export type Mode = (typeof MODES)[number];

export const PARKED = MODES.indexOf("ground");

export const MODE_WORDS: Record<Mode, string> = {
  ground: "On the ground",
  takeoff: "Taking off",
  route: "On its route",
  pattern: "On its pattern",
  roam: "Roaming",
  follow: "Following",
  hold: "Holding",
  return: "Returning",
  landing: "Landing",
  emergency: "Emergency",
};

export class Frame {
  /** The frame's number. */
  readonly index: number;
  readonly count: number;
  readonly t_s: number;
  readonly unix_ms: number;
  readonly position: Float32Array;
  readonly velocity: Float32Array;
  readonly heading: Float32Array;
  readonly flock: Uint32Array;
  readonly number: Uint32Array;
  readonly group: Uint32Array;
  /** An index into `appearances`. */
  readonly looks: Uint32Array;
  readonly relief: Float32Array;
  readonly battery_pct: Float32Array;
  readonly leader: Uint8Array;
  /** An index into `MODES`. */
  readonly mode: Uint8Array;

  constructor(
    { frame, count, t_s, unix_ms, chunks }: BinaryFrame,
    projection: Projection,
    readonly view: FrameView,
    readonly appearances: Appearance[],
    /** Only in a view per flock: the drones in each. */
    readonly size?: Uint32Array,
  ) {
    [this.index, this.count, this.t_s, this.unix_ms] = [frame, count, t_s, unix_ms];
    this.position = new Float32Array(3 * count);
    this.velocity = new Float32Array(3 * count);
    this.heading = new Float32Array(count);
    this.flock = new Uint32Array(count);
    this.number = new Uint32Array(count);
    this.group = new Uint32Array(count);
    this.looks = new Uint32Array(count);
    this.relief = new Float32Array(count);
    this.battery_pct = new Float32Array(count);
    this.leader = new Uint8Array(count);
    this.mode = new Uint8Array(count);
    let first = 0;
    for (const chunk of chunks) {
      this.read(chunk, first, projection);
      first += chunk.count;
    }
  }

  modeOf(row: number): Mode | undefined {
    return MODES.at(this.mode[row]);
  }

  /** Horizontal. */
  speed_mps(row: number): number {
    return Math.hypot(this.velocity[3 * row], this.velocity[3 * row + 1]);
  }

  /** The first row that is not before this drone's. */
  seek(flock: number, number: number): number {
    let [low, high] = [0, this.count];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.flock[middle] - flock || this.number[middle] - number) < 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** A flock's first row, and the one after its last. */
  rangeOf(flock: number): [first: number, end: number] {
    return [this.seek(flock, 0), this.seek(flock + 1, 0)];
  }

  rowsWhere(holds: (row: number) => boolean): number[] {
    const rows = [];
    for (let row = 0; row < this.count; row++) if (holds(row)) rows.push(row);
    return rows;
  }

  /** For each row, the same drone's row in an earlier frame, or -1. */
  rowsIn(earlier: Frame): Int32Array {
    const rows = new Int32Array(this.count).fill(-1);
    for (let row = 0, other = 0; row < this.count && other < earlier.count;) {
      const order =
        this.flock[row] - earlier.flock[other] || this.number[row] - earlier.number[other];
      if (order === 0) rows[row] = other;
      if (order <= 0) row++;
      if (order >= 0) other++;
    }
    return rows;
  }

  private read(chunk: Chunk, first: number, projection: Projection): void {
    const { position, velocity } = this;
    for (let row = 0, at = 3 * first; row < chunk.count; row++, at += 3) {
      const lon_deg = chunk.position[3 * row];
      const meters = projection.toMeters(lon_deg, chunk.position[3 * row + 1]);
      const heading = (chunk.course_deg[row] + projection.convergence_deg(lon_deg)) * RADIANS;
      position[at] = meters[0];
      position[at + 1] = meters[1];
      position[at + 2] = chunk.position[3 * row + 2] - projection.origin[2];
      velocity[at] = chunk.speed_mps[row] * Math.sin(heading);
      velocity[at + 1] = chunk.speed_mps[row] * Math.cos(heading);
      velocity[at + 2] = chunk.climb_mps[row];
      this.heading[first + row] = heading;
    }
    const { flock, number, details, status } = chunk;
    this.flock.set(flock, first);
    this.number.set(number, first);
    for (const column of ["group", "looks", "leader"] as const) {
      this[column].set(details?.[column] ?? [], first);
    }
    this.relief.set(details?.drag_relief ?? [], first);
    this.battery_pct.set(status?.battery_pct ?? [], first);
    this.mode.set(status?.mode ?? [], first);
  }
}
