/**
 * One sample, in the picture's meters. A row is a drone, or in a view per flock a whole flock, whose
 * `number` is 0. Rows rise by flock, then by number.
 */

import { type Appearance, type BinaryFrame, MODES } from "swarmtrack-client";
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

interface Head {
  frame: number;
  t_s: number;
  unix_ms: number;
  count: number;
}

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
  /** Only in a view per flock: the drones in each. */
  readonly size: Uint32Array | undefined;

  constructor(
    { frame, count, t_s, unix_ms }: Head,
    readonly view: FrameView,
    readonly appearances: Appearance[],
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
    this.size = view.per === "flock" ? new Uint32Array(count) : undefined;
  }

  /** Fills it from the socket's columns. */
  read({ chunks }: BinaryFrame, projection: Projection): this {
    let first = 0;
    for (const chunk of chunks) {
      const { position, speed_mps, course_deg, climb_mps, details, status } = chunk;
      for (let row = 0; row < chunk.count; row++) {
        const lon_deg = position[3 * row];
        this.setPosition(
          first + row,
          lon_deg,
          position[3 * row + 1],
          position[3 * row + 2],
          projection,
        );
        const heading_deg = course_deg[row] + projection.convergence_deg(lon_deg);
        this.setVelocity(first + row, speed_mps[row], heading_deg, climb_mps[row]);
      }
      this.flock.set(chunk.flock, first);
      this.number.set(chunk.number, first);
      for (const column of ["group", "looks", "leader"] as const) {
        this[column].set(details?.[column] ?? [], first);
      }
      this.relief.set(details?.drag_relief ?? [], first);
      this.battery_pct.set(status?.battery_pct ?? [], first);
      this.mode.set(status?.mode ?? [], first);
      first += chunk.count;
    }
    return this;
  }

  setPosition(
    row: number,
    lon_deg: number,
    lat_deg: number,
    height_m: number,
    projection: Projection,
  ): void {
    const meters = projection.toMeters(lon_deg, lat_deg);
    this.position[3 * row] = meters[0];
    this.position[3 * row + 1] = meters[1];
    this.position[3 * row + 2] = height_m - projection.origin[2];
  }

  setVelocity(row: number, speed_mps: number, heading_deg: number, climb_mps: number): void {
    const heading = heading_deg * RADIANS;
    this.velocity[3 * row] = speed_mps * Math.sin(heading);
    this.velocity[3 * row + 1] = speed_mps * Math.cos(heading);
    this.velocity[3 * row + 2] = climb_mps;
    this.heading[row] = heading;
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
}
