/**
 * npm run bench -- [MINUTES]: the page's script time for each picture of 10,000 drones, and its
 * memory. Chromium does the measuring, in processor time.
 */

import { setTimeout as sleep } from "node:timers/promises";
import { openPage, shownTime, startBrowser, startServer, until } from "./product.js";

const BUDGET_MS = 8;
const LEVEL = 1.15;
const READINGS = 10;

const minutes = Number(process.argv[2] ?? 10);
if (!(minutes > 0)) throw new Error(`MINUTES is "${process.argv[2]}": give a number above 0`);

const [server, browser] = await Promise.all([startServer(), startBrowser()]);
try {
  const start = { center: { east_m: 0, north_m: 0 }, radius_m: 8000 };
  const mission = {
    origin: { lat: 48.86, lon: 2.35 },
    flocks: [{ size: 10, copies: 1000, start }],
  };
  const { id } = await server.ask("/v1/simulations", mission);
  const { page, complaints } = await openPage(browser, {
    viewport: { width: 640, height: 400 },
    isThrottled: false,
  });
  await page.addInitScript(() => {
    const count = () => (window.pictures++, requestAnimationFrame(count));
    window.pictures = 0;
    // Without a GPU one picture takes seconds to fill in. All else runs, uploads included.
    for (const draw of ["drawArraysInstanced", "drawElementsInstanced"]) {
      WebGL2RenderingContext.prototype[draw] = () => {};
    }
    count();
  });
  const devtools = await page.context().newCDPSession(page);
  await page.goto(`${server.url}/#simulation=${id}`);
  await page.getByText("10,000 drones ·").waitFor();
  await until("the trails to fill", async () => (await shownTime(page)) >= 20);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });

  const read = async () => {
    await devtools.send("HeapProfiler.collectGarbage");
    const heap = await devtools.send("Runtime.getHeapUsage");
    const { metrics } = await devtools.send("Performance.getMetrics");
    return {
      script_ms: 1000 * metrics.find(({ name }) => name === "ScriptDuration").value,
      pictures: await page.evaluate(() => window.pictures),
      t_s: await shownTime(page),
      memory_mb: (heap.usedSize + heap.backingStorageSize + heap.embedderHeapUsedSize) / 1e6,
    };
  };
  const each_ms = (from, to) => (to.script_ms - from.script_ms) / (to.pictures - from.pictures);
  const readings = [await read()];
  console.log("flown s\tpictures\tscript ms each\tmemory MB");
  while (readings.length <= READINGS) {
    await sleep((60_000 * minutes) / READINGS);
    const [last, next] = [readings.at(-1), await read()];
    readings.push(next);
    const figures = [each_ms(last, next), next.memory_mb].map((figure) => figure.toFixed(1));
    console.log([next.t_s, next.pictures - last.pictures, ...figures].join("\t"));
  }

  const script_ms = each_ms(readings[0], readings.at(-1));
  const least_mb = (some) => Math.min(...some.map(({ memory_mb }) => memory_mb));
  const growth = least_mb(readings.slice(-3)) / least_mb(readings.slice(1, 4));
  console.log(`${script_ms.toFixed(1)} ms of script for each picture (budget: ${BUDGET_MS})`);
  console.log(
    `memory ends at ${growth.toFixed(2)} of its early size (budget: ${LEVEL})`,
    ...complaints,
  );
  const hasFlown = readings.at(-1).t_s > readings.at(-2).t_s;
  if (!(script_ms < BUDGET_MS && growth < LEVEL && hasFlown) || complaints.length)
    process.exitCode = 1;
} finally {
  await Promise.all([browser.close(), server.stop()]);
}
