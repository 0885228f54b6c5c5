/** The drones of one instant: bodies, shadows, trails, wakes, leaders, tethers and the selection. */

import type { LayersList } from "@deck.gl/core";
import { LineLayer, ScatterplotLayer } from "@deck.gl/layers";
import { SimpleMeshLayer } from "@deck.gl/mesh-layers";
import type { Flight } from "../flight/flight";
import type { Frame } from "../flight/frame";
import type { Point } from "../flight/projection";
import type { Span } from "../flight/span";
import { Instances } from "./instances";
import { type ColorBy, HUES, paint } from "./colors";
import { type Columns, TRANSLUCENT, TranslucentMeshLayer, placement, rgba } from "./layers";
import { CONE, SHAPES, shapeIndex } from "./meshes";
import { Trails } from "./trails";

/** Among more drones than this, shadows and wakes are only clutter. */
const FEW = 1500;

/** Close up, a drone is this large. From afar it keeps a size on the screen instead. */
const BODY_RADIUS_M = 2;
const NEIGHBOR_ROOM_M = 5.5;

export interface Picked {
  flock: number;
  number: number;
}

export class DroneLayers {
  colorBy: ColorBy = "color";
  picked: Picked | undefined;
  /** Of each row of `frame`, now. */
  positions = new Float32Array(0);
  colors: Uint8Array = new Uint8Array(0);
  frame: Frame | undefined;
  private readonly trails = new Trails();
  private readonly bodies = SHAPES.map(() => new Instances());
  private readonly wakes = new Instances();
  private leaders: number[] = [];
  private tethers: number[][] = [];

  constructor(private readonly flight: Flight) {}

  /** Moves to the playback's time. */
  advance(entered: Span[]): void {
    const { playback, names } = this.flight;
    for (const span of entered) {
      this.trails.extend(span, (this.colors = paint(span.to, names, this.colorBy)));
    }
    if (!playback.span) return;
    if (playback.span.to !== this.frame) this.sort((this.frame = playback.span.to));
    playback.span.place(playback.span.share(playback.t_s), this.positions);
  }

  repaint(by: ColorBy): void {
    this.colorBy = by;
    if (this.frame) this.colors = paint(this.frame, this.flight.names, by);
  }

  point(row: number): Point {
    return [this.positions[3 * row], this.positions[3 * row + 1], this.positions[3 * row + 2]];
  }

  pick(row: number): void {
    this.picked = this.frame && { flock: this.frame.flock[row], number: this.frame.number[row] };
  }

  /** None once the picked drone has left the air. */
  pickedRow(): number | undefined {
    if (!this.frame || !this.picked) return undefined;
    const { flock, number } = this.picked;
    const row = this.frame.seek(flock, number);
    return this.frame.flock[row] === flock && this.frame.number[row] === number ? row : undefined;
  }

  /** Those that fly with the picked drone, itself included. */
  pickedGroup(): number[] {
    const [row, frame] = [this.pickedRow(), this.frame];
    if (row === undefined || !frame) return [];
    return rowsWhere(frame, (other) => frame.group[other] === frame.group[row]);
  }

  /** The first list goes under the scenery's glass, and the second over it. */
  layers(metersPerPixel: number): [LayersList, LayersList] {
    const { span, t_s } = this.flight.playback;
    if (!span) return [[], []];
    const placed = placement(this.flight.projection);
    const { count } = span.to;
    // From afar they shrink, or a flock would be one blot.
    const roomy_px = Math.max(4, NEIGHBOR_ROOM_M / metersPerPixel);
    const radius_px = Math.min(9, roomy_px, Math.max(2.2, 25 / count ** 0.25));
    const radius_m = Math.max(BODY_RADIUS_M, radius_px * metersPerPixel);
    const pose = (bodies: Instances): Columns =>
      bodies.pose(span, span.share(t_s), this.positions, this.colors);
    const solids = this.bodies.map(
      (bodies, shape) =>
        bodies.rows.length > 0 &&
        new SimpleMeshLayer({
          id: `drones-${shape}`,
          ...placed,
          data: pose(bodies),
          mesh: SHAPES[shape].mesh,
          sizeScale: radius_m,
          material: false,
        }),
    );
    const { wind, flocks } = this.flight.scene;
    const wakes =
      this.wakes.rows.length > 0 &&
      new TranslucentMeshLayer({
        id: "wakes",
        ...placed,
        ...TRANSLUCENT,
        data: pose(this.wakes),
        mesh: CONE,
        sizeScale: 1.3 * (flocks.find((it) => it.rules.slipstream > 0)?.rules.spacing_m ?? 0),
        opacity: 0.12 * Math.min(1, wind.speed_mps / 6),
        material: false,
      });
    const trails = this.trails.layer(placed, t_s, Math.max(1, radius_px / 5.5));
    return [
      [count > 0 && count <= FEW && this.shadows(count, radius_m), solids],
      [trails, wakes, this.marks(radius_m)],
    ];
  }

