/** The names that move with the drones. */

import type { Names } from "swarmtrack-client";
import type { Point } from "../flight/projection";
import type { Rgb } from "./colors";
import { type DroneLayers, alertColor } from "./drone-layers";
import type { Label } from "./labels";

const MOST_NAMED_FLOCKS = 10;
const MOST_NAMED_ALERTS = 8;

/** What is wrong with a drone, over it. Among many alerts, only the first are spelled out. */
export function alertLabels(drones: DroneLayers): Label[] {
  const labels: Label[] = [];
  for (const [row, [{ text, isFailure }]] of drones.snapshot?.alerts ?? []) {
    const [name, what] = [drones.snapshot?.idOf(row), text.replace(/:.*/, "")];
    const label = {
      text: `${name} · ${what}`,
      at: drones.point(row),
      color: alertColor(isFailure),
    };
    if (labels.push(label) === MOST_NAMED_ALERTS) break;
  }
  return labels;
}

/** Each flock's name, over its middle and clear of its highest drone. Many flocks get none. */
export function flockLabels(names: Names, { frame, colors, positions }: DroneLayers): Label[] {
  const labels: Label[] = [];
  for (let first = 0; frame && first < frame.count;) {
    if (labels.length === MOST_NAMED_FLOCKS) return [];
    const [, end] = frame.rangeOf(frame.flock[first]);
    const at: Point = [0, 0, -Infinity];
    for (let row = first; row < end; row++) {
      at[0] += positions[3 * row] / (end - first);
      at[1] += positions[3 * row + 1] / (end - first);
      at[2] = Math.max(at[2], positions[3 * row + 2] + 8);
    }
    const color = [...colors.subarray(4 * first, 4 * first + 3)] as Rgb;
    labels.push({ text: names.flock(frame.flock[first]), at, color });
    first = end;
  }
  return labels;
}
