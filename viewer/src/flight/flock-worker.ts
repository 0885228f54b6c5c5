/**
 * Reads a socket whose view is per flock, and passes each frame on as columns. That view comes only
 * as GeoJSON, of which a city sends megabytes a second: too much to parse between two pictures.
 */

import {
  type Appearance,
  type BinaryFrame,
  type Ending,
  type Entry,
  type GeoJsonFrame,
  LiveSocket,
  MODES,
  Names,
  type Options,
} from "swarmtrack-client";

export interface ToWorker {
  /** From a binary socket on the same flight, so that flocks get the same numbers. */
  entries: Entry[];
  /** Only in the first message. */
  socket?: { url: string; token: string } & Pick<Options, "view" | "parameters" | "retries">;
}

export type FromWorker =
  | { frame: BinaryFrame; size: Uint32Array; looks: Appearance[] }
  | { isConnected: boolean }
  | { ending: Ending; reason: string };

interface FlockProperties {
  speed_mps: number;
  course_deg: number;
  climb_mps: number;
  drone_count: number;
  shape: string;
  color: string;
  group: number;
  mode: (typeof MODES)[number];
  battery_pct: number;
}

const FIELDS = ["climb_mps", "shape", "color", "group", "mode", "battery_pct"];

const names = new Names();
const flockNumbers = new Map<string, number>();
const lookNumbers = new Map<string, number>();
const looks: Appearance[] = [];

const send = (message: FromWorker): void => postMessage(message);

addEventListener("message", ({ data: { entries, socket } }: MessageEvent<ToWorker>) => {
  names.learn({ flocks: entries });
  names.entries.forEach((_, flock) => flockNumbers.set(names.flock(flock), flock));
  if (!socket) return;
  new LiveSocket(socket.url, {
    ...socket,
    parameters: { ...socket.parameters, fields: FIELDS, decimals: 6 },
    onFrame: (frame) => send(asColumns(frame)),
    onConnection: (isConnected) => send({ isConnected }),
    onEnd: (ending, reason) => send({ ending, reason }),
  });
});

function asColumns({ features, time, frame, t_s, skipped, lag_ms }: GeoJsonFrame): FromWorker {
  // A flock that has just been spawned is left out until the binary socket has named it.
  const points = features.filter(({ id }) => flockNumbers.has(id));
  const flocks = points.map(({ properties }) => properties as unknown as FlockProperties);
  const count = points.length;
  const position = new Float64Array(3 * count);
  points.forEach(({ geometry }, row) => position.set(geometry.coordinates, 3 * row));
  const floats = (name: "speed_mps" | "course_deg" | "climb_mps" | "battery_pct"): Float32Array =>
    new Float32Array(flocks.map((flock) => flock[name]));
  const chunk = {
    count,
    position,
    flock: new Uint32Array(points.map(({ id }) => flockNumbers.get(id) ?? 0)),
    number: new Uint32Array(count),
    speed_mps: floats("speed_mps"),
    course_deg: floats("course_deg"),
    climb_mps: floats("climb_mps"),
    details: {
      group: new Uint32Array(flocks.map(({ group }) => group)),
      looks: new Uint32Array(flocks.map(lookNumber)),
      drag_relief: new Float32Array(count),
      leader: new Uint8Array(count),
    },
    status: {
      battery_pct: floats("battery_pct"),
      mode: new Uint8Array(flocks.map(({ mode }) => MODES.indexOf(mode))),
    },
  };
  return {
    frame: { frame, t_s, skipped, lag_ms, unix_ms: Date.parse(time), count, chunks: [chunk] },
    size: new Uint32Array(flocks.map(({ drone_count }) => drone_count)),
    looks,
  };
}

function lookNumber({ shape, color }: FlockProperties): number {
  const key = `${shape} ${color}`;
  const known = lookNumbers.get(key);
  if (known !== undefined) return known;
  lookNumbers.set(key, looks.length);
  return looks.push({ shape, color, flockable: true }) - 1;
}
