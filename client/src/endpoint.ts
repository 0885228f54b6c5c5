/** Where a simulation is, and how to reach its socket and its HTTP routes. */

import type { Encoding, View } from "./messages.js";
import type { Options, WebSocketClass, WebSocketLike } from "./options.js";

const HTTP_TIMEOUT_MS = 30_000;

export type Query = Record<string, string | number | boolean | (string | number)[] | undefined>;

/** The frames that a simulation keeps: from `first_frame` to `frame`. */
export interface KeptFrames {
  /** Their numbers hold only within this run. */
  run?: string;
  first_frame: number;
  frame: number;
}

/** An HTTP error, or with status 0 no answer at all. */
export interface Failure {
  status: number;
  detail: string;
}

type Access = Pick<Options<Encoding>, "token" | "WebSocket" | "fetch">;

export class Endpoint {
  /** What the caller's URL asks for, beside the view. */
  readonly query: Query;
  /** The view that the caller's URL asks for. */
  readonly view: View;
  /** False for `/v1/live`, whose simulation is deleted when its socket closes. */
  readonly outlivesSocket: boolean;
  private readonly url: URL;
  private readonly WebSocket: WebSocketClass;

  constructor(
    url: string | URL,
    private readonly access: Access,
  ) {
    this.url = new URL(url);
    this.outlivesSocket = /\/simulations\/[^/]+\/live$/.test(this.url.pathname);
    const { bbox, flock, per, every, ...query } = Object.fromEntries(this.url.searchParams) as {
      [name: string]: string | undefined;
    };
    this.query = query;
    this.view = {
      bbox: bbox?.replace(/[[\]]/g, "").split(",").map(Number) as View["bbox"],
      flock,
      per: per as View["per"],
      every: every === undefined ? undefined : Number(every),
    };
    this.WebSocket = access.WebSocket ?? globalThis.WebSocket;
    if (!this.WebSocket) {
      throw new TypeError('there is no WebSocket here: pass that of the package "ws" as an option');
    }
  }

  socket(query: Query): WebSocketLike {
    const token = this.token();
    // A browser cannot set a header on a WebSocket, so the token goes as a subprotocol.
    const protocols = token ? ["swarmtrack.v1", `bearer.${token}`] : [];
    return new this.WebSocket(this.address("/live", query).replace(/^http/, "ws"), protocols);
  }

  async keptFrames(): Promise<KeptFrames | Failure> {
    return this.get("", {}, (response) => response.json() as Promise<KeptFrames>);
  }

  /** Why the server refuses a view, if it does. `/positions` reads one as the socket does. */
  async checkView({ bbox, flock, per }: View): Promise<Failure | undefined> {
    return this.get("/positions", { bbox, flock, per }, async (response) => {
      await response.body?.cancel();
      return undefined;
    });
  }

  private async get<Answer>(
    path: string,
    query: Query,
    read: (response: Response) => Promise<Answer>,
  ): Promise<Answer | Failure> {
    const [token, call] = [this.token(), this.access.fetch ?? fetch];
    try {
      const response = await call(this.address(path, query).replace(/^ws/, "http"), {
        headers: token ? { authorization: `Bearer ${token}` } : {},
        signal: AbortSignal.timeout(HTTP_TIMEOUT_MS),
      });
      if (response.ok) return await read(response);
      // A proxy's error page is not JSON.
      const { detail } = (await response.json().catch(() => ({}))) as { detail?: string };
      const { status } = response;
      return { status, detail: detail ?? `the server answered ${status}` };
    } catch (error) {
      return { status: 0, detail: `${this.url.host} does not answer: ${String(error)}` };
    }
  }

  /** The socket's URL with `path` in place of its `/live`, so that a proxy's prefix stays. */
  private address(path: string, query: Query): string {
    const url = new URL(this.url.pathname.replace(/\/live$/, path), this.url);
    for (const [name, value] of Object.entries(query)) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    return url.href;
  }

  private token(): string | undefined {
    const { token } = this.access;
    return typeof token === "function" ? token() : token;
  }
}
