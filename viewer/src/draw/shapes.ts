/** Lines, prisms and dots that stand still, gathered into three layers, with labels and legend keys. */

import type { LayersList } from "@deck.gl/core";
import { LineLayer, ScatterplotLayer, SolidPolygonLayer } from "@deck.gl/layers";
import { type Point, RADIANS } from "../flight/projection";
import type { Rgb } from "./colors";
import type { Label } from "./labels";
import { type Placement, TRANSLUCENT } from "./layers";

type Rgba = [...Rgb, number];

/** One line of the legend. */
export interface LegendKey {
  glyph: string;
  color: Rgb;
  text: string;
}

/** An outline with more corners than this gets an upright edge at only some of them. */
const MOST_EDGES = 25;

export class Shapes {
  readonly labels: Label[] = [];
  /** What the camera should keep in view. */
  readonly extent: Point[] = [];
  /** By their text. */
  readonly keys = new Map<string, LegendKey>();
  private readonly lines: { from: Point; to: Point; color: Rgba; width_px: number }[] = [];
  private readonly solids: { rings: Point[][]; height_m: number; color: Rgba }[] = [];
  private readonly dots: { at: Point; color: Rgba; radius_px: number }[] = [];
  private built: LayersList | undefined;

  /** `id` tells its layers from those of other shapes. */
  constructor(private readonly id: string) {}

  key(glyph: string, color: Rgb, text: string): void {
    if (!this.keys.has(text)) this.keys.set(text, { glyph, color, text });
  }

  path(points: Point[], color: Rgba, width_px: number): void {
    for (let end = 1; end < points.length; end++) {
      this.lines.push({ from: points[end - 1], to: points[end], color, width_px });
    }
  }

  dot(at: Point, color: Rgb, radius_px: number): void {
    this.dots.push({ at, color: [...color, 220], radius_px });
  }

  /** A dot in the air, with a line to the ground under it. */
  marker(at: Point, color: Rgb, radius_px: number): void {
    this.dot(at, color, radius_px);
    this.path([at, [at[0], at[1], 0]], [...color, 50], 1);
  }

  fill(rings: Point[][], low_m: number, high_m: number, color: Rgba): void {
    const base = rings.map((ring) => atHeight(ring, low_m));
    this.solids.push({ rings: base, height_m: high_m - low_m, color });
  }

  /** The edges of an upright prism. */
  wireframe(rings: Point[][], low_m: number, high_m: number, color: Rgb, alpha: number): void {
    for (const ring of rings) {
      this.path(atHeight(ring, low_m), [...color, 0.6 * alpha], 1.2);
      this.path(atHeight(ring, high_m), [...color, alpha], 1.5);
      for (let corner = 1; corner < ring.length; corner += Math.ceil(ring.length / MOST_EDGES)) {
        const [east_m, north_m] = ring[corner];
        const edge = [low_m, high_m].map((up_m): Point => [east_m, north_m, up_m]);
        this.path(edge, [...color, (ring.length > MOST_EDGES ? 0.16 : 0.45) * alpha], 1);
      }
    }
  }

  /** Add nothing after asking for these. */
  layers(placed: Placement): LayersList {
    const { id, solids, lines, dots } = this;
    return (this.built ??= [
      solids.length > 0 &&
        new SolidPolygonLayer<(typeof solids)[number]>({
          id: `${id}-solids`,
          ...placed,
          ...TRANSLUCENT,
          data: solids,
          extruded: true,
          material: false,
          getPolygon: ({ rings }) => rings,
          getElevation: ({ height_m }) => height_m,
          getFillColor: ({ color }) => color,
        }),
      lines.length > 0 &&
        new LineLayer<(typeof lines)[number]>({
          id: `${id}-lines`,
          ...placed,
          ...TRANSLUCENT,
          data: lines,
          getSourcePosition: ({ from }) => from,
          getTargetPosition: ({ to }) => to,
          getColor: ({ color }) => color,
          getWidth: ({ width_px }) => width_px,
        }),
      dots.length > 0 &&
        new ScatterplotLayer<(typeof dots)[number]>({
          id: `${id}-dots`,
          ...placed,
          ...TRANSLUCENT,
          data: dots,
          billboard: true,
          radiusUnits: "pixels",
          getPosition: ({ at }) => at,
          getRadius: ({ radius_px }) => radius_px,
          getFillColor: ({ color }) => color,
        }),
    ]);
  }
}

export function atHeight(ring: Point[], up_m: number): Point[] {
  return ring.map(([east_m, north_m]) => [east_m, north_m, up_m]);
}

/** The point at the same height that lies this far along a bearing. */
export function offset(from: Point, bearing_deg: number, length_m: number): Point {
  const angle = bearing_deg * RADIANS;
  return [from[0] + length_m * Math.sin(angle), from[1] + length_m * Math.cos(angle), from[2]];
}

/** A closed ring. */
export function circle(center: Point, radius_m: number, sides = 72): Point[] {
  return Array.from({ length: sides + 1 }, (_, at) => offset(center, (360 * at) / sides, radius_m));
}
