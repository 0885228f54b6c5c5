/** The scene as shapes: the airspace, zones, modifier pads, effectors and routes. */

import type { Geometry } from "geojson";
import type { SceneFeature, Thing } from "../api/types";
import type { Point, Projection } from "../flight/projection";
import { HUES, type Rgb, wordColor } from "./colors";
import { Shapes, atHeight, circle, offset } from "./shapes";

const AIRSPACE: Rgb = [120, 150, 200];
const DASH_M = 9;
const MOST_DASHES_IN_A_LEG = 200;

/** Routes change whenever a drone sets out, so many routes get longer dashes, to be quick to lay. */
const MOST_DASHES = 4000;

/** More than this are drawn smaller, or they would be taken for the drones. */
const MANY_WAYPOINTS = 20;

export type Leg = [from: Point, to: Point];

export const effectorColor = (kind?: string): Rgb =>
  kind === "repel" ? HUES.pink : kind === "attract" ? HUES.green : HUES.white;

/** Everything but the routes. */
export function thingShapes(
  features: SceneFeature[],
  projection: Projection,
  ceiling_m: number,
): Shapes {
  const shapes = new Shapes("things");
  for (const { geometry, properties: thing } of features) {
    if (thing.role === "tether") shapes.key("─", HUES.white, "Tether");
    if (thing.role === "effector" && !geometry) {
      shapes.key("→", HUES.white, `Push toward ${thing.toward_deg}°`);
    }
    for (const rings of partsOf(geometry, projection)) {
      if (thing.role === "zone") addZone(shapes, thing, rings, ceiling_m);
      else if (thing.role === "modifier_pad") addModifierPad(shapes, thing, rings, ceiling_m);
      else if (thing.role === "effector") addEffector(shapes, thing, rings[0][0]);
      else if (thing.role === "airspace") {
        shapes.key("▢", AIRSPACE, "Airspace");
        shapes.wireframe(rings, 0, ceiling_m, AIRSPACE, 70);
      }
    }
  }
  return shapes;
}

/** `legs` are the lines that were drawn, for finding the one under a click. */
export function routeShapes(
  features: SceneFeature[],
  projection: Projection,
  colorOf: (flock: string) => Rgb,
): { shapes: Shapes; legs: Leg[] } {
  const [shapes, legs] = [new Shapes("routes"), [] as Leg[]];
  const routes = features.map(({ geometry, properties }) => ({
    ...properties,
    points: partsOf(geometry, projection).flat(2),
  }));
  const legCount = routes.reduce((sum, { points }) => sum + points.length, 0);
  const mostDashes = Math.max(2, Math.min(MOST_DASHES_IN_A_LEG, MOST_DASHES / legCount));
  for (const { role, flock = "", at_end, points } of routes) {
    const color = colorOf(flock);
    const stops = at_end === "loop" ? [...points, ...points.slice(0, 1)] : points;
    for (let leg = 1; leg < stops.length; leg++) {
      legs.push([stops[leg - 1], stops[leg]]);
      addDashes(shapes, legs[legs.length - 1], color, mostDashes);
      shapes.key("┄", HUES.white, role === "route" ? "Route" : "Pattern");
    }
    for (const point of points) {
      shapes.extent.push(point);
      if (role !== "route") continue;
      shapes.marker(point, color, legCount > MANY_WAYPOINTS ? 1.6 : 3);
      shapes.key("•", HUES.white, "Waypoint");
    }
  }
  return { shapes, legs };
}

function addDashes(shapes: Shapes, [from, to]: Leg, color: Rgb, most: number): void {
  const length_m = Math.hypot(to[0] - from[0], to[1] - from[1]);
  const dashes = Math.ceil(Math.min(most, length_m / (2 * DASH_M)));
  const along = (dash: number): Point =>
    from.map((start, axis) => start + ((to[axis] - start) * dash) / dashes) as Point;
  for (let dash = 0; dash < dashes; dash++) {
    shapes.path([along(dash), along(dash + 0.5)], [...color, 90], 1.2);
  }
}

function addZone(shapes: Shapes, zone: Thing, rings: Point[][], top_m: number): void {
  const color = zone.kind === "watch" ? HUES.purple : HUES.red;
  const low_m = Math.max(0, zone.floor_m ?? 0);
  const high_m = Math.max(low_m, Math.min(zone.ceiling_m ?? top_m, 2 * top_m));
  shapes.key("▢", color, zone.kind === "watch" ? "Watch zone" : "No-fly zone");
  shapes.fill(rings, low_m, high_m, [...color, 24]);
  shapes.wireframe(rings, low_m, high_m, color, 210);
  addName(shapes, zone.name, rings[0], high_m, color);
}

/** It acts on every drone above it, so a faint column rises from it. */
function addModifierPad(shapes: Shapes, pad: Thing, rings: Point[][], top_m: number): void {
  const color = pad.set?.color ? wordColor(pad.set.color) : HUES.white;
  shapes.key("▢", color, "Modifier pad");
  shapes.fill(rings, 0, 0, [...color, 46]);
  for (const ring of rings) shapes.path(ring, [...color, 220], 1.5);
  shapes.wireframe(rings, 0, top_m, color, 110);
  addName(shapes, pad.name, rings[0], 0, color);
}

/** Arrows show which way it pushes, and a ring how far it reaches. */
function addEffector(shapes: Shapes, effector: Thing, at: Point): void {
  const { name, kind, radius_m, toward_deg = 0 } = effector;
  const color = effectorColor(kind);
  shapes.key("✳", color, `Effector: ${kind ?? ""}`);
  for (let angle_deg = 0; angle_deg < 360; angle_deg += 60) {
    const push_deg = kind === "direction" ? toward_deg : angle_deg + (kind === "repel" ? 0 : 180);
    const tip = offset(offset(at, angle_deg, 24), push_deg, 8);
    const head = [offset(tip, push_deg + 35, -7), tip, offset(tip, push_deg - 35, -7)];
    shapes.path([offset(tip, push_deg, -16), tip], [...color, 220], 1.5);
    shapes.path(head, [...color, 220], 1.5);
  }
  if (radius_m) shapes.path(circle(at, radius_m), [...color, 90], 1);
  shapes.marker(at, color, 5);
  addName(shapes, name, [at], at[2] + 22, color);
}

function addName(
  shapes: Shapes,
  text: string | undefined,
  outline: Point[],
  up_m: number,
  color: Rgb,
): void {
  const corners = outline.length > 1 ? outline.slice(1) : outline;
  const values = (axis: number): number[] => corners.map((corner) => corner[axis]);
  const mean = (axis: number): number => values(axis).reduce((a, b) => a + b) / corners.length;
  if (text) shapes.labels.push({ text, at: [mean(0), mean(1), up_m], color });
  // The camera looks at the extent for every picture, and a few corners tell it enough.
  const step = Math.ceil(corners.length / 12);
  shapes.extent.push(
    ...atHeight(
      corners.filter((_, at) => at % step === 0),
      up_m,
    ),
  );
}

/** Any geometry as polygons are nested: parts, of lines, of points. */
function partsOf(geometry: Geometry | null, projection: Projection): Point[][][] {
  const line = (positions: number[][]): Point[] => positions.map((it) => projection.point(it));
  switch (geometry?.type) {
    case "Point":
      return [[line([geometry.coordinates])]];
    case "LineString":
      return [[line(geometry.coordinates)]];
    case "Polygon":
      return [geometry.coordinates.map(line)];
    case "MultiPolygon":
      return geometry.coordinates.map((polygon) => polygon.map(line));
    default:
      return [];
  }
}
