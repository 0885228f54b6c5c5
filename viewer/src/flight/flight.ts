/** The simulation on show: what the page knows of it, and what can be asked of it. */

import type { Ack, Command, Ending, FlightEvent, Names } from "swarmtrack-client";
import { type Client, hasStatus, simulationPath } from "../api/client";
import type { Mission, MissionFlock, Scene, Status } from "../api/types";
import { uniqueId } from "../storage";
import { Conditions } from "./conditions";
import { EventLog } from "./event-log";
import { LiveFrames } from "./live-frames";
import { Pads } from "./pads";
import { Playback } from "./playback";
import { Projection } from "./projection";
import { Replay } from "./replay";
import { Scenes } from "./scenes";
import { Sockets } from "./sockets";
import { type FlightSize, type Sight, viewFor } from "./view";

/** Scheduled commands and other clients change the flight too, and no message says so. */
const POLL_MS = 1000;

/** A large mission and its scene are asked for less often, to read no more than this. */
const POLLED_BYTES_PER_MS = 300;

/** A server that leaves a question open this long counts as not answering. */
const SILENCE_MS = 4000;

export interface Watcher {
  connected(isConnected: boolean): void;
  ended(ending: Ending, reason: string): void;
  replayFailed(error: unknown): void;
}

export class Flight {
  readonly names: Names;
  readonly projection: Projection;
  readonly playback: Playback;
  readonly scenes: Scenes;
  readonly replay: Replay;
  readonly pads: Pads;
  readonly log = new EventLog();
  readonly conditions = new Conditions();
  /** The mission as flown, as last read. The text has every digit, and outlasts the simulation. */
  missionText = "";
  mission!: Mission;
  /** The mission's flocks and the spawned ones, by name. */
  entries = new Map<string, MissionFlock>();
  ending: Ending | undefined;
  isConnected = true;
  /** Leads the id of each command from this page, to tell them from those of other clients. */
  commandPrefix = `viewer-${uniqueId()}-`;
  private readonly live: LiveFrames;
  private isClosed = false;
  private statusAsked_ms: number | undefined;
  /** Count the questions, so that an answer that a later one has overtaken is dropped. */
  private readonly asked = { status: 0, scene: 0 };

  static async open(client: Client, id: string, watcher: Watcher): Promise<Flight> {
    const path = simulationPath(id);
    const status = await client.json<Status>(path);
    const [scene, missionText] = await Promise.all([
      client.json<Scene>(`${path}/scene`),
      client.text(`${path}/mission`),
    ]);
    return new Flight(client, path, status, scene, missionText, watcher);
  }

  private constructor(
    private readonly client: Client,
    readonly path: string,
    public status: Status,
    scene: Scene,
    missionText: string,
    watcher: Watcher,
  ) {
    this.setMission(missionText);
    this.projection = new Projection(scene.origin);
    this.playback = new Playback(this.mission.sample_hz);
    this.scenes = new Scenes(scene);
    this.pads = new Pads(this.projection);
    const sockets = new Sockets(client, this.projection);
    this.replay = new Replay(client, sockets, this, (error) => watcher.replayFailed(error));
    this.live = new LiveFrames(sockets, path, viewFor(this.size, { metersPerPixel: Infinity }), {
      // The page says that it is trying, and its user decides when to give up.
      retries: Infinity,
      onFrame: (frame) => this.playback.add(frame),
      onConnection: (isConnected) => watcher.connected((this.isConnected = isConnected)),
      onEnd: (ending, reason) => void this.end(ending).then(() => watcher.ended(ending, reason)),
    });
    this.names = this.live.names;
    this.poll(() => this.readStatus());
    this.poll(() => this.readEvents());
    this.poll(() => this.readScene(), POLL_MS);
  }

  /** What is in force now. The picture may be of an earlier time. */
  get scene(): Scene {
    return this.scenes.newest;
  }

  get shownScene(): Scene {
    return this.playback.review ? this.scenes.at(this.playback.t_s) : this.scene;
  }

  get isOver(): boolean {
    return this.ending !== undefined || ["finished", "failed"].includes(this.status.state);
  }

  get isOnServer(): boolean {
    return this.ending !== "gone" && this.ending !== "deleted";
  }

  /** Commands act on the present, so none is sent while the picture is of the past. */
  get canSteer(): boolean {
    return !this.isOver && !this.playback.review;
  }

  /** A server that hangs keeps its sockets open, so only a question shows it. */
  get isSilent(): boolean {
    return !this.ending && performance.now() - (this.statusAsked_ms ?? Infinity) > SILENCE_MS;
  }

  entryOf(flock: number): MissionFlock | undefined {
    return this.entries.get(this.names.entries.at(flock)?.name ?? "");
  }

