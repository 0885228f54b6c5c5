/** The drones of one instant: bodies or flocks' marks, height lines, trails, slipstreams and rings. */

import type { Layer, LayersList } from "@deck.gl/core";
import { LineLayer, ScatterplotLayer } from "@deck.gl/layers";
import { SimpleMeshLayer } from "@deck.gl/mesh-layers";
import type { Flight } from "../flight/flight";
import { type Frame, PARKED } from "../flight/frame";
import type { Point } from "../flight/projection";
import type { Selection } from "../flight/selection";
import { Snapshot } from "../flight/snapshot";
import type { Span } from "../flight/span";
import { BACKGROUND_COLOR } from "./background";
import { type ColorBy, HUES, type Rgb, paint } from "./colors";
import { Instances } from "./instances";
import { type Columns, type Placement, TRANSLUCENT, TranslucentMeshLayer, rgba } from "./layers";
import { CONE, SHAPES, shapeIndex } from "./meshes";
import type { LegendKey } from "./shapes";
import { Trails } from "./trails";

/** Among more drones than this, height lines and slipstreams are only clutter. */
const FEW = 1500;

/** Close up, a drone is this large. From afar it keeps a size on the screen instead. */
const BODY_RADIUS_M = 2;
const NEIGHBOR_ROOM_M = 5.5;

export const alertColor = (isFailure: boolean): Rgb => (isFailure ? HUES.red : HUES.orange);

interface Ring {
  row: number;
  /** In radii of a drone. */
  scale: number;
  color: Rgb;
  alpha: number;
  meaning: string;
}

export class DroneLayers {
  /** Of each row of the frame, now. */
  positions = new Float32Array(0);
  colors: Uint8Array = new Uint8Array(0);
  snapshot: Snapshot | undefined;
  /** The same list for as long as no ring changes. */
  rings: Ring[] = [];
  private readonly trails = new Trails();
  private readonly bodies = SHAPES.map(() => new Instances());
  private readonly slipstreams = new Instances();
  private flockRadii = new Float32Array(0);
  private tethers: number[][] = [];
  private areMostlyAlone = false;
  private madeFrom: { eventCount?: number; colorBy?: ColorBy; selection?: string } = {};

  constructor(
    private readonly flight: Flight,
    private readonly selection: Selection,
  ) {}

  get frame(): Frame | undefined {
    return this.snapshot?.frame;
  }

  /** The marks that are in the picture now. */
  get keys(): LegendKey[] {
    const { frame, rings } = this;
    if (!frame?.count) return [];
    const key = (
      isDrawn: boolean,
      glyph: string,
      text: string,
      color = BACKGROUND_COLOR,
    ): LegendKey[] => (isDrawn ? [{ glyph, color, text }] : []);
    const ringColors = new Map(rings.map(({ meaning, color }) => [meaning, color]));
    return [
      ...key(frame.size !== undefined, "●", "A flock, by its size"),
      ...[...ringColors].flatMap(([meaning, color]) => key(true, "○", meaning, color)),
      ...key(!this.trails.isEmpty, "∿", "Trail"),
      ...key(hasHeightLines(frame), "╽", "Height line"),
      ...key(this.slipstreams.rows.length > 0, "◭", "Slipstream cone"),
    ];
  }

  /** Moves to the playback's time. */
  advance(colorBy: ColorBy): void {
    const { playback, log } = this.flight;
    const { span } = playback;
    if (!span) return;
    const [frame, old] = [span.to, this.madeFrom];
    const isNewFrame = frame !== this.frame;
    const selection = JSON.stringify(this.selection);
    // Events are read apart from frames, and may come after the frame that they belong to.
    const isNewSnapshot = isNewFrame || log.count !== old.eventCount;
    if (isNewSnapshot) this.snapshot = new Snapshot(this.flight, frame);
    if (!this.snapshot) return;
    if (isNewFrame) this.sortRows(this.snapshot);
    if (isNewFrame || colorBy !== old.colorBy) {
      this.colors = paint(frame, colorBy);
      this.trails.follow(playback.recording, span, colorBy);
    }
    if (isNewSnapshot || selection !== old.selection) this.rings = this.ringsFor(this.snapshot);
    this.madeFrom = { eventCount: log.count, colorBy, selection };
    span.place(span.share(playback.t_s), this.positions);
  }

  point(row: number): Point {
    return [this.positions[3 * row], this.positions[3 * row + 1], this.positions[3 * row + 2]];
  }

  /** The mean height of the drones that are flying, if any is. */
  meanHeight_m(): number | undefined {
    const rows = this.frame?.rowsWhere((row) => this.frame?.mode[row] !== PARKED) ?? [];
    const sum_m = rows.reduce((sum, row) => sum + this.positions[3 * row + 2], 0);
    return rows.length > 0 ? sum_m / rows.length : undefined;
  }

