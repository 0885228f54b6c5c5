/** One WebSocket from its opening to its close. It joins chunks into whole frames and events. */

import { type Chunk, readChunk } from "./chunk.js";
import type {
  Ack,
  BinaryFrame,
  ErrorMessage,
  FlightEvent,
  GeoJsonFrame,
  Point,
  ViewAck,
} from "./messages.js";
import type { NamesMessage } from "./names.js";
import type { WebSocketLike } from "./options.js";

export type Reply = Ack | ViewAck | ErrorMessage;

export interface Listener {
  opened?(): void;
  names(names: NamesMessage): void;
  frame(frame: GeoJsonFrame | BinaryFrame): void;
  event?(event: FlightEvent): void;
  reply?(reply: Reply): void;
  closed(code: number, reason: string): void;
}

/** An event has these only if it comes in several chunks. */
interface ChunkIndex {
  chunk?: number;
  chunks?: number;
}

type TextMessage =
  | (GeoJsonFrame & ChunkIndex)
  | ({ type: "event" } & FlightEvent & ChunkIndex)
  | ({ type: "names" } & NamesMessage)
  | Reply;

export class Connection {
  isOpen = false;
  private isAbandoned = false;
  private failure = "";
  // The chunks so far of the frame or the event that is arriving.
  private columns: Chunk[] = [];
  private features: Point[][] = [];
  private eventDrones: string[][] = [];

  constructor(
    private readonly socket: WebSocketLike,
    private readonly listener: Listener,
  ) {
    socket.binaryType = "arraybuffer";
    socket.addEventListener("open", () => {
      if (this.isAbandoned) return socket.close();
      this.isOpen = true;
      listener.opened?.();
    });
    socket.addEventListener("message", ({ data }) => {
      if (this.isAbandoned) return;
      if (typeof data === "string") this.readText(JSON.parse(data) as TextMessage);
      else this.readBinary(data as ArrayBuffer);
    });
    socket.addEventListener("error", (event) => {
      // Node says what went wrong, and browsers do not.
      if ("message" in event) this.failure = String(event.message);
      // Node's own WebSocket reports no close after a failed handshake.
      if (!this.isOpen) this.reportClose(1006, "");
    });
    socket.addEventListener("close", ({ code, reason }) => this.reportClose(code, reason));
  }

  send(message: object): void {
    this.socket.send(JSON.stringify(message));
  }

  /** Closes it. The listener hears nothing more. */
  abandon(): void {
    // Browsers log a failure for a socket that is closed before it opens, so that waits.
    if (this.isOpen) this.socket.close();
    [this.isAbandoned, this.isOpen] = [true, false];
  }

  private reportClose(code: number, reason: string): void {
    if (this.isAbandoned) return;
    [this.isAbandoned, this.isOpen] = [true, false];
    this.listener.closed(code, reason || this.failure || "the connection broke");
  }

  private readBinary(buffer: ArrayBuffer): void {
    const [{ chunk, chunks, ...head }, columns] = readChunk(buffer);
    this.columns.push(columns);
    if (chunk + 1 < chunks) return;
    const count = this.columns.reduce((sum, { count }) => sum + count, 0);
    this.listener.frame({ ...head, count, chunks: this.columns.splice(0) });
  }

  /** A type that a later server adds is ignored. */
  private readText(message: TextMessage): void {
    switch (message.type) {
      case "FeatureCollection": {
        const { chunk = 0, chunks = 1, ...frame } = message;
        this.features.push(frame.features);
        if (chunk + 1 < chunks) return;
        return this.listener.frame({ ...frame, features: this.features.splice(0).flat() });
      }
      case "event": {
        const { chunk = 0, chunks = 1, ...event } = message;
        this.eventDrones.push(event.drones);
        if (chunk + 1 < chunks) return;
        return this.listener.event?.({ ...event, drones: this.eventDrones.splice(0).flat() });
      }
      case "names":
        return this.listener.names(message);
      case "ack":
      case "view":
      case "error":
        return this.listener.reply?.(message);
    }
  }
}
