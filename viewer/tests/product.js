/** The built binary and a real Chromium, which can reach nothing beyond loopback. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";

const BINARY =
  process.env.SWARMTRACK ?? resolve(import.meta.dirname, "../../target/debug/swarmtrack");
const PATIENCE_MS = 90_000;

export async function until(what, condition) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(100)) {
    const value = await condition();
    if (value) return value;
  }
  throw new Error(`gave up waiting for ${what}`);
}

export async function startServer(settings = {}) {
  const child = spawn(BINARY, ["serve"], {
    env: { SWARMTRACK_LISTEN: "127.0.0.1:0", ...settings },
    stdio: ["ignore", "ignore", "pipe"],
  });
  const kill = () => child.kill("SIGKILL");
  process.once("exit", kill);
  const exited = once(child, "exit").finally(() => process.off("exit", kill));
  let log = "";
  createInterface(child.stderr).on("line", (line) => (log ||= line));
  const url = await Promise.race([
    until("the server's first line", () => log).then(() => /http:\/\/[\d.:]+/.exec(log)?.[0]),
    exited.then(() => undefined),
  ]);
  if (!url) throw new Error(`${BINARY} did not start: ${log}`);
  const headers = settings.SWARMTRACK_TOKEN && {
    authorization: `Bearer ${settings.SWARMTRACK_TOKEN}`,
  };
  return {
    url,
    stop: () => (child.kill(), exited),
    async ask(path, body, method = body ? "POST" : "GET") {
      const answer = await fetch(url + path, { method, headers, body: JSON.stringify(body) });
      if (!answer.ok) throw new Error(`${method} ${path}: ${await answer.text()}`);
      return answer.status === 204 ? undefined : answer.json();
    },
  };
}

export function startBrowser() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const onPath = process.env.PATH.split(delimiter).flatMap((at) => names.map((it) => join(at, it)));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!executablePath) throw new Error("install Chromium, or name it with CHROMIUM");
  return chromium.launch({
    executablePath,
    args: [
      "--use-angle=swiftshader",
      "--enable-unsafe-swiftshader",
      "--disable-quic",
      "--no-proxy-server",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  });
}

/** `complaints` gathers console errors, exceptions, and attempts to reach beyond loopback. */
export async function openPage(browser, { isThrottled = true, ...options } = {}) {
  const context = await browser.newContext({ viewport: { width: 960, height: 600 }, ...options });
  // At full rate, software WebGL takes every core and starves the server.
  if (isThrottled) {
    await context.addInitScript(() => {
      const request = window.requestAnimationFrame;
      window.requestAnimationFrame = (draw) => setTimeout(() => request(draw), 300);
      window.cancelAnimationFrame = (timer) => clearTimeout(timer);
    });
  }
  context.setDefaultTimeout(PATIENCE_MS);
  const complaints = [];
  await context.route(
    ({ hostname }) => hostname !== "127.0.0.1",
    (route) => (complaints.push(`reached for ${route.request().url()}`), route.abort()),
  );
  const page = await context.newPage();
  page.on("pageerror", (error) => complaints.push(error.stack));
  page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  return { page, complaints };
}

/** Seconds on the page's clock. */
export async function shownTime(page) {
  const parts = (await page.textContent("#clock")).split(":");
  return parts.reduce((sum, part) => 60 * sum + Number(part), 0);
}
