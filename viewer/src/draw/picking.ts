/**
 * What a pixel of the picture stands for. It is a line of sight, and so has no one place: the
 * ground under the pointer is far behind a route under the pointer.
 */

import type { Point } from "../flight/projection";
import type { Camera } from "./camera";
import type { Leg } from "./scene-shapes";

/** Wide enough for a finger. */
const DRONE_REACH_PX = 22;
const LEG_REACH_PX = 12;

/** The row of the drone that is nearest to a pixel, if any is near. */
export function rowAt(
  camera: Camera,
  positions: Float32Array,
  x: number,
  y: number,
): number | undefined {
  let [best, nearest_px]: [number | undefined, number] = [undefined, DRONE_REACH_PX];
  for (let row = 0; 3 * row < positions.length; row++) {
    const pixel = camera.pixelOf([
      positions[3 * row],
      positions[3 * row + 1],
      positions[3 * row + 2],
    ]);
    const off_px = pixel ? Math.hypot(pixel[0] - x, pixel[1] - y) : Infinity;
    if (off_px < nearest_px) [best, nearest_px] = [row, off_px];
  }
  return best;
}

/** The height of the leg or the drone that passes nearest to a pixel, if any is near. */
export function heightAt(
  camera: Camera,
  legs: Leg[],
  positions: Float32Array,
  x: number,
  y: number,
): number | undefined {
  const [ground, above] = [camera.pointAt(x, y, 0), camera.pointAt(x, y, 1)];
  /** How far a point is from the line of sight, level with it, along one axis. */
  const miss_m = (point: Point, axis: number): number =>
    point[axis] - ground[axis] - (above[axis] - ground[axis]) * point[2];
  let [best_m, nearest_m]: [number | undefined, number] = [
    undefined,
    LEG_REACH_PX * camera.metersPerPixel,
  ];
  const consider = (from: Point, to: Point): void => {
    const [east_m, north_m] = [miss_m(from, 0), miss_m(from, 1)];
    const [dEast, dNorth] = [miss_m(to, 0) - east_m, miss_m(to, 1) - north_m];
    const free = -(east_m * dEast + north_m * dNorth) / (dEast ** 2 + dNorth ** 2 || 1);
    const share = Math.max(0, Math.min(1, free));
    const off_m = Math.hypot(east_m + share * dEast, north_m + share * dNorth);
    if (off_m < nearest_m) [best_m, nearest_m] = [from[2] + share * (to[2] - from[2]), off_m];
  };
  for (const [from, to] of legs) consider(from, to);
  for (let at = 0; at < positions.length; at += 3) {
    const drone: Point = [positions[at], positions[at + 1], positions[at + 2]];
    consider(drone, drone);
  }
  return best_m;
}
