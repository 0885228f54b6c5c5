/** Finds the view that just holds some points. */

import { RADIANS } from "../flight/projection";

/** How far the eye is from the middle of the view, in screen heights. */
export const EYE_DISTANCE = 1.5;

const CLOSEST_M_PER_PX = 0.3;

/** The middle of a view on the ground, and its meters per pixel. */
export interface Framing {
  east_m: number;
  north_m: number;
  scale: number;
}

/** Bounds along the screen's axes. A raised point counts as the spot of ground that it covers. */
export class Bounds {
  private left = Infinity;
  private right = -Infinity;
  private near = Infinity;
  private far = -Infinity;
  private top = 0;
  private readonly sin: number;
  private readonly cos: number;
  private readonly lean: number;

  constructor(private readonly view: { bearing: number; pitch: number }) {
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

  fit(width_px: number, height_px: number): Framing {
    const depth_m = this.far - this.near;
    const tall_m = depth_m * Math.cos(this.view.pitch * RADIANS);
    const tight = Math.max((this.right - this.left) / width_px, (1.15 * tall_m) / height_px);
    // Perspective enlarges the near half, so the middle lies nearer than halfway.
    const [across, away] = [(this.left + this.right) / 2, this.near + 0.42 * depth_m];
    // What is high up is nearer to the eye, which backs off by as much.
    const nearer_m = this.top / Math.cos(this.view.pitch * RADIANS);
    const loose = 1.28 * tight + nearer_m / (EYE_DISTANCE * height_px);
    // On a narrow screen, what is nearest to the eye is the first to leave at the sides.
    const nearest_m = nearer_m + (away - this.near) * Math.sin(this.view.pitch * RADIANS);
    const narrow =
      (1.15 * (this.right - this.left)) / width_px + nearest_m / (EYE_DISTANCE * height_px);
    return {
      east_m: across * this.cos + away * this.sin,
      north_m: away * this.cos - across * this.sin,
      scale: Math.max(CLOSEST_M_PER_PX, loose, narrow),
    };
  }
}
