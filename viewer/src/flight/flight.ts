/** The simulation on show: its frames, its scene, and what can be asked of it. */

import {
  type Command,
  type Ending,
  type FlightEvent,
  LiveSocket,
  type Names,
} from "swarmtrack-client";
import { type Client, simulationPath } from "../api/client";
import type { Mission, Scene, Status } from "../api/types";
import { Frame } from "./frame";
import { Projection } from "./projection";
import { Playback } from "./playback";

/** Scheduled commands and other clients change the scene too, and no message says so. */
const REFRESH_MS = 1000;

export interface Watcher {
  event(event: FlightEvent): void;
  connected(isConnected: boolean): void;
  ended(ending: Ending, reason: string): void;
}

export class Flight {
  readonly names: Names;
  readonly playback = new Playback();
  readonly projection: Projection;
  /** Whether this page has sent it a command. */
  isSteered = false;
  isConnected = true;
  private hasEnded = false;
  private asked = 0;
  private readonly socket: LiveSocket<"binary">;

  static async open(client: Client, id: string, watcher: Watcher): Promise<Flight> {
    const path = simulationPath(id);
    const [status, scene, mission] = await Promise.all([
      client.json<Status>(path),
      client.json<Scene>(`${path}/scene`),
      client.json<Mission>(`${path}/mission`),
    ]);
    return new Flight(client, path, status, scene, mission, watcher);
  }

  private constructor(
    private readonly client: Client,
    readonly path: string,
    public status: Status,
    public scene: Scene,
    readonly mission: Mission,
    watcher: Watcher,
  ) {
    this.projection = new Projection(scene.origin);
    this.socket = new LiveSocket(client.url(`${path}/live`), {
      encoding: "binary",
      // Faults would drop, double and reorder rows, so the picture is of the true tracks.
      parameters: { truth: true, events: true },
      token: () => client.token,
      fetch: (url) => client.fetch(url),
      // The page says that it is trying, and its user decides when to give up.
      retries: Infinity,
      onFrame: (frame) => this.playback.add(new Frame(frame, this.projection)),
      onEvent: (event) => watcher.event(event),
      onConnection: (isConnected) => watcher.connected((this.isConnected = isConnected)),
      onEnd: (ending, reason) => {
        this.close();
        this.status = { ...this.status, state: ending === "failed" ? "failed" : "finished" };
        watcher.ended(ending, reason);
      },
    });
    this.names = this.socket.names;
    this.keepFresh();
  }

  close(): void {
    this.hasEnded = true;
    this.socket.close();
  }

  /** The nearest height that a command may name. */
  withinBand(up_m: number): number {
    const { floor_m, ceiling_m } = this.mission.airspace;
    return Math.min(ceiling_m, Math.max(floor_m, Math.round(up_m)));
  }

  async command(command: Command): Promise<void> {
    await this.client.send(`${this.path}/commands`, { body: command });
    this.isSteered = true;
    await this.refresh();
  }

  async pace(body: { paused?: boolean; time_scale?: number }): Promise<void> {
    this.status = await this.client.json<Status>(this.path, { method: "PATCH", body });
    await this.refresh();
  }

  /** An answer that a later question has overtaken is dropped. */
  private async refresh(): Promise<void> {
    const turn = ++this.asked;
    const answers = await Promise.all([
      this.client.json<Status>(this.path),
      this.client.json<Scene>(`${this.path}/scene`),
    ]);
    if (turn === this.asked && !this.hasEnded) [this.status, this.scene] = answers;
  }

  private keepFresh(): void {
    setTimeout(() => {
      if (this.hasEnded) return;
      if (!this.isConnected || document.hidden) return this.keepFresh();
      // The socket reports a server that is away.
      const again = (): void => this.keepFresh();
      this.refresh().then(again, again);
    }, REFRESH_MS);
  }
}
