/** A simulation's socket, which comes back after a break and goes on where it left off. */

import { Connection, type Reply } from "./connection.js";
import { Endpoint, type Failure, type KeptFrames, type Query } from "./endpoint.js";
import type { Ack, Command, Encoding, Frames, View, ViewAck } from "./messages.js";
import { Names } from "./names.js";
import type { Ending, Options } from "./options.js";

const DEFAULT_RETRIES = 20;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 4000;
const MAX_UNANSWERED = 1000;
const NEWEST_FRAME_TIMEOUT_MS = 30_000;

/** The close codes after which connecting again would not help. */
const ENDINGS: Partial<Record<number, Ending>> = {
  1000: "finished",
  1009: "refused",
  1011: "failed",
  4000: "deleted",
};

/** The server refused a command or a view, which changed nothing. */
export class Refusal extends Error {
  override name = "Refusal";
}

interface Pending {
  message: object;
  /** Only if the message is a view. */
  view?: View;
  resolve(reply: Reply): void;
  reject(error: Error): void;
}

export class LiveSocket<E extends Encoding = "geojson"> {
  /** The names behind the numbers in binary frames. */
  readonly names = new Names();
  private readonly endpoint: Endpoint;
  private readonly query: Query;
  /** The last view that the server accepted. */
  private view: View;
  private connection: Connection | undefined;
  /** Oldest first, which is the order of their replies. */
  private readonly unanswered: Pending[] = [];
  /** The run that the frames so far are from. Their numbers mean nothing in another. */
  private run: string | undefined;
  /** The number of the last frame that was delivered. */
  private lastFrame: number | undefined;
  /** No frame before this one is wanted. It is unset until it is known where frames start. */
  private earliestFrame: number | undefined;
  private lastEvent = 0;
  /** The retries since the last frame. */
  private failures = 0;
  private retryTimer: ReturnType<typeof setTimeout> | undefined;
  /** Why nothing more will come. */
  private endReason: string | undefined;

  /** Connects to `…/v1/simulations/{id}/live` or `…/v1/live?…`, by an http or a ws address. */
  constructor(
    url: string | URL,
    private readonly options: Options<E> = {},
  ) {
    this.endpoint = new Endpoint(url, options);
    const { from_frame, run, ...query }: Query = { ...this.endpoint.query, ...options.parameters };
    this.query = { ...query, encoding: options.encoding };
    this.view = structuredClone(options.view ?? this.endpoint.view);
    if (query.encoding && query.encoding !== (options.encoding ?? "geojson")) {
      throw new TypeError("give the encoding as an option, not in the URL");
    }
    if (options.encoding === "binary" && this.view.per === "flock") {
      throw new TypeError('per: "flock" needs the encoding "geojson"');
    }
    this.run = run === undefined ? undefined : String(run);
    this.earliestFrame = from_frame === undefined ? undefined : Number(from_frame);
    this.connect(this.earliestFrame);
  }

  /** Replaces the view. A bad one rejects with a `Refusal`, and the old view stays. */
  async setView(view: View): Promise<ViewAck> {
    const copy = structuredClone(view);
    return (await this.request({ view: copy }, copy)) as ViewAck;
  }

  /**
   * Resolves with the command's ack, or rejects with a `Refusal`. After a break it is sent again
   * under the same id, so it is applied once.
   */
  async command(command: Command): Promise<Ack> {
    const id = command.id ?? crypto.getRandomValues(new Uint32Array(3)).join("-");
    // A copy as it will be sent, so that what cannot be sent fails here and not in the queue.
    return (await this.request(JSON.parse(JSON.stringify({ ...command, id })) as object)) as Ack;
  }

  /**
   * The newest frame in the present view, read on a second socket. The first never repeats a frame,
   * so this is how a map fills a new view while the simulation is paused or over.
   */
  async newestFrame(): Promise<Frames[E]> {
    if (!this.endpoint.outlivesSocket) {
      throw new Error("a second socket on /v1/live would start another simulation");
    }
    const socket = this.endpoint.socket({ ...this.query, ...this.view, every: 1, events: false });
    return new Promise((resolve, reject) => {
      const finish = (): void => (clearTimeout(timer), connection.abandon());
      const fail = (reason: string): void => (finish(), reject(new Error(reason)));
      const timer = setTimeout(() => fail("the server sent no frame"), NEWEST_FRAME_TIMEOUT_MS);
      const connection = new Connection(socket, {
        names: (names) => this.names.learn(names),
        frame: (frame) => (finish(), resolve(frame as Frames[E])),
        closed: (_, reason) => fail(reason),
      });
    });
  }

  /** Closes it for good. Commands and views that have no answer yet are rejected. */
  close(): void {
    this.stop("the socket was closed");
  }

  private request(message: object, view?: View): Promise<Reply> {
    return new Promise((resolve, reject) => {
      if (this.endReason !== undefined) throw new Error(this.endReason);
      if (this.unanswered.length >= MAX_UNANSWERED) {
        throw new Error(`${MAX_UNANSWERED} messages have no answer yet: wait for some`);
      }
      this.unanswered.push({ message, view, resolve, reject });
      if (this.connection?.isOpen) this.connection.send(message);
    });
  }

