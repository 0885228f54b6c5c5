/** Longitude and latitude to the meters that the layers are drawn in, and back. */

import type { Place } from "../api/types";

export type Point = [east_m: number, north_m: number, up_m: number];

export const RADIANS = Math.PI / 180;

/** deck.gl's sphere. With its own numbers, drones lie exactly over the street map. */
export const EARTH_RADIUS_M = 40.03e6 / (2 * Math.PI);

const WGS84_RADIUS_M = 6_378_137;
const WGS84_ECCENTRICITY_SQUARED = 0.00669438;

/** Web Mercator ends at 85°, and a flight needs room. */
const MAPPED_LAT_DEG = 80;

const mercator = (lat: number): number => Math.atanh(Math.sin(lat));

/** The same longitude, from -180 to 180. */
export const wrapDegrees = (lon_deg: number): number => lon_deg - 360 * Math.round(lon_deg / 360);

/** deck.gl's meter offsets from an anchor. */
export class Offsets {
  private readonly radius_m: number;
  private readonly stretch: number;
  private readonly northing: number;

  constructor(readonly anchor: Point) {
    const lat = anchor[1] * RADIANS;
    this.radius_m = EARTH_RADIUS_M * Math.cos(lat);
    this.stretch = Math.tan(lat) / EARTH_RADIUS_M;
    this.northing = mercator(lat);
  }

  toMeters(lon_deg: number, lat_deg: number): [number, number] {
    const north_m = this.radius_m * (mercator(lat_deg * RADIANS) - this.northing);
    const east_m = this.radius_m * wrapDegrees(lon_deg - this.anchor[0]) * RADIANS;
    return [east_m / (1 + north_m * this.stretch), north_m];
  }

  /** The longitude is not wrapped, so that a camera can cross the antimeridian. */
  toDegrees(east_m: number, north_m: number): [number, number] {
    const turn = (east_m * (1 + north_m * this.stretch)) / this.radius_m;
    const lat = Math.asin(Math.tanh(north_m / this.radius_m + this.northing));
    return [this.anchor[0] + turn / RADIANS, lat / RADIANS];
  }
}

/** Near a pole there is no street map, so the flight is drawn as seen from straight above. */
export class Projection {
  readonly isMapped: boolean;
  readonly offsets: Offsets;

  constructor(readonly origin: Point) {
    this.isMapped = Math.abs(origin[1]) <= MAPPED_LAT_DEG;
    this.offsets = new Offsets(this.isMapped ? [origin[0], origin[1], 0] : [0, 0, 0]);
  }

  toMeters(lon_deg: number, lat_deg: number): [number, number] {
    if (this.isMapped) return this.offsets.toMeters(lon_deg, lat_deg);
    const [lat0, lat] = [this.origin[1] * RADIANS, lat_deg * RADIANS];
    const turn = (lon_deg - this.origin[0]) * RADIANS;
    const north = Math.cos(lat0) * Math.sin(lat) - Math.sin(lat0) * Math.cos(lat) * Math.cos(turn);
    return [EARTH_RADIUS_M * Math.cos(lat) * Math.sin(turn), EARTH_RADIUS_M * north];
  }

  /** A position without a height lies on the ground. */
  point(position: number[]): Point {
    const up_m = position.length > 2 ? position[2] - this.origin[2] : 0;
    return [...this.toMeters(position[0], position[1]), up_m];
  }

  /**
   * A Place as a GeoJSON position. Meters from the origin go by the ellipsoid's curvature there, which
   * is near enough to draw by.
   */
  positionOf(place: Place): number[] {
    const height_m = this.origin[2] + place.up_m;
    if ("lat" in place) return [place.lon, place.lat, height_m];
    const bulge = 1 - WGS84_ECCENTRICITY_SQUARED * Math.sin(this.origin[1] * RADIANS) ** 2;
    const eastRadius_m = WGS84_RADIUS_M / Math.sqrt(bulge);
    const northRadius_m = (eastRadius_m * (1 - WGS84_ECCENTRICITY_SQUARED)) / bulge;
    const { lat, lon } = this.toDegrees(
      (place.east_m * EARTH_RADIUS_M) / eastRadius_m,
      (place.north_m * EARTH_RADIUS_M) / northRadius_m,
    );
    return [lon, lat, height_m];
  }

  /** What to add to a true course at this longitude to get its direction in the picture. */
  convergence_deg(lon_deg: number): number {
    return this.isMapped ? 0 : (this.origin[0] - lon_deg) * Math.sign(this.origin[1]);
  }

  /** The inverse of `toMeters`, as a command names a Place. */
  toDegrees(east_m: number, north_m: number): { lat: number; lon: number } {
    const [lon, lat] = this.isMapped
      ? this.offsets.toDegrees(east_m, north_m)
      : this.nearPole(east_m / EARTH_RADIUS_M, north_m / EARTH_RADIUS_M);
    return { lat: +lat.toFixed(7), lon: +wrapDegrees(lon).toFixed(7) };
  }

  /** The inverse orthographic projection, on a sphere of radius 1. */
  private nearPole(east: number, north: number): [lon_deg: number, lat_deg: number] {
    const lat0 = this.origin[1] * RADIANS;
    const up = Math.sqrt(Math.max(0, 1 - east ** 2 - north ** 2));
    const lat = Math.asin(Math.max(-1, Math.min(1, up * Math.sin(lat0) + north * Math.cos(lat0))));
    const turn = Math.atan2(east, up * Math.cos(lat0) - north * Math.sin(lat0));
    return [this.origin[0] + turn / RADIANS, lat / RADIANS];
  }
}
