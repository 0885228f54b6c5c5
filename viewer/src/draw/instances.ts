/** Some of a frame's drones as instances of one mesh: turned to their course, banked and pitched. */

import type { Span } from "../flight/span";
import { type Columns, rgba } from "./layers";

const GRAVITY_MPS2 = 9.81;
const STEEPEST_BANK = 0.9;

export class Instances {
  rows: number[] = [];
  private positions = new Float32Array(0);
  private matrices = new Float32Array(0);
  private colors = new Uint8Array(0);

  pose(span: Span, share: number, positions: Float32Array, colors: Uint8Array): Columns {
    const { length } = this.rows;
    if (this.colors.length !== 4 * length) {
      this.positions = new Float32Array(3 * length);
      this.matrices = new Float32Array(12 * length);
      this.colors = new Uint8Array(4 * length);
    }
    const { matrices, rows } = this;
    const { heading, velocity } = span.to;
    const perTurn = span.length_s > 0 ? 1 / (span.length_s * GRAVITY_MPS2) : 0;
    for (let index = 0; index < length; index++) {
      const row = rows[index];
      for (let at = 0; at < 3; at++) this.positions[3 * index + at] = positions[3 * row + at];
      for (let at = 0; at < 4; at++) this.colors[4 * index + at] = colors[4 * row + at];
      const turn = span.turn(row);
      const course = heading[row] - turn * (1 - share);
      const east = Math.sin(course);
      const north = Math.cos(course);
      const speed_mps = Math.sqrt(velocity[3 * row] ** 2 + velocity[3 * row + 1] ** 2);
      const bank = Math.max(-STEEPEST_BANK, Math.min(STEEPEST_BANK, speed_mps * turn * perTurn));
      const level = 1 / Math.sqrt(1 + bank * bank);
      // The columns are the right wing, the nose and the top.
      const at = 12 * index;
      matrices[at] = north * level;
      matrices[at + 1] = -east * level;
      matrices[at + 2] = -bank * level;
      matrices[at + 3] = east;
      matrices[at + 4] = north;
      matrices[at + 5] = velocity[3 * row + 2] / Math.max(8, speed_mps);
      matrices[at + 6] = north * bank * level;
      matrices[at + 7] = -east * bank * level;
      matrices[at + 8] = level;
    }
    return {
      length,
      attributes: {
        getPosition: { value: this.positions, size: 3 },
        getColor: rgba(this.colors),
        instanceModelMatrix: { value: matrices, size: 12 },
      },
    };
  }
}