  /** The first list goes under the translucent shapes, and the second over them. */
  layers(placed: Placement, metersPerPixel: number): [LayersList, LayersList] {
    const { span, t_s } = this.flight.playback;
    if (!span || span.to.count === 0) return [[], []];
    const { count, size } = span.to;
    // From afar they shrink, or a flock would be one blot. Drones that fly alone need not.
    const roomy_px = Math.max(this.areMostlyAlone ? 7 : 4, NEIGHBOR_ROOM_M / metersPerPixel);
    const radius_px = Math.min(9, roomy_px, Math.max(2.6, 28 / count ** 0.25));
    const radius_m = Math.max(BODY_RADIUS_M, radius_px * metersPerPixel);
    const marks = this.marks(placed, radius_m);
    if (size) return [[], [this.flockMarks(placed, metersPerPixel), marks]];
    const solids = this.bodies.map(
      (bodies, shape) =>
        bodies.rows.length > 0 &&
        new SimpleMeshLayer({
          id: `drones-${shape}`,
          ...placed,
          data: this.pose(bodies, span),
          mesh: SHAPES[shape].mesh,
          sizeScale: radius_m,
          material: false,
        }),
    );
    const { wind, flocks } = this.flight.shownScene;
    const slipstreams =
      this.slipstreams.rows.length > 0 &&
      new TranslucentMeshLayer({
        id: "slipstreams",
        ...placed,
        ...TRANSLUCENT,
        data: this.pose(this.slipstreams, span),
        mesh: CONE,
        sizeScale: 1.3 * (flocks.find((it) => it.rules.slipstream > 0)?.rules.spacing_m ?? 0),
        opacity: 0.12 * Math.min(1, wind.speed_mps / 6),
        material: false,
      });
    const trails = this.trails.layer(placed, t_s, Math.max(1, radius_px / 5.5));
    return [
      [hasHeightLines(span.to) && this.heightLines(placed, count, radius_m), solids],
      [trails, slipstreams, marks],
    ];
  }

  private pose(instances: Instances, span: Span): Columns {
    return instances.pose(span, span.share(this.flight.playback.t_s), this.positions, this.colors);
  }

  private sortRows(snapshot: Snapshot): void {
    const [{ names, shownScene }, { frame }] = [this.flight, snapshot];
    if (this.positions.length !== 3 * frame.count) {
      this.positions = new Float32Array(3 * frame.count);
    }
    for (const instances of [...this.bodies, this.slipstreams]) instances.rows = [];
    this.tethers = [];
    if (frame.size) {
      this.flockRadii = new Float32Array(frame.size).map((drones) =>
        Math.min(8, Math.cbrt(drones)),
      );
      return;
    }
    this.areMostlyAlone = frame.count < 3 * new Set(frame.flock).size;
    const shapes = frame.appearances.map(({ shape }) => shapeIndex(shape));
    for (let row = 0; row < frame.count; row++) {
      this.bodies[shapes.at(frame.looks[row]) ?? 0].rows.push(row);
    }
    const drafting = new Set(
      shownScene.flocks.filter(({ rules }) => rules.slipstream > 0).map(({ name }) => name),
    );
    if (frame.count <= FEW && shownScene.wind.speed_mps > 0) {
      this.slipstreams.rows = frame.rowsWhere(
        (row) => frame.mode[row] !== PARKED && drafting.has(names.entries[frame.flock[row]].name),
      );
    }
    this.tethers = shownScene.features
      .map(({ properties: { drones = [] } }) => drones.flatMap((id) => snapshot.rowOf(id) ?? []))
      .filter((ends) => ends.length === 2);
  }

  private ringsFor({ frame, alerts }: Snapshot): Ring[] {
    const around = (rows: number[], ring: Omit<Ring, "row">): Ring[] =>
      rows.map((row) => ({ row, ...ring }));
    const leaders = frame.rowsWhere((row) => frame.leader[row] > 0);
    const selected = { color: HUES.white, meaning: "Selected" };
    return [
      ...around(leaders, { scale: 1.9, color: HUES.yellow, alpha: 230, meaning: "Leader" }),
      ...around(this.selection.rowsIn(frame), { scale: 1.5, alpha: 110, ...selected }),
      ...around(this.selection.rowsIn(frame, "drone"), { scale: 2.4, alpha: 255, ...selected }),
      ...Array.from(alerts, ([row, [{ isFailure }]]) => {
        const meaning = isFailure ? "Failed, or link lost" : "Needs attention";
        return { row, scale: 3, color: alertColor(isFailure), alpha: 255, meaning };
      }),
    ];
  }

  private flockMarks(placed: Placement, metersPerPixel: number): Layer {
    const attributes = {
      getPosition: { value: this.positions, size: 3 },
      getFillColor: rgba(this.colors),
      getRadius: { value: this.flockRadii, size: 1 },
    };
    return new ScatterplotLayer({
      id: "flocks",
      ...placed,
      ...TRANSLUCENT,
      data: { length: this.flockRadii.length, attributes },
      billboard: true,
      radiusUnits: "pixels",
      // They shrink from afar, so that a city shows where its traffic is dense.
      radiusScale: Math.max(0.45, Math.min(2.2, 5 / Math.sqrt(metersPerPixel))),
      opacity: 0.7,
    });
  }

  /** A spot on the ground under each drone, and a line down to it. */
  private heightLines(placed: Placement, length: number, radius_m: number): LayersList {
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
        id: "height-lines",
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

  private marks(placed: Placement, radius_m: number): LayersList {
    // The lists are copied, so that deck.gl reads their positions again.
    return [
      this.rings.length > 0 &&
        new ScatterplotLayer<Ring>({
          id: "rings",
          ...placed,
          ...TRANSLUCENT,
          data: [...this.rings],
          getPosition: ({ row }) => this.point(row),
          getRadius: ({ scale }) => scale,
          radiusScale: radius_m,
          filled: false,
          stroked: true,
          billboard: true,
          lineWidthUnits: "pixels",
          getLineWidth: 1.5,
          getLineColor: ({ color, alpha }) => [...color, alpha],
        }),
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

const hasHeightLines = ({ count, size }: Frame): boolean => count <= FEW && !size;
