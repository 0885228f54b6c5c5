/** Puts a file's zones, fence and routes into a mission's text. Doing so twice changes nothing. */

import type { Waypoint } from "../api/types";
import { wrapDegrees } from "../flight/projection";
import { hash } from "../words";
import type { DraftContent } from "./drafts";
import type { PartsFile } from "./files";
import type { LatLon } from "./origin";
import { MissionText } from "./text";

const METERS_PER_DEGREE = 111_200;

/** About 300 m: room for a flock to start beside a zone. */
const BESIDE_DEG = 0.003;

const hashOf = (zone: unknown): number =>
  hash(JSON.stringify((zone as { area?: unknown } | null)?.area) ?? "");

export function withParts({ text, droppedZones }: DraftContent, file: PartsFile): DraftContent {
  let mission = new MissionText(text);
  if (file.area) {
    const zone = { area: file.area };
    const hashes = mission.items("zones").map(hashOf);
    if (!hashes.includes(hashOf(zone))) {
      // An earlier version of the same file gives way to this one.
      const old = hashes.indexOf(droppedZones?.[file.name] ?? -1);
      mission =
        old < 0 ? mission.append("zones", zone) : mission.set(["zones", old, "area"], zone.area);
    }
    droppedZones = { ...droppedZones, [file.name]: hashOf(zone) };
  }
  if (file.boundary) {
    mission = mission.set(["airspace", "boundary"], file.boundary).remove("airspace", "radius_m");
  }
  const stem = file.name.replace(/[^\p{L}\p{N}_]+/gu, "-").slice(0, 100);
  for (const [index, route] of file.routes.entries()) {
    const name = file.routes.length > 1 ? `${stem}_${index + 1}` : stem;
    mission = withFlock(mission, {
      name,
      size: 1,
      ignores: file.ignores,
      home: placeOf(route[0]),
      route,
    });
  }
  return { text: mission.text, droppedZones };
}

function withFlock(
  mission: MissionText,
  flock: { name: string; size: number; ignores?: string[]; home: LatLon; route: Waypoint[] },
): MissionText {
  if (!mission.has("flocks")) {
    // The flock that the text only implies has to be written out, or it would be gone.
    const size = mission.get("drones") ?? 25;
    mission = mission.remove("drones");
    if (Number(size) > 0) mission = mission.append("flocks", { name: "swarm", size });
  }
  const old = mission.items("flocks").findIndex((_, at) => {
    return mission.get("flocks", at, "name") === flock.name;
  });
  if (old < 0) return mission.append("flocks", flock);
  const isSame =
    JSON.stringify(mission.get("flocks", old, "route")) === JSON.stringify(flock.route);
  if (isSame) return mission;
  return mission
    .set(["flocks", old, "home"], flock.home)
    .set(["flocks", old, "route"], flock.route);
}

/** The zones that files have brought into a draft, and that its text still has. */
export function droppedZonesOf({ text, droppedZones = {} }: DraftContent): PartsFile[] {
  const files = Object.entries(droppedZones);
  const zones = files.length > 0 ? new MissionText(text).items("zones") : [];
  return files.flatMap(([name, wanted]) => {
    const zone = zones.find((it) => hashOf(it) === wanted) as { area: object } | undefined;
    return zone ? [{ name, area: zone.area, boundary: null, routes: [], warnings: [] }] : [];
  });
}

/** A mission that has nothing but the file. It is JSON, which is quick to write at any size. */
export function missionFor(file: PartsFile): DraftContent {
  const flocks = file.routes.length > 0 ? ',\n  "flocks": []' : "";
  const { lat, lon } = originFor(file);
  return withParts({ text: `{\n  "origin": {"lat": ${lat}, "lon": ${lon}}${flocks}\n}\n` }, file);
}

/** The start of a route, or the middle of a fence, or else just south of the zones. */
function originFor(file: PartsFile): LatLon {
  if (file.routes.length > 0) return placeOf(file.routes[0][0]);
  const corners = cornersIn(file.boundary ?? file.area);
  const south = corners.reduce((best, corner) => (corner.lat < best.lat ? corner : best));
  const mean = (part: (corner: LatLon) => number): number =>
    corners.reduce((sum, corner) => sum + part(corner), 0) / corners.length;
  const { lat, lon } = file.boundary
    ? {
        lat: mean(({ lat }) => lat),
        lon: south.lon + mean(({ lon }) => wrapDegrees(lon - south.lon)),
      }
    : { lat: Math.max(-90, south.lat - BESIDE_DEG), lon: south.lon };
  return { lat: +lat.toFixed(6), lon: +wrapDegrees(lon).toFixed(6) };
}

/** Every corner and waypoint of a file. */
export function extentOf({ area, boundary, routes }: PartsFile): LatLon[] {
  const corners = [...cornersIn(area), ...cornersIn(boundary)];
  return [...corners, ...routes.flat().map(placeOf)];
}

/** Whether one of the places, or the box around them all, comes this near to a point. */
export function isWithin(reach_m: number, point: LatLon, places: LatLon[]): boolean {
  const gap_deg = (offset: (place: LatLon) => number): number => {
    const offsets = places.map(offset);
    const [least, most] = [Math.min, Math.max].map((pick) => offsets.reduce((a, b) => pick(a, b)));
    return Math.max(0, least, -most);
  };
  const north_deg = gap_deg(({ lat }) => lat - point.lat);
  const first = places[0].lon;
  const east_deg = gap_deg(({ lon }) => wrapDegrees(first - point.lon) + wrapDegrees(lon - first));
  const shrink = Math.cos((point.lat * Math.PI) / 180);
  return METERS_PER_DEGREE * Math.hypot(north_deg, east_deg * shrink) <= reach_m;
}

function placeOf(waypoint: Waypoint): LatLon {
  const [lon, lat] = "lat" in waypoint ? [waypoint.lon, waypoint.lat] : waypoint.coordinates;
  return { lat, lon };
}

/** The corners of any GeoJSON. A circle of ED-318 gives its four outermost points. */
function cornersIn(value: unknown): LatLon[] {
  if (Array.isArray(value)) {
    const [lon, lat] = value as unknown[];
    return typeof lon === "number" ? [{ lon, lat: Number(lat) }] : value.flatMap(cornersIn);
  }
  if (!(value instanceof Object)) return [];
  const { features, geometry, geometries, coordinates, extent } = value as Record<string, unknown>;
  const corners = cornersIn(features ?? geometry ?? geometries ?? coordinates);
  const radius_m = (extent as { radius?: number } | undefined)?.radius;
  if (radius_m === undefined) return corners;
  const [{ lat, lon }, north_deg] = [corners[0], radius_m / METERS_PER_DEGREE];
  const east_deg = north_deg / Math.cos((lat * Math.PI) / 180);
  return [-1, 1].flatMap((side) => [
    { lat: lat + side * north_deg, lon },
    { lat, lon: lon + side * east_deg },
  ]);
}
