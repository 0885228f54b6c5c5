/** What stands still: the airspace, zones, pads, effectors and routes. */

import type { LayersList } from "@deck.gl/core";
import { LineLayer, ScatterplotLayer, SolidPolygonLayer } from "@deck.gl/layers";
import type { Geometry } from "geojson";
import type { Scene, Thing } from "../api/types";
import { type Projection, type Point, RADIANS } from "../flight/projection";
import { HUES, type Rgb, wordColor } from "./colors";
import type { Label } from "./labels";
import { TRANSLUCENT, placement } from "./layers";

type Rgba = [...Rgb, number];

const AIRSPACE: Rgb = [120, 150, 200];
const DASH_M = 9;
const MOST_DASHES = 200;

export class SceneLayers {
  readonly labels: Label[] = [];
  /** What the camera should keep in view. */
  readonly extent: Point[] = [];
  /** Each kind of thing that is there, for the legend. */
  readonly kinds = new Map<string, Rgb>();
  readonly layers: LayersList;
  private readonly lines: { from: Point; to: Point; color: Rgba; width_px: number }[] = [];
  private readonly solids: { rings: Point[][]; height_m: number; color: Rgba }[] = [];
  private readonly dots: { at: Point; color: Rgba; radius_px: number }[] = [];
  private readonly ceiling_m: number;

  constructor(
    private readonly scene: Scene,
    projection: Projection,
  ) {
    const airspace = scene.features.find(({ properties }) => properties.role === "airspace");
    this.ceiling_m = airspace?.properties.ceiling_m ?? 0;
    for (const { geometry, properties: thing } of scene.features) {
      const parts = partsOf(geometry).map((part) =>
        part.map((line) => line.map((position) => projection.point(position))),
      );
      for (const part of parts) this.add(thing, part);
      if (thing.role === "effector" && !geometry) {
        this.kinds.set(`Push toward ${thing.toward_deg}°`, HUES.white);
      }
    }
    const placed = placement(projection);
    this.layers = [
      this.solids.length > 0 &&
        new SolidPolygonLayer<SceneLayers["solids"][number]>({
          id: "solids",
          ...placed,
          ...TRANSLUCENT,
          data: this.solids,
          extruded: true,
          material: false,
          getPolygon: ({ rings }) => rings,
          getElevation: ({ height_m }) => height_m,
          getFillColor: ({ color }) => color,
        }),
      new LineLayer<SceneLayers["lines"][number]>({
        id: "outlines",
        ...placed,
        ...TRANSLUCENT,
        data: this.lines,
        getSourcePosition: ({ from }) => from,
        getTargetPosition: ({ to }) => to,
        getColor: ({ color }) => color,
        getWidth: ({ width_px }) => width_px,
      }),
      new ScatterplotLayer<SceneLayers["dots"][number]>({
        id: "dots",
        ...placed,
        ...TRANSLUCENT,
        data: this.dots,
        billboard: true,
        radiusUnits: "pixels",
        getPosition: ({ at }) => at,
        getRadius: ({ radius_px }) => radius_px,
        getFillColor: ({ color }) => color,
      }),
    ];
  }

  private add(thing: Thing, part: Point[][]): void {
    switch (thing.role) {
      case "airspace":
        this.kinds.set("Airspace", AIRSPACE);
        return this.cage(part, 0, this.ceiling_m, AIRSPACE, 70);
      case "zone":
        return this.zone(thing, part);
      case "modifier_pad":
        return this.pad(thing, part);
      case "effector":
        return this.effector(thing, part[0][0]);
      case "route":
      case "pattern":
        return this.route(thing, part[0]);
      case "tether":
        this.kinds.set("Tether", HUES.white);
    }
  }

  private zone({ name, kind, floor_m, ceiling_m }: Thing, rings: Point[][]): void {
    const color = kind === "watch" ? HUES.purple : HUES.red;
    const low_m = Math.max(0, floor_m ?? 0);
    const high_m = Math.max(low_m, Math.min(ceiling_m ?? this.ceiling_m, 2 * this.ceiling_m));
    this.kinds.set(kind === "watch" ? "Watch zone" : "No-fly zone", color);
    const base = rings.map((ring) => raised(ring, low_m));
    this.solids.push({ rings: base, height_m: high_m - low_m, color: [...color, 24] });
    this.cage(rings, low_m, high_m, color, 210);
    this.name(name, rings[0], high_m, color);
  }

  private pad({ name, set }: Thing, rings: Point[][]): void {
    const color = set?.color ? wordColor(set.color) : HUES.white;
    this.kinds.set("Pad", color);
    this.solids.push({ rings, height_m: 0, color: [...color, 46] });
    for (const ring of rings) this.path(ring, [...color, 220], 1.5);
    this.name(name, rings[0], 0, color);
  }

