/** One sample of every drone, in the picture's meters. Rows rise by flock, then by number. */

import type { BinaryFrame, Chunk } from "swarmtrack-client";
import { type Projection, RADIANS } from "./projection";

export class Frame {
  readonly count: number;
  readonly t_s: number;
  readonly unix_ms: number;
  readonly position: Float32Array;
  readonly velocity: Float32Array;
  readonly heading: Float32Array;
  readonly flock: Uint32Array;
  readonly number: Uint32Array;
  readonly group: Uint32Array;
  readonly looks: Uint32Array;
  readonly relief: Float32Array;
  readonly leader: Uint8Array;
  private readonly chunks: Chunk[];

  constructor({ count, t_s, unix_ms, chunks }: BinaryFrame, projection: Projection) {
    this.count = count;
    this.t_s = t_s;
    this.unix_ms = unix_ms;
    this.chunks = chunks;
    this.position = new Float32Array(3 * count);
    this.velocity = new Float32Array(3 * count);
    this.heading = new Float32Array(count);
    this.flock = new Uint32Array(count);
    this.number = new Uint32Array(count);
    this.group = new Uint32Array(count);
    this.looks = new Uint32Array(count);
    this.relief = new Float32Array(count);
    this.leader = new Uint8Array(count);
    let first = 0;
    for (const chunk of chunks) {
      this.take(chunk, first, projection);
      first += chunk.count;
    }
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

  /** A row as the server sent it. */
  source(row: number): [Chunk, number] {
    let index = 0;
    for (; row >= this.chunks[index].count; index++) row -= this.chunks[index].count;
    return [this.chunks[index], row];
  }

  private take(chunk: Chunk, first: number, projection: Projection): void {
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
    this.flock.set(chunk.flock, first);
    this.number.set(chunk.number, first);
    if (!chunk.details) return;
    this.relief.set(chunk.details.drag_relief, first);
    for (const column of ["group", "looks", "leader"] as const) {
      this[column].set(chunk.details[column], first);
    }
  }
}
