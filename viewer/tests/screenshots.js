/**
 * npm run screenshots -- FOLDER [EXAMPLE[:SECONDS]]…: pictures of each example, or of those named,
 * on a desktop and on a phone.
 */

import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openPage, shownTime, startProduct, until } from "./product.js";

const SCREENS = {
  desktop: { viewport: { width: 1440, height: 810 } },
  phone: { viewport: { width: 390, height: 844 }, deviceScaleFactor: 2, hasTouch: true },
};

const [folder, ...named] = process.argv.slice(2);
if (!folder) throw new Error("name a folder for the pictures");
mkdirSync(folder, { recursive: true });
const { server, browser, stop } = await startProduct();
try {
  const files = await server.ask("/viewer/missions.json");
  const seen = new Set();
  for (const wanted of named.length ? named : files.map(({ file }) => file.split(".")[0])) {
    const [name, seconds = 22] = wanted.split(":");
    for (const [screen, options] of Object.entries(SCREENS)) {
      const { page, complaints } = await openPage(browser, options);
      await page.goto(`${server.url}/#example=${name}`);
      const path = await until(`${name} to start`, async () => {
        const { simulations } = await server.ask("/v1/simulations");
        return simulations.map(({ links }) => links.self).find((it) => !seen.has(it));
      });
      seen.add(path);
      await server.ask(path, { time_scale: Math.max(4, seconds / 15) }, "PATCH");
      await until(`${seconds} s`, async () => (await server.ask(path)).t_s >= seconds);
      const { t_s } = await server.ask(path, { paused: true, time_scale: 1 }, "PATCH");
      await until("the picture to catch up", async () => (await shownTime(page)) >= t_s - 2);
      // The camera eases to rest.
      await sleep(3000);
      await page.screenshot({ path: join(folder, `${name}-${screen}.png`) });
      console.log(name, screen, ...complaints);
      await page.context().close();
    }
  }
} finally {
  await stop();
}
