/**
 * A simulation's new frames, in a view that follows the camera.
 *
 * One binary socket stays open throughout, for the names and to tell how the simulation ends. Only
 * GeoJSON has a view per flock, so that takes a second socket, while the first is sent no drones.
 */

import type { LiveSocket, Names } from "swarmtrack-client";
import type { Reader, Sockets } from "./sockets";
import { type FrameView, fits, socketView, widened } from "./view";

/** A box with no area. */
const NO_DRONES: FrameView = {
  per: "drone",
  every: 1,
  box: { west: 0, south: 0, east: 0, north: 0 },
};

const binaryViewFor = (view: FrameView): FrameView => (view.per === "flock" ? NO_DRONES : view);

export class LiveFrames {
  readonly names: Names;
  private readonly drones: LiveSocket<"binary">;
  private flocks: { close(): void } | undefined;
  private newestOnly: { close(): void } | undefined;
  /** The view that the binary socket's frames have. */
  private binaryView: FrameView;
  private hasNames = false;
  private isChanging = false;
  private isClosed = false;

  constructor(
    private readonly sockets: Sockets,
    private readonly path: string,
    public view: FrameView,
    private readonly reader: Reader,
  ) {
    this.binaryView = binaryViewFor(view);
    this.drones = sockets.drones(path, () => this.binaryView, {
      ...reader,
      onFrame: (frame) => {
        if (!this.hasNames && this.view.per === "flock") this.openFlocks();
        this.hasNames = true;
        if (frame.view !== NO_DRONES && this.view.per === "drone") reader.onFrame(frame);
      },
    });
    this.names = this.drones.names;
  }

  /** Call it as often as you like: it changes the view only if that no longer fits. */
  want(wanted: FrameView, isRunning: boolean): void {
    if (this.isClosed || this.isChanging || !this.hasNames || fits(this.view, wanted)) return;
    const isOtherKind = wanted.per !== this.view.per;
    this.view = widened(wanted);
    this.newestOnly?.close();
    this.flocks?.close();
    if (this.view.per === "flock") this.openFlocks();
    else if (isOtherKind || !isRunning) this.readNewest();

    const next = binaryViewFor(this.view);
    this.isChanging = true;
    this.drones
      .setView(socketView(next, this.sockets.projection))
      // The socket has ended, which it reports itself.
      .then(
        () => (this.binaryView = next),
        () => undefined,
      )
      .finally(() => (this.isChanging = false));
  }

  close(): void {
    this.isClosed = true;
    for (const socket of [this.drones, this.flocks, this.newestOnly]) socket?.close();
  }

  private openFlocks(): void {
    const { onFrame, retries } = this.reader;
    this.flocks = this.sockets.open(this.path, this.view, this.names, { onFrame, retries });
    if (this.view.every > 1) this.readNewest();
  }

  /** A socket never repeats a frame, so only a new one shows the present in another view. */
  private readNewest(): void {
    const socket = this.sockets.open(this.path, { ...this.view, every: 1 }, this.names, {
      retries: 2,
      onFrame: (frame) => (socket.close(), this.reader.onFrame(frame)),
    });
    this.newestOnly = socket;
  }
}
