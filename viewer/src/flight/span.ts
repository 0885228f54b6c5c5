/** The flight between two frames: a cubic that matches each drone's position and velocity at both. */

import type { Frame } from "./frame";

/** Over a longer gap the velocities say little about the path, and the cubic would loop. */
const LONGEST_CURVE_S = 5;

export class Span {
  /** For each row of `to`, its row in `from`, or -1 for a drone that is new. */
  readonly before: Int32Array;
  readonly length_s: number;

  constructor(
    readonly from: Frame,
    readonly to: Frame,
  ) {
    this.before = to.rowsIn(from);
    this.length_s = to.t_s - from.t_s;
  }

  /** Whether frames are missing from it, for so long that the path between its ends is unknown. */
  get isGap(): boolean {
    const step = Math.max(this.from.view.every, this.to.view.every);
    return this.length_s > LONGEST_CURVE_S && this.to.index - this.from.index > step;
  }

  share(t_s: number): number {
    return this.length_s > 0 ? Math.min(1, Math.max(0, (t_s - this.from.t_s) / this.length_s)) : 1;
  }

  /** Writes the position of each row of `to`. */
  place(share: number, out: Float32Array): void {
    const { from, to, before } = this;
    const isCurved = this.length_s <= LONGEST_CURVE_S;
    const blend = isCurved ? share * share * (3 - 2 * share) : share;
    const bend = isCurved ? this.length_s * share * (1 - share) : 0;
    const leaving = bend * (1 - share);
    const arriving = -bend * share;
    // A drone that is new in the picture flies straight to its first position.
    const early_s = isCurved ? this.length_s * (1 - share) : 0;
    for (let row = 0; row < to.count; row++) {
      for (let axis = 0; axis < 3; axis++) {
        const end = 3 * row + axis;
        const start = 3 * before[row] + axis;
        out[end] =
          start < 0
            ? to.position[end] - to.velocity[end] * early_s
            : from.position[start] * (1 - blend) +
              to.position[end] * blend +
              from.velocity[start] * leaving +
              to.velocity[end] * arriving;
      }
    }
  }

  /** How far a drone turns, in radians clockwise, the short way round. */
  turn(row: number): number {
    if (this.before[row] < 0) return 0;
    const turn = this.to.heading[row] - this.from.heading[this.before[row]];
    return turn - 2 * Math.PI * Math.round(turn / (2 * Math.PI));
  }
}
