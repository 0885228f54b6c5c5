/** Where the picture is seen from. It keeps its subject in view until the user takes over. */

import { WebMercatorViewport } from "@deck.gl/core";
import { EARTH_RADIUS_M, Offsets, type Point, RADIANS } from "../flight/projection";
import type { Box } from "../flight/view";
import { Bounds, EYE_DISTANCE, type Framing } from "./framing";

export interface View {
  longitude: number;
  latitude: number;
  zoom: number;
  pitch: number;
  bearing: number;
}

export const VIEW_LIMITS = { minZoom: 4, maxZoom: 20, maxPitch: 70 };
export const USUAL_PITCH_DEG = 52;

const WORLD_PX = 512;

/** The scene is framed along with the drones only while that leaves them large enough to see. */
const SCENE_M_PER_PX = 0.95;

/** Zooming in on a followed drone stops this far from it, or the eye would pass beneath it. */
const NEAREST_M = 60;

/** In screen sizes. Toward the horizon, drones are too small to be worth asking for. */
const FARTHEST_SEEN = 1.5;

/** Everything, nothing, one flock by its number, or some fixed points. */
export type Subject = "all" | "none" | number | Point[];

export class Camera {
  view: View = { longitude: 0, latitude: 0, zoom: 16, pitch: USUAL_PITCH_DEG, bearing: -18 };
  width_px = 1;
  height_px = 1;
  /** The view that it is easing toward. */
  goal: Framing | undefined;
  private following: Subject = "all";
  private choosesZoom = true;
  private hasFramed = false;
  private offsets = new Offsets([0, 0, 0]);
  private cached: [View, WebMercatorViewport] | undefined;

  get subject(): Subject {
    return this.following;
  }

  get isZoomedByUser(): boolean {
    return !this.choosesZoom;
  }

  /** On the ground, in the middle of the view. */
  get metersPerPixel(): number {
    const parallel_m = 2 * Math.PI * EARTH_RADIUS_M * Math.cos(this.view.latitude * RADIANS);
    return parallel_m / (WORLD_PX * 2 ** this.view.zoom);
  }

  /** On the ground. */
  get center(): Point {
    return [...this.offsets.toMeters(this.view.longitude, this.view.latitude), 0];
  }

  get eyeHeight_m(): number {
    return (
      EYE_DISTANCE * this.height_px * this.metersPerPixel * Math.cos(this.view.pitch * RADIANS)
    );
  }

  reset(offsets: Offsets): void {
    [this.offsets, this.hasFramed] = [offsets, false];
    this.view = { ...this.view, longitude: offsets.anchor[0], latitude: offsets.anchor[1] };
    this.follow("all");
  }

  resize(width_px: number, height_px: number): void {
    [this.width_px, this.height_px] = [Math.max(1, width_px), Math.max(1, height_px)];
    this.view = { ...this.view };
  }

  follow(subject: Subject): void {
    [this.following, this.choosesZoom, this.goal] = [subject, true, undefined];
  }

  /** Turning keeps the subject, zooming leaves its size to the user, and panning lets it go. */
  steer({ longitude, latitude, zoom, pitch, bearing }: View, isZooming = false): void {
    const old = this.view;
    const differs = (one: number, other: number): boolean => Math.abs(one - other) > 1e-9;
    this.view = { longitude, latitude, zoom, pitch, bearing };
    if (isZooming || differs(zoom, old.zoom)) this.choosesZoom = false;
    else if (differs(pitch, old.pitch) || differs(bearing, old.bearing)) return;
    else if (differs(longitude, old.longitude) || differs(latitude, old.latitude)) {
      this.follow("none");
    }
  }

  /** Eases toward a view of these points, which are triples of meters, and if it can of the scene. */
  frame(points: ArrayLike<number>, scene: Point[], elapsed_s: number): void {
    if (points.length + scene.length === 0) return;
    const bounds = new Bounds(this.view);
    for (let at = 0; at < points.length; at += 3) {
      bounds.add(points[at], points[at + 1], points[at + 2]);
    }
    const tight = points.length > 0 ? bounds.fit(this.width_px, this.height_px) : undefined;
    for (const point of scene) bounds.add(point[0], point[1], point[2]);
    const wide = bounds.fit(this.width_px, this.height_px);
    const goal = tight && wide.scale > Math.max(SCENE_M_PER_PX, 1.5 * tight.scale) ? tight : wide;

    // A followed flock carries the camera with it, which would otherwise trail a fast one.
    const last = typeof this.following === "number" ? (this.goal ?? goal) : goal;
    const left = this.hasFramed ? Math.exp(-2 * elapsed_s) : 0;
    const [east_m, north_m] = this.center;
    [this.goal, this.hasFramed] = [goal, true];
    this.moveTo({
      east_m: goal.east_m + (east_m - last.east_m) * left,
      north_m: goal.north_m + (north_m - last.north_m) * left,
      scale: goal.scale * (this.metersPerPixel / goal.scale) ** left,
    });
  }

