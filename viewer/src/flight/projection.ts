/** Longitude and latitude to the meters that the layers are drawn in, and back. */

export type Point = [east_m: number, north_m: number, up_m: number];

export const RADIANS = Math.PI / 180;

/** deck.gl's sphere. With its own numbers, drones lie exactly over the street map. */
export const EARTH_RADIUS_M = 40.03e6 / (2 * Math.PI);

/** Web Mercator ends at 85°, and a flight needs room. */
const MAPPED_LAT_DEG = 80;

const mercator = (lat: number): number => Math.atanh(Math.sin(lat));
const wrap = (lon_deg: number): number => lon_deg - 360 * Math.round(lon_deg / 360);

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
    const east_m = this.radius_m * wrap(lon_deg - this.anchor[0]) * RADIANS;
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

  /** What to add to a true course at this longitude to get its direction in the picture. */
  convergence_deg(lon_deg: number): number {
    return this.isMapped ? 0 : (this.origin[0] - lon_deg) * Math.sign(this.origin[1]);
  }

  /** As a command names it. */
  place([east_m, north_m]: Point): object {
    if (!this.isMapped) return { east_m, north_m };
    const [lon, lat] = this.offsets.toDegrees(east_m, north_m);
    return { lat: +lat.toFixed(7), lon: +wrap(lon).toFixed(7) };
  }
}
