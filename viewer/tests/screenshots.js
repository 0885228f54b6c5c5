/** npm run screenshots -- FOLDER [EXAMPLE[:SECONDS]]…: a picture of each example, or of those named. */

import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openPage, shownTime, startBrowser, startServer, until } from "./product.js";

const [folder, ...named] = process.argv.slice(2);
if (!folder) throw new Error("name a folder for the pictures");
mkdirSync(folder, { recursive: true });
const [server, browser] = await Promise.all([startServer(), startBrowser()]);
try {
  const examples = (await server.ask("/viewer/missions.json")).map(
    ({ file }) => file.split(".")[0],
  );
  const { page, complaints } = await openPage(browser, { viewport: { width: 1440, height: 810 } });
  let last;
  for (const wanted of named.length ? named : examples) {
    const [name, seconds = 22] = wanted.split(":");
    await page.goto(`${server.url}/#example=${name}`);
    const path = await until(`${name} to start`, async () => {
      const [first] = (await server.ask("/v1/simulations")).simulations;
      return first?.links.self !== last && first?.links.self;
    });
    last = path;
    await server.ask(path, { time_scale: 8 }, "PATCH");
    await until(`${seconds} s`, async () => (await server.ask(path)).t_s >= seconds);
    const { t_s } = await server.ask(path, { paused: true }, "PATCH");
    await until(
      "the picture to catch up",
      async () => Math.abs((await shownTime(page)) - t_s) <= 1,
    );
    await server.ask(path, { time_scale: 1 }, "PATCH");
    // The camera eases to rest.
    await sleep(2000);
    await page.screenshot({ path: join(folder, `${name}.png`) });
    console.log(name, ...complaints.splice(0));
  }
} finally {
  await Promise.all([browser.close(), server.stop()]);
}
