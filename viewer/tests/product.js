/** The built binary and a real Chromium, which can reach nothing beyond loopback. */

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { PATIENCE_MS } from "../../client/tests/server.js";

export { startServer, until } from "../../client/tests/server.js";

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