  /** Puts a point in the middle of the picture, at the user's zoom. */
  centerOn([east_m, north_m, up_m]: Point): void {
    const [pitch, bearing] = [this.view.pitch * RADIANS, this.view.bearing * RADIANS];
    // The view is centered on the ground, at the spot that the point covers.
    const behind_m = up_m * Math.tan(pitch);
    const closest = (up_m / Math.cos(pitch) + NEAREST_M) / (EYE_DISTANCE * this.height_px);
    this.goal = {
      east_m: east_m + behind_m * Math.sin(bearing),
      north_m: north_m + behind_m * Math.cos(bearing),
      scale: Math.max(closest, this.metersPerPixel),
    };
    this.moveTo(this.goal);
  }

  /** None for a point that is out of sight. */
  pixelOf([east_m, north_m, up_m]: Point): [number, number] | undefined {
    const [x, y, depth] = this.viewport.project([...this.offsets.toDegrees(east_m, north_m), up_m]);
    const isSeen = Math.abs(depth) < 1 && x > 0 && x < this.width_px && y > 0 && y < this.height_px;
    return isSeen ? [x, y] : undefined;
  }

  /** What is seen at a pixel, at this height. */
  pointAt(x: number, y: number, up_m: number): Point {
    const [lon_deg, lat_deg] = this.viewport.unproject([x, y], { targetZ: up_m });
    return [...this.offsets.toMeters(lon_deg, lat_deg), up_m];
  }

  /** The box around all that is seen between the ground and this height, and around its goal. */
  seenBox(ceiling_m: number): Box {
    const { width_px, height_px, center, goal } = this;
    // A followed drone is in front of the spot of ground that the camera aims at.
    const room_m = ceiling_m * Math.tan(this.view.pitch * RADIANS) + NEAREST_M;
    const corners = [0, Math.min(ceiling_m, 0.99 * this.eyeHeight_m)].flatMap((up_m) =>
      [0, width_px].flatMap((x) => [0, height_px].map((y) => this.pointAt(x, y, up_m))),
    );
    const reach_m = FARTHEST_SEEN * Math.max(width_px, height_px) * this.metersPerPixel;
    const [[west, east], [south, north]] = [0, 1].map((axis) => {
      const values = corners.map((corner) => corner[axis]);
      const goal_m = goal ? [goal.east_m, goal.north_m][axis] : center[axis];
      return [
        Math.min(goal_m - room_m, Math.max(center[axis] - reach_m, Math.min(...values))),
        Math.max(goal_m + room_m, Math.min(center[axis] + reach_m, Math.max(...values))),
      ];
    });
    return { west, south, east, north };
  }

  /** A move too small to see is left out, so that a still picture is not drawn again. */
  private moveTo({ east_m, north_m, scale }: Framing): void {
    const { center, metersPerPixel, goal = { east_m, north_m, scale } } = this;
    const off_m = Math.hypot(goal.east_m - center[0], goal.north_m - center[1]);
    const isThere =
      off_m < 0.3 * metersPerPixel && Math.abs(goal.scale / metersPerPixel - 1) < 0.004;
    if (isThere) return;
    const [longitude, latitude] = this.offsets.toDegrees(east_m, north_m);
    const zoom = Math.max(VIEW_LIMITS.minZoom, this.view.zoom + Math.log2(metersPerPixel / scale));
    this.view = { ...this.view, longitude, latitude, zoom };
  }

  private get viewport(): WebMercatorViewport {
    if (this.cached?.[0] !== this.view) {
      const size = { width: this.width_px, height: this.height_px };
      this.cached = [this.view, new WebMercatorViewport({ ...this.view, ...size })];
    }
    return this.cached[1];
  }
}
