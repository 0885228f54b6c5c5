/** Where the picture is seen from. It keeps its subject in view until the user takes over. */

import { WebMercatorViewport } from "@deck.gl/core";
import { EARTH_RADIUS_M, Offsets, type Point, RADIANS } from "../flight/projection";

export interface View {
  longitude: number;
  latitude: number;
  zoom: number;
  pitch: number;
  bearing: number;
}

export const VIEW_LIMITS = { minZoom: 4, maxZoom: 20, maxPitch: 70 };

const WORLD_PX = 512;
const CLOSEST_M_PER_PX = 0.3;

/** How far the eye is from the middle of the view, in screen heights. */
const EYE_DISTANCE = 1.5;

/** SceneLayers is framed along with the drones only while that leaves them large enough to see. */
const SCENERY_M_PER_PX = 0.95;

/** Everything, nothing, or one flock by its number. */
export type Subject = "all" | "none" | number;

export class Camera {
  view: View = { longitude: 0, latitude: 0, zoom: 16, pitch: 52, bearing: -18 };
  width_px = 1;
  height_px = 1;
  /** The height that it looks at. */
  private up_m = 0;
  private following: Subject = "all";
  private choosesZoom = true;
  private hasFramed = false;
  private offsets = new Offsets([0, 0, 0]);
  private cached: [View, WebMercatorViewport] | undefined;

  get subject(): Subject {
    return this.following;
  }

  get metersPerPixel(): number {
    const parallel_m = 2 * Math.PI * EARTH_RADIUS_M * Math.cos(this.view.latitude * RADIANS);
    return parallel_m / (WORLD_PX * 2 ** this.view.zoom);
  }

  get center(): Point {
    return [...this.offsets.toMeters(this.view.longitude, this.view.latitude), this.up_m];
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
    [this.following, this.choosesZoom] = [subject, true];
  }

  /** Turning keeps the subject, zooming keeps it at the new size, and panning lets it go. */
  steer({ longitude, latitude, zoom, pitch, bearing }: View): void {
    const old = this.view;
    const differs = (one: number, other: number): boolean => Math.abs(one - other) > 1e-9;
    this.view = { longitude, latitude, zoom, pitch, bearing };
    if (differs(zoom, old.zoom)) this.choosesZoom = false;
    else if (differs(pitch, old.pitch) || differs(bearing, old.bearing)) return;
    else if (differs(longitude, old.longitude) || differs(latitude, old.latitude)) {
      this.following = "none";
    }
  }

  /** Eases toward a view of these drones, which are triples of meters. */
  frame(drones: Float32Array, scenery: Point[], elapsed_s: number): void {
    if (drones.length === 0) return;
    const box = new Box(this.view);
    for (let at = 0; at < drones.length; at += 3)
      box.add(drones[at], drones[at + 1], drones[at + 2]);
    let wanted = box.fit(this.width_px, this.height_px);
    for (const point of scenery) box.add(...point);
    const wide = box.fit(this.width_px, this.height_px);
    if (wide.scale <= Math.max(SCENERY_M_PER_PX, 1.5 * wanted.scale)) wanted = wide;

    const ease = this.hasFramed ? 1 - Math.exp(-2 * elapsed_s) : 1;
    const [east_m, north_m] = this.center;
    const zoomBy = this.choosesZoom ? Math.log2(this.metersPerPixel / wanted.scale) : 0;
    const off_m = Math.hypot(wanted.east_m - east_m, wanted.north_m - north_m);
    [this.hasFramed, this.up_m] = [true, drones[2]];
    if (off_m < 0.5 * this.metersPerPixel && Math.abs(zoomBy) < 0.005) return;
    const [longitude, latitude] = this.offsets.toDegrees(
      east_m + (wanted.east_m - east_m) * ease,
      north_m + (wanted.north_m - north_m) * ease,
    );
    this.view = { ...this.view, longitude, latitude, zoom: this.view.zoom + zoomBy * ease };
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

  private get viewport(): WebMercatorViewport {
    if (this.cached?.[0] !== this.view) {
      const size = { width: this.width_px, height: this.height_px };
      this.cached = [this.view, new WebMercatorViewport({ ...this.view, ...size })];
    }
    return this.cached[1];
  }
}

/** Bounds along the screen's axes. A raised point counts as the spot of ground that it covers. */
class Box {
  private left = Infinity;
  private right = -Infinity;
  private near = Infinity;
  private far = -Infinity;
  private top = 0;
  private readonly sin: number;
  private readonly cos: number;
  private readonly lean: number;

  constructor(private readonly view: View) {
    this.sin = Math.sin(view.bearing * RADIANS);
    this.cos = Math.cos(view.bearing * RADIANS);
    this.lean = Math.tan(view.pitch * RADIANS);
  }

  add(east_m: number, north_m: number, up_m: number): void {
    const across = east_m * this.cos - north_m * this.sin;
    const away = east_m * this.sin + north_m * this.cos;
    this.top = Math.max(this.top, up_m);
    this.left = Math.min(this.left, across);
    this.right = Math.max(this.right, across);
    this.near = Math.min(this.near, away + 0.5 * up_m * this.lean);
    this.far = Math.max(this.far, away + up_m * this.lean);
  }

  /** The middle of the view, and its meters per pixel. */
  fit(width_px: number, height_px: number): { east_m: number; north_m: number; scale: number } {
    const depth_m = this.far - this.near;
    const tall_m = depth_m * Math.cos(this.view.pitch * RADIANS);
    const tight = Math.max((this.right - this.left) / width_px, (1.15 * tall_m) / height_px);
    // Perspective enlarges the near half, so the middle lies nearer than halfway.
    const [across, away] = [(this.left + this.right) / 2, this.near + 0.42 * depth_m];
    // What is high up is nearer to the eye, which backs off by as much.
    const nearer_m = this.top / Math.cos(this.view.pitch * RADIANS);
    return {
      east_m: across * this.cos + away * this.sin,
      north_m: away * this.cos - across * this.sin,
      scale: Math.max(CLOSEST_M_PER_PX, 1.28 * tight + nearer_m / (EYE_DISTANCE * height_px)),
    };
  }
}
