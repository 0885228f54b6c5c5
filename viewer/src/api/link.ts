/** One simulation's WebSocket, which comes back by itself and resumes where it left off. */

import { type Chunk, readChunk } from "./chunk";
import { type Client, Problem, simulationPath } from "./client";
import type { NamesMessage } from "./names";
import type { FlightEvent, Status } from "./types";

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 4000;

/** `gone`: the server no longer knows the flight, as after a restart. */
export type Ending = "finished" | "deleted" | "failed" | "gone";

const ENDINGS: Partial<Record<number, Ending>> = {
  1000: "finished",
  1011: "failed",
  4000: "deleted",
};

export interface Listener {
  frame(chunks: Chunk[]): void;
  names(names: NamesMessage): void;
  event(event: FlightEvent): void;
  connected(isConnected: boolean): void;
  ended(ending: Ending, reason: string): void;
}

export class Link {
  private socket: WebSocket | undefined;
  private lastFrame = -1;
  private retry_ms = FIRST_RETRY_MS;
  private eventDrones: string[] = [];
  private isClosed = false;

  constructor(
    private readonly client: Client,
    private readonly id: string,
    private readonly listener: Listener,
  ) {
    this.open("");
  }

  close(): void {
    this.isClosed = true;
    const socket = this.socket;
    if (!socket) return;
    socket.onmessage = socket.onclose = null;
    // Browsers log a failure for a socket that is closed before it opens.
    if (socket.readyState === WebSocket.CONNECTING) socket.onopen = () => socket.close();
    else socket.close();
  }

  private open(resume: string): void {
    // Faults would drop, double and reorder rows, so the picture is of the true tracks.
    const path = `${simulationPath(this.id)}/live?encoding=binary&truth=true&events=true${resume}`;
    const socket = (this.socket = this.client.socket(path));
    let chunks: Chunk[] = [];
    socket.onopen = () => this.listener.connected(true);
    socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
      if (typeof data === "string") return this.hear(data);
      const chunk = readChunk(data);
      if (chunks.push(chunk) < chunk.chunks) return;
      if (chunk.frame > this.lastFrame) this.listener.frame(chunks);
      [chunks, this.lastFrame, this.retry_ms] = [[], chunk.frame, FIRST_RETRY_MS];
    };
    socket.onclose = ({ code, reason }) => {
      const ending = ENDINGS[code];
      if (ending) return this.listener.ended(ending, reason);
      this.listener.connected(false);
      this.retryLater();
    };
  }

  private hear(text: string): void {
    const message = JSON.parse(text) as { type: string } & NamesMessage & FlightEvent;
    if (message.type === "names") this.listener.names(message);
    if (message.type !== "event") return;
    const { chunk = 0, chunks = 1 } = message;
    this.eventDrones = chunk > 0 ? this.eventDrones.concat(message.drones) : message.drones;
    if (chunk === chunks - 1) this.listener.event({ ...message, drones: this.eventDrones });
  }

  private retryLater(): void {
    setTimeout(() => void this.retry(), this.retry_ms);
    this.retry_ms = Math.min(2 * this.retry_ms, LONGEST_RETRY_MS);
  }

  /** A browser hides why a socket was refused, so the status is asked for first. */
  private async retry(): Promise<void> {
    if (this.isClosed) return;
    const status = await this.client
      .json<Status>(simulationPath(this.id))
      .catch((error: unknown) => (error instanceof Problem ? error.status : 0));
    if (this.isClosed as boolean) return;
    if (status === 404 || (typeof status === "object" && status.frame < this.lastFrame)) {
      this.listener.ended("gone", "");
    } else if (typeof status === "number") {
      this.retryLater();
    } else {
      this.open(this.lastFrame >= status.first_frame ? `&from_frame=${this.lastFrame}` : "");
    }
  }
}
