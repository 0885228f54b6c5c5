/**
 * Gets frames that the recording lacks: those from before the page joined, those that were thinned
 * away, and those outside the view of their time. A flight follows from its mission and commands,
 * so the server flies it again as fast as it can, in a simulation that is deleted afterward.
 */

import { type Client, simulationPath } from "../api/client";
import type { Scene, Status } from "../api/types";
import { withFields } from "../mission/resolved";
import { uniqueId } from "../storage";
import type { Flight } from "./flight";
import type { Sockets } from "./sockets";
import { type FrameView, covers, widened } from "./view";

export const REPLAY_ID_PREFIX = "viewer-replay-";

/** The timeline and the camera must rest this long first, so that a drag starts no simulations. */
const REST_MS = 300;
const PROGRESS_PERIOD_MS = 500;
const FASTEST_TIME_SCALE = 10_000;

/** What a server keeps for a slow reader by default. A longer clip might lose its start. */
const KEPT_POSITIONS = 100_000;
const FEWEST_FRAMES = 15;
const MOST_FRAMES = 600;

interface Clip {
  from_s: number;
  until_s: number;
  view: FrameView;
  abort: AbortController;
  isLoading: boolean;
}

export class Replay {
  /** While the picture waits for frames, how far the server has come, from 0 to 1. */
  progress: number | undefined;
  private clip: Clip | undefined;
  private missed: { key: string; since_ms: number } | undefined;

  constructor(
    private readonly client: Client,
    private readonly sockets: Sockets,
    private readonly flight: Flight,
    private readonly onFailure: (error: unknown) => void,
  ) {}

  /** Call it for each picture, with the view that the camera needs. */
  keepUp(wanted: FrameView): void {
    const { review, span, t_s } = this.flight.playback;
    const { clip } = this;
    const isInClip = clip && clip.from_s <= t_s && t_s <= clip.until_s && covers(clip.view, wanted);
    if (!review || !isInClip) this.cancel();
    const isMissing =
      review && span && (t_s < span.from.t_s || span.isGap || !covers(span.to.view, wanted));
    // A clip that has failed, or that left a gap, is not tried again until the picture has left it.
    if (!isMissing || this.clip?.isLoading === false) {
      [this.progress, this.missed] = [undefined, undefined];
      return;
    }
    this.progress ??= 0;
    if (this.clip) return;
    const key = JSON.stringify([t_s, wanted], (_, value: unknown) =>
      typeof value === "number" ? Math.round(value) : value,
    );
    if (this.missed?.key !== key) this.missed = { key, since_ms: performance.now() };
    else if (performance.now() - this.missed.since_ms > REST_MS) this.start(t_s, widened(wanted));
  }

  cancel(): void {
    this.clip?.abort.abort();
    [this.clip, this.progress] = [undefined, undefined];
  }

  private start(t_s: number, view: FrameView): void {
    const { mission, status, playback } = this.flight;
    const step_s = view.every / mission.sample_hz;
    const from_frame = Math.max(0, Math.ceil(t_s / step_s) - 2) * view.every;
    const from_s = from_frame / mission.sample_hz;
    const kept = KEPT_POSITIONS / Math.max(1, status.drone_count);
    const frames = Math.max(FEWEST_FRAMES, Math.min(MOST_FRAMES, kept));
    // The clip's last scene stands for all of it, so it ends before a thing comes or goes.
    const changes_s = mission.commands
      .filter((command) => ["add", "remove"].includes(command.do) && command.at_s > t_s)
      .reduce((first_s, { at_s }) => Math.min(first_s, at_s - 0.2), Infinity);
    const wanted_s = Math.max(t_s + step_s, Math.min(changes_s, from_s + frames * step_s));
    const end_s = Math.min(playback.end_s, wanted_s);
    const lastFrame_s = Math.floor(end_s / step_s + 1e-6) * step_s;
    const abort = new AbortController();
    const clip = { from_s, until_s: Math.max(t_s, lastFrame_s), view, abort, isLoading: true };
    this.clip = clip;
    this.load(clip, from_frame, end_s)
      .catch((error: unknown) => abort.signal.aborted || this.onFailure(error))
      .finally(() => (clip.isLoading = false));
  }

  private async load(clip: Clip, from_frame: number, duration_s: number): Promise<void> {
    const { client, flight } = this;
    const id = REPLAY_ID_PREFIX + uniqueId();
    const path = simulationPath(id);
    await client.send(`v1/simulations?id=${id}&paused=true&time_scale=${FASTEST_TIME_SCALE}`, {
      body: withFields(flight.missionText, { duration_s }),
    });
    let socket: { close(): void } | undefined;
    let timer: number | undefined;
    let isReleased = false;
    const release = (): void => {
      if (isReleased) return;
      isReleased = true;
      clearTimeout(timer);
      socket?.close();
      client.sendAndForget(path, { method: "DELETE" });
    };
    try {
      clip.abort.signal.throwIfAborted();
      await new Promise<void>((resolve, reject) => {
        // At once, since a page that is closing runs nothing later.
        clip.abort.signal.onabort = () => (release(), reject(new Error("it was canceled")));
        const showProgress = ({ t_s }: Status): void => {
          if (isReleased) return;
          if (this.progress !== undefined) this.progress = Math.min(1, t_s / duration_s);
          const ask = (): void => void client.json<Status>(path).then(showProgress, reject);
          timer = window.setTimeout(ask, PROGRESS_PERIOD_MS);
        };
        socket = this.sockets.open(path, clip.view, flight.names, {
          from_frame,
          retries: 0,
          onConnection: () => {
            const call = { method: "PATCH", body: { paused: false } };
            client.json<Status>(path, call).then(showProgress, reject);
          },
          onFrame: (frame) => flight.playback.add(frame),
          onEnd: (ending, reason) =>
            ending === "finished" ? resolve() : reject(new Error(reason)),
        });
      });
      flight.scenes.addEarlier(await client.json<Scene>(`${path}/scene`), clip.from_s);
    } finally {
      release();
    }
  }
}
