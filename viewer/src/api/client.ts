/** HTTP calls. Addresses are relative to the page, so that it works below a proxy's prefix. */

import type { FieldError } from "./types";

const TOKEN_KEY = "swarmtrack.token";
const TIMEOUT_MS = 60_000;

/** A refusal, or with status 0 no answer at all. */
export class Problem extends Error {
  constructor(
    readonly status: number,
    detail: string,
    readonly errors: FieldError[] = [],
  ) {
    super(detail);
  }
}

interface Call {
  method?: string;
  body?: string | object;
  keepalive?: boolean;
  /** In place of the usual deadline. */
  signal?: AbortSignal;
}

export class Client {
  token = sessionStorage.getItem(TOKEN_KEY) ?? "";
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
      body: typeof body === "object" ? JSON.stringify(body) : body,
      signal: signal ?? AbortSignal.timeout(TIMEOUT_MS),
    }).catch(() => {
      throw new Problem(0, `The server at ${location.host} does not answer.`);
    });
    if (response.ok) return response;
    if (response.status !== 401) throw await problemOf(response);
    if (token === this.token) {
      this.token = await (this.asking ??= this.askForToken(token !== ""));
      this.asking = undefined;
      sessionStorage.setItem(TOKEN_KEY, this.token);
    }
    return this.send(path, { body, signal, ...call });
  }

  async json<Answer>(path: string, call?: Call): Promise<Answer> {
    return (await (await this.send(path, call)).json()) as Answer;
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
  const { detail, errors } = (await response.json().catch(() => ({}))) as {
    detail?: string;
    errors?: FieldError[];
  };
  return new Problem(response.status, detail ?? `The server answered ${response.status}.`, errors);
}
