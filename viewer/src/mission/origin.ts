/** A mission's origin, in its text and as the user types it. */

import type { MissionText } from "./text";

export interface LatLon {
  lat: number;
  lon: number;
}

const NUMBER = String.raw`([-+]?(?:\d+(?:\.\d+)?|\.\d+))\s*°?`;
const TYPED = new RegExp(
  String.raw`^\(?${NUMBER}(?:\s*([NS]))?(?:\s*[,;]\s*|\s+)${NUMBER}(?:\s*([EW]))?\)?$`,
  "i",
);

/** Reads "51.5, -0.12" or "51.5° N 0.12° W". Anything that could mean two things is refused. */
export function parseLatLon(typed: string): LatLon {
  const text = typed.trim().replaceAll("−", "-");
  const refuse = (reason: string): never => {
    throw new Error(`The origin "${typed.trim()}" ${reason}, such as 51.5, -0.12.`);
  };
  if (/(?<![.\d])\d+,\d/.test(text)) {
    return refuse("may have a decimal comma. Write decimal points, and a space between the two");
  }
  const [found, north, northward, east, eastward] = TYPED.exec(text) ?? [];
  if (!found) return refuse("needs a latitude and a longitude");
  const signed = (number: string, side = ""): number =>
    /[SW]/i.test(side) ? -Math.abs(+number) : +number;
  const [lat, lon] = [signed(north, northward), signed(east, eastward)];
  if (Math.abs(lat) > 90) return refuse("has a latitude beyond 90°. The latitude comes first");
  if (Math.abs(lon) > 180) return refuse("has a longitude beyond 180°. Give two angles");
  return { lat, lon };
}

/** Where the text has its latitude and longitude, or would have them. */
function pathsIn(mission: MissionText): Record<keyof LatLon, (string | number)[]> {
  const points = [["origin"], ["origin", "geometry"], ["origin", "features", 0, "geometry"]];
  const point = points.find((path) => mission.has(...path, "coordinates"));
  if (point) return { lat: [...point, "coordinates", 1], lon: [...point, "coordinates", 0] };
  const parent = mission.has("lat") || mission.has("lon") ? [] : ["origin"];
  return { lat: [...parent, "lat"], lon: [...parent, "lon"] };
}

export function originOf(mission: MissionText): LatLon | undefined {
  const paths = pathsIn(mission);
  const [lat, lon] = [paths.lat, paths.lon].map((path) => Number(mission.get(...path) ?? NaN));
  return Number.isFinite(lat) && Number.isFinite(lon) ? { lat, lon } : undefined;
}

/** Changes the two numbers, and so keeps the origin's height. */
export function withOrigin(mission: MissionText, { lat, lon }: LatLon): MissionText {
  const paths = pathsIn(mission);
  return mission.set(paths.lat, lat).set(paths.lon, lon);
}
