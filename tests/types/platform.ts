// Code that a platform would write, against the types generated from openapi/swarmtrack.json.
// It is compiled and never run. Each `@ts-expect-error` fails the build if its mistake is accepted.
import type * as GeoJSON from "geojson";
import createClient from "openapi-fetch";
import type { components, paths } from "./api";

type Schemas = components["schemas"];
const client = createClient<paths>({ baseUrl: "http://localhost:8081/sim" });
const origin = { lat: 51.5, lon: -0.12 };

// Missions

export const traffic: Schemas["Mission"] = {
  origin,
  flocks: [
    { name: "couriers", copies: 500, size: [2, 6], speed_mps: [8, 15], flocks_with: "own_flock" },
    { size: 1, airframe: "fixed_wing", properties: { fleet: { id: 4, tags: ["survey"] } } },
    { pattern: { kind: "circle", center: [-0.12, 51.5], radius_m: 80 } },
  ],
  faults: [
    { kind: "drop", probability: 0.1, select: { flock: "couriers" } },
    { kind: "noise", horizontal_m: 3 },
  ],
  commands: [{ at_s: 30, do: "hold" }],
};

export function around(
  outline: GeoJSON.Polygon,
  airports: GeoJSON.FeatureCollection,
  corridor: GeoJSON.Feature<GeoJSON.LineString, { name: string }>,
): Schemas["Mission"] {
  return {
    origin: { type: "Point", coordinates: [-0.12, 51.5] },
    airspace: { boundary: outline },
    zones: [{ area: airports }, { area: { type: "Feature", geometry: outline, properties: null } }],
    flocks: [{ route: corridor }],
  };
}

export const mistakes: Schemas["Mission"][] = [
  // @ts-expect-error The field is `duration_s`.
  { origin, duration: 60 },
  // @ts-expect-error No such keyword.
  { flocks: [{ flocks_with: "anyone" }] },
  // @ts-expect-error A drop needs its probability.
  { faults: [{ kind: "drop" }] },
  // @ts-expect-error An offset belongs to `clock_skew`.
  { faults: [{ kind: "noise", horizontal_m: 3, offset_s: 1 }] },
  // @ts-expect-error A polygon's coordinates are rings.
  { zones: [{ area: { type: "Polygon", coordinates: [-0.12, 51.5] } }] },
];

// Tracks

export async function fitsInMemory(): Promise<boolean> {
  const query = { per: "flock", max_waypoints: 20 } as const;
  const { data, error } = await client.POST("/v1/check", { params: { query }, body: traffic });
  if (error) throw new Error(error.errors.map(({ path, message }) => `${path}: ${message}`).join());
  return data.cost.bytes < 100e6;
}

export const withSize = (cost: Schemas["Cost"]): Schemas["Report"]["cost"] => ({ ...cost, bytes: 1 });

export async function waypoints(): Promise<GeoJSON.FeatureCollection | undefined> {
  const { data } = await client.POST("/v1/tracks", {
    params: { query: { flock: "couriers", tolerance_m: 5 } },
    body: traffic,
  });
  // The other formats are text, a list, or an object with `flights`.
  return typeof data === "object" && "features" in data ? data : undefined;
}

export const streamed = () =>
  client.POST("/v1/tracks", { params: { query: { format: "ndjson" } }, body: traffic, parseAs: "stream" });

// @ts-expect-error No such format.
export const shapefile = () => client.GET("/v1/tracks", { params: { query: { ...origin, format: "shp" } } });

const isLine = (feature: Schemas["Feature"]): feature is Schemas["LineFeature"] =>
  feature.geometry.type === "LineString";

export function legs(tracks: Schemas["FeatureCollection"]) {
  return tracks.features.filter(isLine).map((line) => {
    const drawn: GeoJSON.Feature<GeoJSON.LineString> = line;
    const speeds: number[] | undefined = line.properties.leg_speed_mps;
    const radii: number[] | undefined = line.properties.radius_m;
    return { drawn, speeds, radii, error_m: line.properties.error_m?.toFixed(1) };
  });
}

// Simulations

export async function divert(id: string): Promise<number | undefined> {
  const { data } = await client.POST("/v1/simulations/{id}/commands", {
    params: { path: { id } },
    body: { id: "divert", do: "route", route: [origin, { east_m: 0, north_m: 200 }], at_end: "loop" },
  });
  return data?.drone_count;
}

export const accepted: Schemas["ClientMessage"][] = [
  { do: "add", zone: { name: "fire", area: { center: origin, radius_m: 150 } } },
  { do: "set", select: { drones: ["a", "b"] }, speed_mps: 4 },
  { view: { bbox: [-0.2, 51.4, 0, 51.6], per: "flock", every: 5 } },
  { view: { flock: ["couriers"] }, id: "zoom" },
  { view: {} },
];

export const refused: Schemas["ClientMessage"][] = [
  // @ts-expect-error A resize needs a size.
  { do: "resize" },
  // @ts-expect-error A hold has no destination.
  { do: "hold", to: origin },
  // @ts-expect-error There is nothing to add.
  { do: "add" },
  // @ts-expect-error No such verb.
  { do: "dance" },
  // @ts-expect-error No such grouping.
  { view: { per: "group" } },
];

export function summarize(message: Schemas["ServerMessage"]): string {
  switch (message.type) {
    case "FeatureCollection": {
      const layer: GeoJSON.FeatureCollection<GeoJSON.Point> = message;
      const counts = message.features.map(({ properties }) => properties.drone_count ?? 1);
      const leaders = message.features.filter(({ properties }) => properties.leader === true);
      return `${layer.features.length} points for ${counts.join("+")} drones, ${leaders.length} leading`;
    }
    case "ack":
      return `applied at ${message.at_s.toFixed(1)}`;
    case "error":
      return message.detail;
    case "view":
      return `new view from ${message.from_frame.toFixed()}`;
    case "names":
      return (message.flocks ?? []).map((flock) => flock.name.trim()).join();
    case "event":
      return alert(message);
  }
}

function alert(event: Schemas["Event"]): string {
  if (event.kind === "zone_entered") return `${event.drones.join()} in ${event.zone.trim()}`;
  if (event.kind === "proximity_ended") return `missed by ${event.distance_m.toFixed(1)} m`;
  if (event.kind === "fault" && event.effect === "dropped") return `report ${event.seq} lost`;
  // @ts-expect-error No such cause.
  if (event.kind === "stalled" && event.cause === "wind") return "";
  // @ts-expect-error Only some kinds have a zone.
  return event.zone;
}

export function noFlyZones(scene: Schemas["Scene"]): string[] {
  const layer: GeoJSON.FeatureCollection<GeoJSON.Geometry | null> = scene;
  console.log(layer, scene.wind.speed_mps.toFixed(), scene.flocks[0].rules.cohesion);
  return scene.features.flatMap(({ properties }) =>
    properties.role === "zone" && properties.kind === "no_fly" ? [properties.name] : [],
  );
}
