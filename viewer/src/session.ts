/** Which simulation the page shows. One that the page started is stopped when the page moves on. */

import type { Ending, FlightEvent } from "swarmtrack-client";
import { type Client, Problem, simulationPath } from "./api/client";
import type { Status } from "./api/types";
import { Flight } from "./flight/flight";
import { attempt, clearNotice, notify } from "./panels/notice";

/** So that the last picture can be seen, and a very short mission cannot spin. */
const REPLAY_DELAY_MS = 2500;

export interface Source {
  title: string;
  text: string;
  /** An example starts over at its end, unless it has been steered. */
  isExample?: boolean;
}

export class Session {
  flight: Flight | undefined;
  /** Of a simulation that this page started. */
  source: Source | undefined;
  readonly onFlight: ((flight: Flight) => void)[] = [];
  readonly onEvent: ((event: FlightEvent) => void)[] = [];
  private queue: Promise<unknown> = Promise.resolve();

  constructor(readonly client: Client) {
    addEventListener("pagehide", () => this.leave());
    addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
  }

  /** The flight on show goes on if the mission is refused. */
  fly(source: Source): Promise<void> {
    return this.inTurn(async () => {
      const { id } = await this.client.json<Status>("v1/simulations", { body: source.text });
      await this.show(id, source).catch((error: unknown) => {
        this.stop(id);
        throw error;
      });
      if (location.hash.startsWith("#simulation=")) history.replaceState(null, "", "#");
    });
  }

  attach(id: string): Promise<void> {
    return this.inTurn(() =>
      this.show(id, id === this.flight?.status.id ? this.source : undefined),
    );
  }

  private inTurn(change: () => Promise<void>): Promise<void> {
    const done = this.queue.then(change);
    this.queue = done.catch(() => undefined);
    return done;
  }

  private async show(id: string, source: Source | undefined): Promise<void> {
    const flight: Flight = await Flight.open(this.client, id, {
      event: (event) => this.onEvent.forEach((tell) => tell(event)),
      connected: (isConnected) => {
        if (isConnected) clearNotice("link");
        else notify("The connection to the server is lost. Trying again…", { topic: "link" });
      },
      ended: (ending, reason) => attempt(() => this.ended(flight, ending, reason)),
    });
    if (id === this.flight?.status.id) this.flight.close();
    else this.leave();
    [this.flight, this.source] = [flight, source];
    clearNotice("link");
    this.onFlight.forEach((tell) => tell(flight));
  }

  private leave(): void {
    this.flight?.close();
    if (this.flight && this.source) this.stop(this.flight.status.id);
  }

  private stop(id: string): void {
    // It may be gone already, and a page that is closing can tell nobody.
    const call = { method: "DELETE", keepalive: true };
    this.client.send(simulationPath(id), call).catch(() => undefined);
  }

  private async ended(flight: Flight, ending: Ending, reason: string): Promise<void> {
    const source = this.source;
    if (ending === "gone" || ending === "deleted") this.source = undefined;
    if (ending === "finished" && source?.isExample && !flight.isSteered) {
      await new Promise((resume) => setTimeout(resume, REPLAY_DELAY_MS));
      await this.queue;
      if (this.flight === flight) await this.fly(source);
      return;
    }
    if (ending === "gone" && (await this.recover(flight, source))) {
      return notify("The server restarted, so the mission has begun again.");
    }
    const text = {
      finished: "The mission is over. Its tracks are under Export.",
      deleted: "This simulation was deleted on the server.",
      failed: `The simulation failed: ${reason || "the server's log says why"}.`,
      refused: `The server refused to show this simulation: ${reason}.`,
      lost: `The connection to the server is lost: ${reason}.`,
      gone: "The server no longer has this simulation. Choose another under Missions.",
    }[ending];
    notify(text, { topic: "link", action: source && ["Fly again", () => this.fly(source)] });
  }

  private async recover(flight: Flight, source: Source | undefined): Promise<boolean> {
    try {
      await (source ? this.fly(source) : this.attach(flight.status.id));
      return true;
    } catch (error) {
      if (error instanceof Problem && error.status === 404) return false;
      throw error;
    }
  }
}
