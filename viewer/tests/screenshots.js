/** npm run screenshots -- FOLDER [EXAMPLE[:SECONDS]]…: a picture of each example, or of those named. */

import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openPage, shownTime, startBrowser, startServer, until } from "./product.js";

const [folder, ...named] = process.argv.slice(2);
mkdirSync(folder, { recursive: true });
const [server, browser] = await Promise.all([startServer(), startBrowser()]);
try {
  const examples = (await server.ask("/viewer/missions.json")).map(
    ({ file }) => file.split(".")[0],
  );
  for (const wanted of named.length ? named : examples) {
    const [name, seconds = 28] = wanted.split(":");
    const { page, complaints } = await openPage(browser, {
      viewport: { width: 1440, height: 810 },
    });
    await page.goto(`${server.url}/#example=${name}`);
    await page.waitForSelector("#state.running");
    const path = (await server.ask("/v1/simulations")).simulations.at(-1).links.self;
    await server.ask(path, { time_scale: 4 }, "PATCH");
    await until(`${seconds} s`, async () => (await server.ask(path)).t_s >= seconds);
    const { t_s } = await server.ask(path, { paused: true }, "PATCH");
    await until(
      "the picture to catch up",
      async () => (await shownTime(page)) >= Math.floor(t_s) - 1,
    );
    // The camera eases to rest.
    await sleep(3000);
    await page.screenshot({ path: join(folder, `${name}.png`) });
    console.log(name, ...complaints);
    await page.context().close();
  }
} finally {
  await Promise.all([browser.close(), server.stop()]);
}
