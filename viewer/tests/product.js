/** The built binary and a real Chromium, which can reach nothing beyond loopback. */

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { PATIENCE_MS, startServer, until } from "../../client/tests/server.js";

export { startServer, until };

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
      // Composing the page through software WebGL too would be several times slower.
      "--disable-gpu-compositing",
      "--disable-quic",
      "--no-proxy-server",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  });
}

/**
 * Starts a browser and a server. `stop` ends both, and if the server does not start, the browser is
 * ended here: left open, it would keep the process from exiting.
 */
export async function startProduct(settings) {
  const browser = await startBrowser();
  try {
    const server = await startServer(settings);
    return { browser, server, stop: () => Promise.all([browser.close(), server.stop()]) };
  } catch (error) {
    await browser.close();
    throw error;
  }
}

/**
 * `complaints` gathers console errors, exceptions, and attempts to reach beyond loopback. Without a
 * GPU, filling in pixels is most of the work, so without `isPainted` the page skips its draw
 * calls, and has a sixteenth of the pixels for the same view.
 */
export async function openPage(browser, { isThrottled = true, isPainted = true, ...options } = {}) {
  const context = await browser.newContext({
    viewport: { width: 960, height: 600 },
    deviceScaleFactor: isPainted ? 1 : 0.25,
    ...options,
  });
  // At full rate, software WebGL takes every core and starves the server.
  if (isThrottled) {
    await context.addInitScript(
      (wait_ms) => {
        const request = window.requestAnimationFrame;
        window.requestAnimationFrame = (draw) => setTimeout(() => request(draw), wait_ms);
        window.cancelAnimationFrame = (timer) => clearTimeout(timer);
      },
      isPainted ? 200 : 80,
    );
  }
  if (!isPainted) {
    await context.addInitScript(() => {
      for (const draw of ["drawArraysInstanced", "drawElementsInstanced"]) {
        WebGL2RenderingContext.prototype[draw] = () => {};
      }
      // Software WebGL takes most of a page's start to turn extensions on, and none is needed.
      WebGL2RenderingContext.prototype.getExtension = () => null;
    });
  }
  context.setDefaultTimeout(PATIENCE_MS);
  const complaints = [];
  context.on("request", (request) => {
    const { protocol, hostname } = new URL(request.url());
    const isBeyond = protocol.startsWith("http") && hostname !== "127.0.0.1";
    if (isBeyond) complaints.push(`reached for ${request.url()}`);
  });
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
