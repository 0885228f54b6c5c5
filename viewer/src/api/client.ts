/** HTTP calls. Addresses are relative to the page, so that it works below a proxy's prefix. */

import { tabStorage } from "../storage";
import type { ProblemDetails } from "./types";

const TOKEN_KEY = "swarmtrack.token";

/** By default a server may take two minutes to plan a mission's routes. */
const TIMEOUT_MS = 150_000;

/** A refusal, or with status 0 no answer at all. */
export class Problem extends Error {
  constructor(
    readonly status: number,
    readonly details: ProblemDetails,
  ) {
    super(details.detail);
  }
}

/** Whether the server found fault with what it was sent, as opposed to being away or busy. */
export function isRefusal(error: unknown): error is Problem {
  return error instanceof Problem && [400, 413, 422].includes(error.status);
}

export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof Problem && error.status === status;
}

interface Call {
  method?: string;
  body?: string | Blob | object;
  keepalive?: boolean;
  /** In place of the usual deadline. */
  signal?: AbortSignal;
}

export class Client {
  token = tabStorage.read<string>(TOKEN_KEY) ?? "";
  private asking: Promise<string> | undefined;

  constructor(private readonly askForToken: (wasRefused: boolean) => Promise<string>) {}

  url(path: string): URL {
    return new URL(path, document.baseURI);
  }

  /** On a 401 it asks the user for the token, and tries again for as long as they give one. */
  async send(path: string, { body, signal, ...call }: Call = {}): Promise<Response> {
    const token = this.token;
    const response = await fetch(this.url(path), {
      method: body === undefined ? "GET" : "POST",
      ...call,
      headers: token ? { authorization: `Bearer ${token}` } : {},
      body: typeof body === "string" || body instanceof Blob ? body : JSON.stringify(body),
      signal: signal ?? AbortSignal.timeout(TIMEOUT_MS),
    }).catch(() => {
      throw new Problem(0, { detail: `The server at ${location.host} does not answer.` });
    });
    if (response.ok) return response;
    if (response.status !== 401) throw await problemOf(response);
    if (token === this.token) {
      this.token = await (this.asking ??= this.askForToken(token !== ""));
      this.asking = undefined;
      tabStorage.write(TOKEN_KEY, this.token);
    }
    return this.send(path, { body, signal, ...call });
  }

  async json<Answer>(path: string, call?: Call): Promise<Answer> {
    return (await (await this.send(path, call)).json()) as Answer;
  }

  async text(path: string, call?: Call): Promise<string> {
    return (await this.send(path, call)).text();
  }

  /** For a call whose failure changes nothing. It goes out even while the page closes. */
  sendAndForget(path: string, call: Call): void {
    this.send(path, { ...call, keepalive: true }).catch(() => undefined);
  }

  /** As `send`, but a refusal is an answer, as it is with `fetch`. */
  async fetch(path: string): Promise<Response> {
    return this.send(path).catch((error: unknown) => {
      if (!(error instanceof Problem) || error.status === 0) throw error;
      return Response.json({ detail: error.message }, { status: error.status });
    });
  }
}

export function simulationPath(id: string): string {
  return `v1/simulations/${encodeURIComponent(id)}`;
}

async function problemOf(response: Response): Promise<Problem> {
  // A proxy's error page is not JSON.
  const details = (await response.json().catch(() => ({}))) as Partial<ProblemDetails>;
  const detail = details.detail ?? `The server answered ${response.status}.`;
  return new Problem(response.status, { ...details, detail });
}
