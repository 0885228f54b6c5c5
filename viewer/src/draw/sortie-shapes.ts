/** What belongs to whole flights, as shapes: homes with their pads, and flight plans. */

import type { Volume4D } from "../api/types";
import type { Projection } from "../flight/projection";
import type { Snapshot } from "../flight/snapshot";
import { HUES, type Rgb } from "./colors";
import { Shapes, circle } from "./shapes";

const HOME: Rgb = HUES.white;
const PLAN: Rgb = [110, 225, 215];

/** A little wider than a drone is drawn. */
const PAD_RADIUS_M = 3;
const MOST_OUTLINED_PADS = 2000;
const MOST_NAMED_HOMES = 12;

/** Beyond this, plans would hide the drones, and only the selected drone's is drawn. */
const MOST_VOLUMES = 1500;

export function homeShapes({ pads, homes }: Snapshot): Shapes {
  const shapes = new Shapes("homes");
  for (const at of pads) {
    shapes.key("⬡", HOME, "Landing pad");
    if (pads.length > MOST_OUTLINED_PADS) shapes.dot(at, HOME, 1);
    else shapes.path(circle(at, PAD_RADIUS_M, 6), [...HOME, 120], 1);
  }
  for (const { name, at } of homes) {
    shapes.key("⌂", HOME, "Home");
    shapes.dot(at, HOME, 2.5);
    shapes.extent.push(at);
    if (homes.length <= MOST_NAMED_HOMES)
      shapes.labels.push({ text: `⌂ ${name}`, at, color: HOME });
  }
  return shapes;
}

/** The plans to draw. The selected drone's, if it has one, is the first. */
export function plansToDraw({ plans }: Snapshot, selected?: Volume4D[]): Volume4D[][] {
  const all = new Set([selected ?? [], ...Array.from(plans.values(), ({ volumes }) => volumes)]);
  const count = [...all].reduce((sum, volumes) => sum + volumes.length, 0);
  return (count > MOST_VOLUMES ? [selected ?? []] : [...all]).filter(({ length }) => length > 0);
}

export function planShapes(
  plans: Volume4D[][],
  projection: Projection,
  selected?: Volume4D[],
): Shapes {
  const shapes = new Shapes("plans");
  for (const plan of plans) {
    shapes.key("▱", PLAN, "Flight plan");
    const alpha = plan === selected ? 150 : plans.length > 10 ? 30 : 70;
    for (const { volume } of plan) {
      const corners = volume.outline_polygon.vertices.map((it) =>
        projection.point([it.lng, it.lat]),
      );
      const [low_m, high_m] = [volume.altitude_lower, volume.altitude_upper].map(({ value }) =>
        Math.max(0, value - projection.origin[2]),
      );
      const rings = [[...corners, corners[0]]];
      shapes.fill(rings, low_m, high_m, [...PLAN, alpha / 16]);
      shapes.wireframe(rings, low_m, high_m, PLAN, alpha);
    }
  }
  return shapes;
}