  private connect(from_frame: number | undefined): void {
    let hasOpened = false;
    // Before it closes, the server may send an error that says more than the close can.
    let lastWords: string | undefined;
    const socket = this.endpoint.socket({ ...this.query, ...this.view, from_frame, run: this.run });
    const connection: Connection = new Connection(socket, {
      opened: () => {
        hasOpened = true;
        this.unanswered.forEach(({ message }) => connection.send(message));
        this.options.onConnection?.(true);
      },
      names: (names) => {
        this.run ??= names.run;
        this.names.learn(names);
      },
      frame: (frame) => {
        if ("run" in frame) this.run ??= frame.run;
        this.failures = 0;
        this.deliver(frame as Frames[E]);
      },
      event: (event) => {
        if (event.n <= this.lastEvent) return;
        this.lastEvent = event.n;
        this.options.onEvent?.(event);
      },
      reply: (reply) => {
        const request = this.unanswered.shift();
        if (request) this.settle(request, reply);
        else if (reply.type === "error") lastWords = reply.detail;
      },
      closed: (code, reason) => {
        const ending = ENDINGS[code];
        if (ending) return this.end(ending, lastWords ?? reason);
        if (!this.endpoint.outlivesSocket) return this.end(hasOpened ? "lost" : "refused", reason);
        this.retryLater(reason, hasOpened);
        if (this.endReason === undefined) this.options.onConnection?.(false);
      },
    });
    this.connection = connection;
  }

  private deliver(frame: Frames[E]): void {
    const wanted = this.nextWantedFrame() ?? frame.frame;
    // A resumed connection starts with a frame that has been delivered.
    if (frame.frame < wanted) return;
    // The server's own count leaves out what was lost between two connections.
    const skipped = Math.max(0, Math.floor((frame.frame - wanted) / this.every()));
    [this.lastFrame, this.earliestFrame] = [frame.frame, frame.frame + 1];
    this.options.onFrame?.({ ...frame, skipped });
  }

  private settle(request: Pending, reply: Reply): void {
    if (reply.type === "error") return request.reject(new Refusal(reply.detail));
    if (reply.type === "view" && request.view) {
      // If frames are owed from a break, the next one to be delivered still counts them.
      const first = Math.min(reply.from_frame, this.nextWantedFrame() ?? Infinity);
      [this.view, this.earliestFrame] = [request.view, Math.max(first, this.earliestFrame ?? 0)];
    }
    request.resolve(reply);
  }

  private every(): number {
    return this.view.every ?? 1;
  }

  private nextWantedFrame(): number | undefined {
    if (this.earliestFrame === undefined) return undefined;
    return Math.ceil(this.earliestFrame / this.every()) * this.every();
  }

  private retryLater(reason: string, hadOpened: boolean): void {
    if (this.failures >= (this.options.retries ?? DEFAULT_RETRIES)) return this.end("lost", reason);
    const wait_ms = Math.min(FIRST_RETRY_MS * 2 ** this.failures++, LONGEST_RETRY_MS);
    this.retryTimer = setTimeout(() => void this.retry(hadOpened), wait_ms);
  }

  /** A browser hides why a socket was refused, so this asks over HTTP before it connects. */
  private async retry(hadOpened: boolean): Promise<void> {
    const kept = await this.endpoint.keptFrames();
    const refusal =
      "status" in kept || hadOpened ? undefined : await this.endpoint.checkView(this.view);
    if (this.endReason !== undefined) return;
    if ("status" in kept) this.handleFailure(kept, hadOpened);
    else if (refusal) this.handleFailure(refusal, hadOpened);
    else this.resume(kept);
  }

  private handleFailure({ status, detail }: Failure, hadOpened: boolean): void {
    if (status === 404) this.end("gone", detail);
    else if ([400, 401, 403, 422].includes(status)) this.end("refused", detail);
    else this.retryLater(detail, hadOpened);
  }

  private resume({ run, first_frame, frame: newest }: KeptFrames): void {
    if (run !== (this.run ?? run) || newest < (this.lastFrame ?? 0)) {
      return this.end("gone", "the simulation has started over");
    }
    const wanted = this.nextWantedFrame();
    if (wanted === undefined) return this.connect(undefined);
    if (wanted < first_frame) {
      if (String(this.query.lossless) !== "true") return this.connect(undefined);
      return this.end("lost", `frame ${wanted} is no longer kept`);
    }
    // Events start at the time of the first frame. Starting one frame back, where that is kept,
    // brings those that came after the last frame that was delivered.
    const before = wanted - this.every();
    const goesBack = this.lastFrame !== undefined && before >= first_frame;
    this.connect(goesBack ? before : wanted);
  }

  private end(ending: Ending, reason: string): void {
    this.stop(reason);
    this.options.onEnd?.(ending, reason);
  }

  private stop(reason: string): void {
    this.endReason ??= reason;
    clearTimeout(this.retryTimer);
    this.connection?.abandon();
    for (const request of this.unanswered.splice(0)) request.reject(new Error(reason));
  }
}
