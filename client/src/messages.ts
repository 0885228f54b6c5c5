/** What a socket is sent and what it delivers, with chunks joined. */

import type { Chunk } from "./chunk.js";

/** What to show of each frame. A member that is left out takes its default. */
export interface View {
  bbox?: [west: number, south: number, east: number, north: number];
  /** Only these flocks or entries. */
  flock?: string | string[];
  /** `flock` needs the GeoJSON encoding. */
  per?: "drone" | "flock";
  /** Only frames whose number is a multiple of this. */
  every?: number;
}

export interface ViewAck {
  type: "view";
  /** Frames from this number on have the new view. */
  from_frame: number;
}

export interface Command {
  do: string;
  /** The client makes one up if it is left out. */
  id?: string;
  [field: string]: unknown;
}

export interface Ack {
  type: "ack";
  id: string;
  at_s: number;
  drone_count: number;
  warnings?: string[];
}

export interface ErrorMessage {
  type: "error";
  detail: string;
}

export interface FrameHead {
  frame: number;
  t_s: number;
  /** How many frames were lost just before this one, also while the connection was down. */
  skipped: number;
  lag_ms: number;
}

/** A drone, or with `per: "flock"` a flock. */
export interface Point {
  type: "Feature";
  id: string;
  geometry: { type: "Point"; coordinates: number[] };
  properties: Record<string, unknown>;
}

/** A whole frame, which is valid GeoJSON. */
export interface GeoJsonFrame extends FrameHead {
  type: "FeatureCollection";
  simulation: string;
  /** A word that changes whenever the simulation starts over. The first release has none. */
  run?: string;
  time: string;
  features: Point[];
}

/** A whole frame of the binary encoding. Its rows stay in the buffers that they arrived in. */
export interface BinaryFrame extends FrameHead {
  unix_ms: number;
  /** The number of rows in all chunks. */
  count: number;
  chunks: Chunk[];
}

/** The kind of frame that each encoding delivers. */
export interface Frames {
  geojson: GeoJsonFrame;
  binary: BinaryFrame;
}

export type Encoding = keyof Frames;

/** An event of the answer key. Each kind has further fields of its own. */
export interface FlightEvent {
  n: number;
  kind: string;
  t_s: number;
  drones: string[];
  zone?: string;
  name?: string;
  cause?: string;
  detail?: string;
  [field: string]: unknown;
}
