/** The parts of the public API's answers that the viewer reads. */

import type { Feature, Geometry } from "geojson";

export interface Status {
  id: string;
  state: "paused" | "running" | "finished" | "failed";
  t_s: number;
  time_scale: number;
  drone_count: number;
  frame: number;
  first_frame: number;
}

export interface Wind {
  from_deg: number;
  speed_mps: number;
}

export type Rule = "separation" | "alignment" | "cohesion" | "view_deg" | "slipstream";

export interface SceneFlock {
  name: string;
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
  origin: [number, number, number];
  wind: Wind;
  flocks: SceneFlock[];
  features: SceneFeature[];
}

export interface Mission {
  airspace: { floor_m: number; ceiling_m: number };
  flocks: { name: string; airframe: { min_speed_mps?: number; max_speed_mps: number } }[];
}

export interface FieldError {
  path: string;
  message: string;
}
