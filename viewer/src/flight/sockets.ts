/** Opens a simulation's socket in a view, and turns what it sends into frames. */

import {
  type Appearance,
  type GeoJsonFrame,
  LiveSocket,
  MODES,
  type Names,
  type Options,
  type SocketParameters,
} from "swarmtrack-client";
import type { Client } from "../api/client";
import { Frame, type Mode } from "./frame";
import type { Projection } from "./projection";
import { type FrameView, socketView } from "./view";

export interface Reader extends Pick<Options, "onConnection" | "onEnd" | "retries"> {
  from_frame?: number;
  onFrame: (frame: Frame) => void;
}

interface FlockProperties {
  flock: string;
  speed_mps: number;
  course_deg: number;
  climb_mps: number;
  drone_count: number;
  shape: string;
  color: string;
  group: number;
  mode: Mode;
  battery_pct: number;
}

const FLOCK_FIELDS = ["climb_mps", "shape", "color", "group", "mode", "battery_pct"];

export class Sockets {
  /** GeoJSON has names where a binary frame has numbers, so these give flocks the same numbers. */
  private readonly flockNumbers = new Map<string, number>();
  private readonly lookNumbers = new Map<string, number>();
  private readonly flockLooks: Appearance[] = [];

  constructor(
    private readonly client: Client,
    readonly projection: Projection,
  ) {}

  /** `viewNow` gives the view that frames have as they arrive, since that may be changed. */
  drones(path: string, viewNow: () => FrameView, reader: Reader): LiveSocket<"binary"> {
    // Faults would drop, double and reorder rows, so the picture is of the true tracks.
    const parameters = { truth: true, fields: ["mode", "battery_pct"] };
    const socket: LiveSocket<"binary"> = new LiveSocket(this.client.url(`${path}/live`), {
      ...this.options(viewNow(), reader, parameters),
      encoding: "binary",
      onFrame: (frame) =>
        reader.onFrame(
          new Frame(frame, viewNow(), socket.names.looks).read(frame, this.projection),
        ),
    });
    return socket;
  }

  /** A socket whose view stays. `names` are those of a binary socket on the same flight. */
  open(path: string, view: FrameView, names: Names, reader: Reader): { close(): void } {
    if (view.per === "drone") return this.drones(path, () => view, reader);
    return new LiveSocket(this.client.url(`${path}/live`), {
      ...this.options(view, reader, { fields: FLOCK_FIELDS, decimals: 6 }),
      onFrame: (frame) => reader.onFrame(this.flockFrame(frame, view, names)),
    });
  }

  private options(
    view: FrameView,
    { from_frame, onConnection, onEnd, retries }: Reader,
    parameters: SocketParameters,
  ): Omit<Options, "encoding" | "onFrame"> {
    return {
      view: socketView(view, this.projection),
      parameters: { ...parameters, from_frame },
      token: () => this.client.token,
      fetch: (url) => this.client.fetch(url),
      onConnection,
      onEnd,
      retries,
    };
  }

  private flockFrame(sent: GeoJsonFrame, view: FrameView, names: Names): Frame {
    for (let flock = this.flockNumbers.size; flock < names.entries.length; flock++) {
      this.flockNumbers.set(names.flock(flock), flock);
    }
    // A flock that has just been spawned is left out until the binary socket has named it.
    const points = sent.features.filter(({ id }) => this.flockNumbers.has(id));
    const head = { ...sent, unix_ms: Date.parse(sent.time), count: points.length };
    const frame = new Frame(head, view, this.flockLooks);
    points.forEach(({ id, geometry: { coordinates }, properties }, row) => {
      const flock = properties as unknown as FlockProperties;
      const heading_deg = flock.course_deg + this.projection.convergence_deg(coordinates[0]);
      frame.setPosition(row, coordinates[0], coordinates[1], coordinates[2], this.projection);
      frame.setVelocity(row, flock.speed_mps, heading_deg, flock.climb_mps);
      frame.flock[row] = this.flockNumbers.get(id) ?? 0;
      frame.group[row] = flock.group;
      frame.looks[row] = this.lookNumber(flock);
      frame.mode[row] = MODES.indexOf(flock.mode);
      frame.battery_pct[row] = flock.battery_pct;
      if (frame.size) frame.size[row] = flock.drone_count;
    });
    return frame;
  }

  private lookNumber({ shape, color }: FlockProperties): number {
    const key = `${shape} ${color}`;
    const known = this.lookNumbers.get(key);
    if (known !== undefined) return known;
    this.lookNumbers.set(key, this.flockLooks.length);
    return this.flockLooks.push({ shape, color, flockable: true }) - 1;
  }
}
