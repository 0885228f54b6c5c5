/** What a caller chooses for a socket. */

import type { Encoding, FlightEvent, Frames, View } from "./messages.js";

export interface Options<E extends Encoding = "geojson"> {
  encoding?: E;
  /** The view to start with. */
  view?: View;
  parameters?: SocketParameters;
  /** The server's token. A function is asked again for each connection. */
  token?: string | (() => string);
  /** Node 20 has none of its own: pass that of the package `ws`. */
  WebSocket?: WebSocketClass;
  /** Makes the HTTP calls that ask why a connection failed. */
  fetch?: (url: string, request: RequestInit) => Promise<Response>;
  /** How often to try again without getting a frame. 20 by default: about a minute. */
  retries?: number;
  /** Gets each frame once, whole and in order. */
  onFrame?: (frame: Frames[E]) => void;
  /** With `parameters.events`, gets each event once, whole and in order. */
  onEvent?: (event: FlightEvent) => void;
  /** Called when a connection opens, and when it breaks or cannot be made. */
  onConnection?: (isConnected: boolean) => void;
  /** Called once when nothing more will come, unless the caller closed the socket. */
  onEnd?: (ending: Ending, reason: string) => void;
}

/** The socket's parameters that a view does not change. docs/reference/live.md defines them. */
export interface SocketParameters {
  altitude?: "ellipsoid" | "msl" | "origin";
  clock?: "mission" | "wall";
  decimals?: number;
  events?: boolean;
  fields?: string[];
  from_frame?: number;
  lossless?: boolean;
  max_bytes?: number;
  truth?: boolean;
}

export type Ending =
  /** The mission is over. */
  | "finished"
  /** Somebody deleted the simulation. */
  | "deleted"
  /** The simulation broke down. */
  | "failed"
  /** The server does not have this simulation, or it has started over under another run. */
  | "gone"
  /** The server refuses what was asked for, so trying again would not help. */
  | "refused"
  /** The connection broke and cannot be resumed, or with `lossless` not without a gap. */
  | "lost";

/** What the client uses of a WebSocket. That of browsers and that of `ws` both have it. */
export interface WebSocketLike {
  binaryType: string;
  send(text: string): void;
  close(): void;
  addEventListener(type: "open", listener: () => void): void;
  addEventListener(type: "error", listener: (event: object) => void): void;
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
  addEventListener(
    type: "close",
    listener: (event: { code: number; reason: string }) => void,
  ): void;
}

export type WebSocketClass = new (url: string, protocols: string[]) => WebSocketLike;
