/** The built binary, serving on a free port of loopback. The viewer's tests use it too. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const BINARY =
  process.env.SWARMTRACK ?? resolve(import.meta.dirname, "../../target/debug/swarmtrack");
export const PATIENCE_MS = 90_000;

export async function until(what, condition) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(100)) {
    const value = await condition();
    if (value) return value;
  }
  throw new Error(`gave up waiting for ${what}`);
}

export async function startServer(settings = {}, flags = []) {
  const child = spawn(BINARY, ["serve", ...flags], {
    env: { SWARMTRACK_LISTEN: "127.0.0.1:0", ...settings },
    stdio: ["ignore", "ignore", "pipe"],
  });
  const kill = () => child.kill("SIGKILL");
  process.once("exit", kill);
  const exited = once(child, "exit").finally(() => process.off("exit", kill));
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const [line] = await Promise.race([
    once(createInterface(child.stderr), "line", { signal }),
    exited,
  ]).catch((error) => [error.message]);
  const url = /http:\/\/[\d.:]+/.exec(line)?.[0];
  if (!url) {
    kill();
    throw new Error(`${BINARY} did not start: ${line}`);
  }
  const headers = settings.SWARMTRACK_TOKEN && {
    authorization: `Bearer ${settings.SWARMTRACK_TOKEN}`,
  };
  return {
    url,
    signal: (name) => child.kill(name),
    stop: () => (child.kill(), exited),
    async ask(path, body, method = body ? "POST" : "GET") {
      const answer = await fetch(url + path, { method, headers, body: JSON.stringify(body) });
      if (!answer.ok) throw new Error(`${method} ${path}: ${await answer.text()}`);
      return answer.status === 204 ? undefined : answer.json();
    },
  };
}
