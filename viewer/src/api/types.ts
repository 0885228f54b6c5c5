/** The parts of the public API's answers that the viewer reads. */

import type { Feature, Geometry } from "geojson";

export interface Status {
  id: string;
  run: string;
  state: "paused" | "running" | "finished" | "failed";
  t_s: number;
  time_scale: number;
  drone_count: number;
  lag_ms: number;
  warnings: string[];
}

export interface Wind {
  from_deg: number;
  speed_mps: number;
}

export type Rule = "separation" | "alignment" | "cohesion" | "view_deg" | "slipstream";

export interface SceneFlock {
  name: string;
  drone_count: number;
  speed_mps: number;
  rules: Record<Rule | "spacing_m", number>;
  color: string;
}

export interface Thing {
  role: string;
  name?: string;
  kind?: string;
  flock?: string;
  at_end?: string;
  floor_m?: number;
  ceiling_m?: number;
  radius_m?: number;
  toward_deg?: number;
  drones?: string[];
  set?: { color?: string };
}

export type SceneFeature = Feature<Geometry | null, Thing>;

export interface Scene {
  t_s: number;
  origin: [number, number, number];
  wind: Wind;
  flocks: SceneFlock[];
  features: SceneFeature[];
}

/** As a resolved mission has it. */
export type Place = ({ lat: number; lon: number } | { east_m: number; north_m: number }) & {
  up_m: number;
};

export interface MissionFlock {
  name: string;
  copies: number;
  airframe: { kind: string; min_speed_mps?: number; max_speed_mps: number };
  /** A Place, or an Area, which has no `up_m`. */
  home?: Place | object;
  route: Place[];
  at_end: string;
  battery?: { low_pct: number };
}

export interface MissionCommand {
  at_s: number;
  do: string;
  id?: string;
  flock?: MissionFlock;
  [field: string]: unknown;
}

/** A resolved mission. */
export interface Mission {
  sample_hz: number;
  airspace: { floor_m: number; ceiling_m: number };
  flocks: MissionFlock[];
  commands: MissionCommand[];
}

/** A block of a flight plan. */
export interface Volume4D {
  volume: {
    outline_polygon: { vertices: { lng: number; lat: number }[] };
    altitude_lower: { value: number };
    altitude_upper: { value: number };
  };
}

/** A waypoint as `/v1/import` writes it. */
export type Waypoint = { lat: number; lon: number } | { coordinates: number[] };

export interface Import {
  area: object | null;
  boundary: object | null;
  route: Waypoint[] | null;
  warnings: string[];
}

export interface FieldError {
  path: string;
  message: string;
}

export interface ProblemDetails {
  detail: string;
  errors?: FieldError[];
  /** Both count from 1, and only a syntax error has them. */
  line?: number;
  column?: number;
}
