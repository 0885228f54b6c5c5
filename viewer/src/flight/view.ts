/** What part of a flight its frames hold. A large flight is too much to send and draw whole. */

import type { View } from "swarmtrack-client";
import type { Projection } from "./projection";

/** Up to this many drones, the page reads all of them at every zoom. */
const FEW_DRONES = 5000;

/** With fewer flocks, a mark for each would say too little about where the drones are. */
const MANY_FLOCKS = 100;

/** From farther than this, the drones of a flock are too close together to tell apart. */
const FLOCKS_FROM_M_PER_PX = 2;

/** So that a zoom near that limit does not switch back and forth. */
const HYSTERESIS = 1.1;

/** A flock's mark is GeoJSON, which is slow to parse. Beyond this rate, frames are skipped. */
const MOST_FLOCKS_PER_S = 20_000;

/** A box is asked for this much wider than the picture, so that panning finds drones there. */
const MARGIN = 1.25;

/** In the picture's meters. */
export interface Box {
  west: number;
  south: number;
  east: number;
  north: number;
}

export interface FrameView {
  per: "drone" | "flock";
  every: number;
  /** Everywhere if it is left out. */
  box?: Box;
}

const EVERY_DRONE: FrameView = { per: "drone", every: 1 };

export interface FlightSize {
  drones: number;
  flocks: number;
  sample_hz: number;
}

/** What a camera needs. One that frames the whole flight has no `box`. */
export interface Sight {
  metersPerPixel: number;
  box?: Box;
}

export function viewFor(size: FlightSize, sight: Sight, present?: FrameView): FrameView {
  if (size.drones <= FEW_DRONES) return EVERY_DRONE;
  const limit = FLOCKS_FROM_M_PER_PX * (present?.per === "drone" ? HYSTERESIS : 1);
  if (size.flocks >= MANY_FLOCKS && sight.metersPerPixel > limit) {
    const flocks = Math.min(size.flocks, size.drones);
    return { per: "flock", every: Math.ceil((flocks * size.sample_hz) / MOST_FLOCKS_PER_S) };
  }
  return { ...EVERY_DRONE, box: sight.box };
}

/** Whether frames of one view hold all that the other asks for. */
export function covers({ per, box }: FrameView, wanted: FrameView): boolean {
  if (per !== wanted.per) return false;
  if (!box || !wanted.box) return !box;
  const { west, south, east, north } = wanted.box;
  return box.west <= west && box.south <= south && box.east >= east && box.north >= north;
}

/** Whether it covers the other without holding several times as much. */
export function fits(view: FrameView, wanted: FrameView): boolean {
  const width = ({ box }: FrameView): number => (box ? box.east - box.west : Infinity);
  return covers(view, wanted) && width(view) <= 2 * MARGIN * width(wanted);
}

export function widened(view: FrameView): FrameView {
  if (!view.box) return view;
  const { west, south, east, north } = view.box;
  const [x, y] = [east - west, north - south].map((side) => (side * (MARGIN - 1)) / 2);
  return { ...view, box: { west: west - x, south: south - y, east: east + x, north: north + y } };
}

export function socketView({ per, every, box }: FrameView, projection: Projection): View {
  // Near a pole, a box in the picture is not a box in degrees.
  if (!box || !projection.isMapped) return { per, every };
  const low = projection.toDegrees(box.west, box.south);
  const high = projection.toDegrees(box.east, box.north);
  return { per, every, bbox: [low.lon, low.lat, high.lon, high.lat] };
}
