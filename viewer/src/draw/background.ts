/** The meter grid on the ground, and streaks that drift with the wind. */

import type { Layer } from "@deck.gl/core";
import { LineLayer } from "@deck.gl/layers";
import type { Wind } from "../api/types";
import { type Point, RADIANS } from "../flight/projection";
import type { Rgb } from "./colors";
import { TRANSLUCENT, type Placement } from "./layers";

export const BACKGROUND_COLOR: Rgb = [150, 185, 235];

const CELLS = 30;
const CELL_PX = 90;
const STREAKS = 110;

interface Stroke {
  from: Point;
  to: Point;
  alpha: number;
}

/** The largest of 1, 2 and 5 times a power of ten that is no more than this. */
export function roundDown(length_m: number): number {
  const power = 10 ** Math.floor(Math.log10(length_m));
  return power * ([5, 2].find((step) => step * power <= length_m) ?? 1);
}

export function cell_m(metersPerPixel: number): number {
  return roundDown(CELL_PX * metersPerPixel);
}

function strokes(id: string, placed: Placement, data: Stroke[], width_px: number): Layer {
  return new LineLayer<Stroke>({
    id,
    ...placed,
    ...TRANSLUCENT,
    data,
    getSourcePosition: ({ from }) => from,
    getTargetPosition: ({ to }) => to,
    getColor: ({ alpha }) => [...BACKGROUND_COLOR, alpha],
    widthScale: width_px,
  });
}

export class Grid {
  private key = "";
  private data: Stroke[] = [];

  /** It fades away from the middle of the view, and so has no edge. */
  layer(placed: Placement, center: Point, metersPerPixel: number): Layer {
    const step_m = cell_m(metersPerPixel);
    const [column, row] = center.map((value) => Math.round(value / step_m));
    const key = [step_m, column, row].join();
    if (key !== this.key) {
      [this.key, this.data] = [key, []];
      for (let across = -CELLS; across <= CELLS; across++) {
        for (let along = -CELLS; along < CELLS; along += 2) {
          const fade = Math.max(0, 1 - Math.hypot(across, along + 1) / CELLS) ** 1.5;
          const at = (x: number, y: number): Point => [
            (column + x) * step_m,
            (row + y) * step_m,
            0,
          ];
          const alpha = (line: number): number => fade * (line % 5 === 0 ? 52 : 24);
          this.data.push(
            { from: at(across, along), to: at(across, along + 2), alpha: alpha(column + across) },
            { from: at(along, across), to: at(along + 2, across), alpha: alpha(row + across) },
          );
        }
      }
    }
    return strokes("grid", placed, this.data, 1);
  }
}

export class Streaks {
  private readonly drift_m = [0, 0];
  private t_s = 0;

  layer(placed: Placement, center: Point, metersPerPixel: number, wind: Wind, t_s: number): Layer {
    const toward = [Math.sin, Math.cos].map((part) => -part(wind.from_deg * RADIANS));
    const blown_m = wind.speed_mps * (t_s - this.t_s);
    this.t_s = t_s;
    toward.forEach((part, axis) => (this.drift_m[axis] += part * blown_m));
    // In steps, so that streaks keep their places while the camera eases.
    const field_m = 2 ** Math.round(Math.log2(1500 * metersPerPixel));
    const length_m = Math.min(60, 4 * wind.speed_mps) * metersPerPixel;
    const data = Array.from({ length: STREAKS }, (_, index): Stroke => {
      const [x, y] = [0.754877666, 0.569840291].map((spread, axis) => {
        const share = index * spread + (this.drift_m[axis] - center[axis]) / field_m;
        return share - Math.round(share);
      });
      const from: Point = [center[0] + x * field_m, center[1] + y * field_m, center[2]];
      const to: Point = [from[0] + toward[0] * length_m, from[1] + toward[1] * length_m, from[2]];
      const pulse = Math.sin(0.8 * t_s + 2.4 * index) ** 2;
      return { from, to, alpha: 110 * pulse * Math.max(0, 1 - 2 * Math.hypot(x, y)) };
    });
    return strokes("wind", placed, data, 1.2);
  }
}