  /** Arrows show which way it pushes, and a ring how far it reaches. */
  private effector({ name, kind, radius_m, toward_deg = 0 }: Thing, at: Point): void {
    const color = kind === "repel" ? HUES.pink : kind === "attract" ? HUES.green : HUES.white;
    const out = (from: Point, angle_deg: number, length_m: number): Point => [
      from[0] + length_m * Math.sin(angle_deg * RADIANS),
      from[1] + length_m * Math.cos(angle_deg * RADIANS),
      from[2],
    ];
    this.kinds.set(`Effector: ${kind ?? ""}`, color);
    for (let angle_deg = 0; angle_deg < 360; angle_deg += 60) {
      const push_deg = kind === "direction" ? toward_deg : angle_deg + (kind === "repel" ? 0 : 180);
      const tip = out(out(at, angle_deg, 24), push_deg, 8);
      this.path([out(tip, push_deg, -16), tip], [...color, 220], 1.5);
      this.path(
        [out(tip, push_deg + 35, -7), tip, out(tip, push_deg - 35, -7)],
        [...color, 220],
        1.5,
      );
    }
    if (radius_m) {
      const ring = Array.from({ length: 73 }, (_, step) => out(at, 5 * step, radius_m));
      this.path(ring, [...color, 90], 1);
    }
    this.pin(at, color, 5);
    this.name(name, [at], at[2] + 22, color);
  }

  private route({ role, flock = "", at_end }: Thing, points: Point[]): void {
    const { flocks } = this.scene;
    const entry =
      flocks.find(({ name }) => name === flock) ??
      flocks.find(({ name }) => flock.startsWith(`${name}-`));
    const color = entry ? wordColor(entry.color) : HUES.white;
    const stops = at_end === "loop" ? [...points, points[0]] : points;
    for (let leg = 1; leg < stops.length; leg++) {
      const [from, to] = [stops[leg - 1], stops[leg]];
      const length_m = Math.hypot(to[0] - from[0], to[1] - from[1]);
      const dashes = Math.min(MOST_DASHES, Math.ceil(length_m / (2 * DASH_M)));
      const along = (dash: number): Point =>
        from.map((start, axis) => start + ((to[axis] - start) * dash) / dashes) as Point;
      for (let dash = 0; dash < dashes; dash++) {
        this.path([along(dash), along(dash + 0.5)], [...color, 64], 1.2);
      }
    }
    for (const point of points) {
      if (role === "route") this.pin(point, color, 3);
      this.extent.push(point);
    }
  }

  private pin(at: Point, color: Rgb, radius_px: number): void {
    this.dots.push({ at, color: [...color, 220], radius_px });
    this.path([at, [at[0], at[1], 0]], [...color, 50], 1);
  }

  private cage(rings: Point[][], low_m: number, high_m: number, color: Rgb, alpha: number): void {
    for (const ring of rings) {
      this.path(raised(ring, low_m), [...color, 0.6 * alpha], 1.2);
      this.path(raised(ring, high_m), [...color, alpha], 1.5);
      for (let corner = 1; corner < ring.length; corner += Math.ceil(ring.length / 25)) {
        const [east_m, north_m] = ring[corner];
        const post = [low_m, high_m].map((up_m): Point => [east_m, north_m, up_m]);
        this.path(post, [...color, (ring.length > 25 ? 0.16 : 0.45) * alpha], 1);
      }
    }
  }

  private path(points: Point[], color: Rgba, width_px: number): void {
    for (let end = 1; end < points.length; end++) {
      this.lines.push({ from: points[end - 1], to: points[end], color, width_px });
    }
  }

  private name(text: string | undefined, outline: Point[], up_m: number, color: Rgb): void {
    const corners = outline.length > 1 ? outline.slice(1) : outline;
    const mean = (axis: number): number =>
      corners.reduce((sum, corner) => sum + corner[axis], 0) / corners.length;
    if (text) this.labels.push({ text, at: [mean(0), mean(1), up_m], color });
    for (const corner of raised(corners, up_m)) this.extent.push(corner);
  }
}

function raised(ring: Point[], up_m: number): Point[] {
  return ring.map(([east_m, north_m]) => [east_m, north_m, up_m]);
}

/** Any geometry as polygons are nested: parts, of lines, of positions. */
function partsOf(geometry: Geometry | null): number[][][][] {
  switch (geometry?.type) {
    case "Point":
      return [[[geometry.coordinates]]];
    case "LineString":
      return [[geometry.coordinates]];
    case "Polygon":
      return [geometry.coordinates];
    case "MultiPolygon":
      return geometry.coordinates;
    default:
      return [];
  }
}