  private sort(frame: Frame): void {
    const { names, scene } = this.flight;
    if (this.positions.length !== 3 * frame.count) {
      this.positions = new Float32Array(3 * frame.count);
    }
    const shapes = names.looks.map(({ shape }) => shapeIndex(shape));
    for (const bodies of this.bodies) bodies.rows = [];
    for (let row = 0; row < frame.count; row++) {
      this.bodies[shapes.at(frame.looks[row]) ?? 0].rows.push(row);
    }
    const drafting = new Set(
      scene.flocks.filter(({ rules }) => rules.slipstream > 0).map(({ name }) => name),
    );
    const hasWakes = frame.count <= FEW && scene.wind.speed_mps > 0;
    this.wakes.rows = hasWakes
      ? rowsWhere(frame, (row) => drafting.has(names.entries[frame.flock[row]].name))
      : [];
    this.leaders = rowsWhere(frame, (row) => frame.leader[row] > 0);
    const pairs = scene.features.flatMap(({ properties: { role, drones } }) =>
      role === "tether" && drones ? [drones] : [],
    );
    const rows = new Map<string, number>();
    for (let row = 0; pairs.length > 0 && row < frame.count; row++) {
      rows.set(names.drone(frame.flock[row], frame.number[row]), row);
    }
    this.tethers = pairs
      .map((pair) => pair.flatMap((id) => rows.get(id) ?? []))
      .filter((ends) => ends.length === 2);
  }

  /** A spot on the ground under each drone, and a plumb line to it, show its height. */
  private shadows(length: number, radius_m: number): LayersList {
    const placed = placement(this.flight.projection);
    const feet = { value: this.positions.map((it, at) => (at % 3 === 2 ? 0 : it)), size: 3 };
    const colors = rgba(this.colors);
    const tops = { value: this.positions, size: 3 };
    return [
      new ScatterplotLayer({
        id: "shadows",
        ...placed,
        ...TRANSLUCENT,
        data: { length, attributes: { getPosition: feet, getFillColor: colors } },
        radiusScale: 0.32 * radius_m,
        opacity: 0.018,
      }),
      new LineLayer({
        id: "plumb-lines",
        ...placed,
        ...TRANSLUCENT,
        data: {
          length,
          attributes: { getSourcePosition: feet, getTargetPosition: tops, getColor: colors },
        },
        // deck.gl takes this to the power of 1 / 2.2.
        opacity: Math.min(0.05, 0.15 / length),
      }),
    ];
  }

  private marks(radius_m: number): LayersList {
    const placed = placement(this.flight.projection);
    const rings = (id: string, rows: number[], scale: number, alpha: number): LayersList => [
      rows.length > 0 &&
        new ScatterplotLayer<number>({
          id,
          ...placed,
          ...TRANSLUCENT,
          data: [...rows],
          getPosition: (row) => this.point(row),
          radiusScale: scale * radius_m,
          filled: false,
          stroked: true,
          billboard: id === "picked",
          lineWidthUnits: "pixels",
          getLineWidth: 1.5,
          getLineColor: [...(id === "leaders" ? HUES.yellow : HUES.white), alpha],
        }),
    ];
    const picked = this.pickedRow();
    return [
      rings("leaders", this.leaders, 1.9, 230),
      rings("group", this.pickedGroup(), 1.5, 110),
      rings("picked", picked === undefined ? [] : [picked], 2.4, 255),
      this.tethers.length > 0 &&
        new LineLayer<number[]>({
          id: "tethers",
          ...placed,
          ...TRANSLUCENT,
          data: [...this.tethers],
          getSourcePosition: (ends) => this.point(ends[0]),
          getTargetPosition: (ends) => this.point(ends[1]),
          getColor: HUES.white,
          getWidth: 2,
        }),
    ];
  }
}

function rowsWhere(frame: Frame, holds: (row: number) => boolean): number[] {
  const rows = [];
  for (let row = 0; row < frame.count; row++) if (holds(row)) rows.push(row);
  return rows;
}
