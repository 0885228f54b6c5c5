/**
 * npm run bench -- [MINUTES]: the page's script time for each picture of the example `singapore`, at
 * five zooms, and its memory. Chromium does the measuring, in processor time.
 */

import { setTimeout as sleep } from "node:timers/promises";
import { nextPictures } from "./pixels.js";
import { openPage, shownTime, startProduct, until } from "./product.js";

const BUDGET_MS = 8;
const LEVEL = 1.15;
const ROUNDS = 4;

/** Meters per pixel, after the whole city. Marks give way to drones at 2, which is the hardest case. */
const ZOOMS = [8, 1.95, 1, 0.4];

/** Until then, the page's recording of the flight is still growing toward its bound. */
const WARM_UP_S = 60;

const minutes = Number(process.argv[2] ?? 10);
if (!(minutes > 0)) throw new Error(`MINUTES is "${process.argv[2]}": give a number above 0`);

const { server, browser, stop } = await startProduct();
try {
  const viewport = { width: 1440, height: 810 };
  const { page, complaints } = await openPage(browser, {
    viewport,

    isThrottled: false,
    isPainted: false,
  });
  await page.addInitScript(() => {
    const count = () => (window.pictures++, requestAnimationFrame(count));
    window.pictures = 0;
    count();
  });
  const devtools = await page.context().newCDPSession(page);
  await page.goto(`${server.url}/#example=singapore`);
  await until("the warm-up", async () => (await shownTime(page)) >= WARM_UP_S);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });

  /** From the scale bar, once that has come to rest. */
  const metersPerPixel = async () => {
    await sleep(400);
    await nextPictures(page);
    const [, length, unit] = /^([\d.]+) (k?m)/.exec(await page.textContent("#scale-text"));
    return (
      (length * (unit === "km" ? 1000 : 1)) / (await page.locator("#scale-bar").boundingBox()).width
    );
  };
  const zoomTo = async (wanted) => {
    for (let now; (now = await metersPerPixel()) > 1.02 * wanted;) {
      // The inverse of deck.gl's response to the wheel.
      const turn = 100 * Math.log(2 / Math.min(1.9, now / wanted) - 1);
      await page.mouse.wheel(0, turn * (await page.evaluate(() => devicePixelRatio)));
    }
  };
  /** Puts the densest hub in the middle of the picture, and the pointer on it. */
  const centerDowntown = async () => {
    const label = await page.locator("#labels :visible", { hasText: "downtown" }).boundingBox();
    const { x, y, width, height } = await page.locator("#picture").boundingBox();
    await page.mouse.move(label.x + label.width / 2, label.y + 1.6 * label.height);
    await page.mouse.down();
    await page.mouse.move(x + width / 2, y + height / 2, { steps: 10 });
    await page.mouse.up();
  };
  const read = async () => {
    const { metrics } = await devtools.send("Performance.getMetrics");
    const script_ms = 1000 * metrics.find(({ name }) => name === "ScriptDuration").value;
    return {
      script_ms,
      pictures: await page.evaluate(() => window.pictures),
      t_s: await shownTime(page),
    };
  };
  const memory_mb = async () => {
    await devtools.send("HeapProfiler.collectGarbage");
    const heap = await devtools.send("Runtime.getHeapUsage");
    return (heap.usedSize + heap.backingStorageSize + heap.embedderHeapUsedSize) / 1e6;
  };

  const rows = [];
  console.log("flown s\tm/px\tpictures\tscript ms each\tmemory MB\tin the picture");
  for (let round = 0; round < ROUNDS; round++) {
    await page.click("#fit");
    await sleep(6000);
    for (const zoom of [undefined, ...ZOOMS]) {
      if (zoom === ZOOMS[0]) await centerDowntown();
      if (zoom) await zoomTo(zoom);
      const from = await read();
      await sleep((60_000 * minutes) / ROUNDS / (ZOOMS.length + 1));
      const to = await read();
      const pictures = to.pictures - from.pictures;
      const each_ms = (to.script_ms - from.script_ms) / pictures;
      const row = { round, each_ms, memory_mb: await memory_mb(), hasFlown: to.t_s > from.t_s };
      rows.push(row);
      const figures = [
        (await metersPerPixel()).toFixed(1),
        pictures,
        each_ms.toFixed(1),
        row.memory_mb.toFixed(1),
      ];
      console.log([to.t_s, ...figures, await page.textContent("#counts")].join("\t"));
    }
  }

  const worst_ms = Math.max(...rows.map(({ each_ms }) => each_ms));
  const peak_mb = (round) =>
    Math.max(...rows.filter((it) => it.round === round).map((it) => it.memory_mb));
  const growth = peak_mb(ROUNDS - 1) / peak_mb(0);
  console.log(
    `at most ${worst_ms.toFixed(1)} ms of script for each picture (budget: ${BUDGET_MS})`,
  );
  console.log(
    `memory ends at ${growth.toFixed(2)} of its early size (budget: ${LEVEL})`,
    ...complaints,
  );
  const isMet = worst_ms < BUDGET_MS && growth < LEVEL && rows.every(({ hasFlown }) => hasFlown);
  if (!isMet || complaints.length > 0) process.exitCode = 1;
} finally {
  await stop();
}