  close(): void {
    this.isClosed = true;
    this.live.close();
    this.replay.cancel();
  }

  /** Moves the picture's clock on, and asks for the frames that a camera needs. */
  advance(elapsed_s: number, sight: Sight): void {
    const { playback, status, live, replay } = this;
    playback.advance(elapsed_s, status, replay.progress !== undefined);
    const wanted = viewFor(this.size, sight, live.view);
    live.want(wanted, status.state === "running");
    replay.keepUp(wanted);
  }

  /** The nearest height that a command may name. */
  withinAirspace(up_m: number): number {
    const { floor_m, ceiling_m } = this.mission.airspace;
    return Math.min(ceiling_m, Math.max(floor_m, Math.round(up_m)));
  }

  async command(command: Command): Promise<Ack> {
    const body = { ...command, id: this.commandPrefix + uniqueId() };
    const ack = await this.client.json<Ack>(`${this.path}/commands`, { body });
    // The command has applied, whether or not this is answered.
    await this.readScene().catch(() => undefined);
    return ack;
  }

  async pace(body: { paused?: boolean; time_scale?: number }): Promise<void> {
    const status = await this.client.json<Status>(this.path, { method: "PATCH", body });
    this.asked.status++;
    if (!this.ending) this.status = status;
  }

  /** The mission up to this moment. If the simulation is gone, up to when the page last read it. */
  async missionNow(): Promise<string> {
    if (this.ending) return this.missionText;
    // Another run may have taken the id, and its mission is not this flight's.
    const [text, { run }] = await Promise.all([
      this.client.text(`${this.path}/mission`),
      this.client.json<Status>(this.path),
    ]);
    if (run === this.status.run) this.setMission(text);
    return this.missionText;
  }

  private get size(): FlightSize {
    let flocks = 0;
    for (const { copies } of this.entries.values()) flocks += copies;
    return { drones: this.status.drone_count, flocks, sample_hz: this.mission.sample_hz };
  }

  private setMission(text: string): void {
    [this.missionText, this.mission] = [text, JSON.parse(text) as Mission];
    const spawned = this.mission.commands.flatMap(({ flock }) => flock ?? []);
    this.entries = new Map([...this.mission.flocks, ...spawned].map((it) => [it.name, it]));
  }

  /** The server forgets a finished simulation in time, so its last state is read at once. */
  private async end(ending: Ending): Promise<void> {
    if (ending === "finished" || ending === "failed") {
      await Promise.allSettled([this.readStatus(), this.readEvents(), this.readScene()]);
    }
    this.ending = ending;
    this.status = { ...this.status, state: ending === "failed" ? "failed" : "finished" };
  }

  /** `read` may return how long to wait before the next time, if that is longer than usual. */
  private poll(read: () => Promise<number | void>, wait_ms = 0): void {
    setTimeout(() => {
      if (this.isClosed || this.ending) return;
      // The socket reports a server that is away.
      if (!this.isConnected) return this.poll(read, POLL_MS);
      read().then(
        (next_ms) => this.poll(read, Math.max(POLL_MS, next_ms ?? 0)),
        () => this.poll(read, POLL_MS),
      );
    }, wait_ms);
  }

  private async readStatus(): Promise<void> {
    const turn = ++this.asked.status;
    this.statusAsked_ms ??= performance.now();
    const status = await this.client.json<Status>(this.path);
    this.statusAsked_ms = undefined;
    const isCurrent = turn === this.asked.status && status.run === this.status.run;
    if (isCurrent && !this.ending) this.status = status;
  }

  private async readScene(): Promise<number> {
    const turn = ++this.asked.scene;
    const [scene] = await Promise.all([this.client.text(`${this.path}/scene`), this.missionNow()]);
    if (turn === this.asked.scene) this.scenes.add(JSON.parse(scene) as Scene);
    return (scene.length + this.missionText.length) / POLLED_BYTES_PER_MS;
  }

  /** Over HTTP, since a socket has no events from before it opened. */
  private async readEvents(): Promise<void> {
    const path = `${this.path}/events?run=${this.status.run}`;
    type Answer = { events: FlightEvent[] };
    const { events } = await this.client
      .json<Answer>(this.log.count > 0 ? `${path}&after=${this.log.count}` : path)
      .catch((error: unknown) => {
        // Some have left the server's log, so the page takes those that remain.
        if (hasStatus(error, 410)) return this.client.json<Answer>(path);
        throw error;
      });
    const fresh = events.filter(({ n }) => n > this.log.count);
    if (fresh.length === 0) return;
    this.log.add(fresh);
    this.conditions.add(fresh);
    this.pads.addEvents(fresh);
  }
}
