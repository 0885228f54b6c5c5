/** Opens a simulation's socket in a view, and turns what it sends into frames. */

import { LiveSocket, type Names, type Options } from "swarmtrack-client";
import type { Client } from "../api/client";
import type { FromWorker, ToWorker } from "./flock-worker";
import { Frame } from "./frame";
import type { Projection } from "./projection";
import { type FrameView, socketView } from "./view";

export interface Reader extends Pick<Options, "onConnection" | "onEnd" | "retries"> {
  from_frame?: number;
  onFrame: (frame: Frame) => void;
}

export class Sockets {
  constructor(
    private readonly client: Client,
    readonly projection: Projection,
  ) {}

  /** `viewNow` gives the view that frames have as they arrive, since that may be changed. */
  drones(path: string, viewNow: () => FrameView, reader: Reader): LiveSocket<"binary"> {
    const { client, projection } = this;
    const socket: LiveSocket<"binary"> = new LiveSocket(client.url(`${path}/live`), {
      ...reader,
      encoding: "binary",
      view: socketView(viewNow(), projection),
      // Faults would drop, double and reorder rows, so the picture is of the true tracks.
      parameters: { truth: true, fields: ["mode", "battery_pct"], from_frame: reader.from_frame },
      token: () => client.token,
      fetch: (url) => client.fetch(url),
      onFrame: (frame) =>
        reader.onFrame(new Frame(frame, projection, viewNow(), socket.names.looks)),
    });
    return socket;
  }

  /** A socket whose view stays. `names` are those of a binary socket on the same flight. */
  open(path: string, view: FrameView, names: Names, reader: Reader): { close(): void } {
    if (view.per === "drone") return this.drones(path, () => view, reader);
    const { client, projection } = this;
    const worker = new Worker(new URL("./flock-worker.ts", import.meta.url), { type: "module" });
    let namedFlocks = 0;
    const tell = (socket?: ToWorker["socket"]): void => {
      namedFlocks = names.entries.length;
      worker.postMessage({ entries: [...new Set(names.entries)], socket } satisfies ToWorker);
    };
    worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
      if ("ending" in data) return reader.onEnd?.(data.ending, data.reason);
      if ("isConnected" in data) return reader.onConnection?.(data.isConnected);
      if (names.entries.length > namedFlocks) tell();
      reader.onFrame(new Frame(data.frame, projection, view, data.looks, data.size));
    };
    worker.onerror = () => reportError(new Error("the flocks cannot be read; reload the page"));
    tell({
      url: client.url(`${path}/live`).href,
      token: client.token,
      view: socketView(view, projection),
      parameters: { from_frame: reader.from_frame },
      retries: reader.retries,
    });
    return { close: () => worker.terminate() };
  }
}
