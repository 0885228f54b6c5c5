/** What is drawn, and where clicks land. These tests look at pixels. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { middleOf, nextPictures, pixelsOf, settledPixelsOf } from "./pixels.js";
import { shownTime, until } from "./product.js";
import {
  at,
  becomes,
  button,
  commandsOf,
  metersOf,
  notice,
  pace,
  page,
  pickNext,
  server,
  usePage,
  watch,
} from "./viewer.js";

usePage();

const seen = (color) =>
  until(`${color} pixels`, async () => {
    const pixels = await pixelsOf(page, color);
    return pixels.length > 10 && pixels;
  });

async function middleOfPicture() {
  const { x, y, width, height } = await page.locator("#picture").boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
}

test("the page opens on flying drones, and the legend names every mark", async () => {
  await page.goto(server.url);
  await until("the clock to run", async () => (await shownTime(page)) >= 1);
  await page.keyboard.press("Space");
  await seen("orange");
  const legend = await page.locator("#legend li").evaluateAll((all) => all.map((it) => it.title));
  const marks = [
    "Route",
    "Waypoint",
    "Slipstream cone",
    "Height line",
    "Trail",
    "Wind",
    "No-fly zone",
  ];
  for (const text of ["geese", ...marks]) assert.ok(legend.includes(text), `${text} in ${legend}`);
});

test("drones move the way that they fly, and go back with the timeline", async () => {
  const flock = {
    size: 6,
    color: "orange",
    start: at(-150, 0),
    pattern: { kind: "line", to: at(150, 0) },
  };
  const path = await watch({ flocks: [flock] });
  // A pan holds the camera still, so that only the drones can move.
  await page.locator("#picture").press("ArrowUp");
  await page.waitForSelector("#fit[aria-pressed=false]");
  const start = middleOf(await settledPixelsOf(page, "orange"));
  const moved_px = async () => middleOf(await pixelsOf(page, "orange")).x - start.x;
  await pace(path, { paused: false, time_scale: 8 });
  await until("the drones to cross the picture eastward", async () => (await moved_px()) > 100);
  await page.getByLabel("Timeline").press("Home");
  await until("the drones to be back", async () => Math.abs(await moved_px()) < 3);
  assert.equal((await server.ask(path)).state, "running");
});

test("a clicked group alone is sent, to the point under the pointer", async () => {
  const flock = (color, east_m) => ({ name: color, color, size: 4, start: at(east_m, 0, 100) });
  const path = await watch({ flocks: [flock("orange", -200), flock("green", 200)] });
  const orange = await settledPixelsOf(page, "orange");
  const [from, to] = [middleOf(orange), middleOf(await seen("green"))];
  await page.mouse.click(orange[0].x, orange[0].y);
  await page.getByRole("heading", { name: /^orange-\d$/ }).waitFor();
  await page.mouse.click(0.7 * from.x + 0.3 * to.x, 0.7 * from.y + 0.3 * to.y);
  await notice("Sent 4 drones.");
  const [{ select, to: goal }] = await commandsOf(path);
  assert.match(select.group_of, /^orange-/);
  const [east_m, north_m] = metersOf([goal.lon, goal.lat]);
  assert.ok(Math.abs(east_m + 80) < 30 && Math.abs(north_m) < 15, `${east_m}, ${north_m}`);
});

test("a zone and a pad land on the route that was clicked, where the preview was", async () => {
  // The route is high and the drones are low, so neither the ground nor their height would do.
  const route = [at(-120, 0, 115), at(120, 0, 115)];
  const path = await watch({
    flocks: [{ size: 1, color: "orange", start: at(0, -40, 35), route }],
  });
  const orange = (await settledPixelsOf(page, "orange")).sort((one, other) => one.x - other.x);
  const [west, east] = [orange.slice(0, 12), orange.slice(-12)].map(middleOf);
  assert.ok(east.x - west.x > 200, "both waypoints are in the picture");
  const along = (share) => [west.x + share * (east.x - west.x), west.y + share * (east.y - west.y)];

  await button("No-fly").click();
  await page.mouse.move(...along(0.5));
  const preview = middleOf(await seen("red"));
  assert.ok(
    Math.hypot(preview.x - along(0.5)[0], preview.y - along(0.5)[1]) < 25,
    JSON.stringify(preview),
  );
  await page.mouse.click(...along(0.5));
  await notice("Added zone1");
  await button("Pad").click();
  await page.mouse.click(...along(0.3));
  await notice("Added modifier_pad1");
  const placed = (await commandsOf(path)).map((it) => (it.zone ?? it.modifier_pad).area.center);
  assert.equal(placed.length, 2);
  for (const { lon, lat } of placed) assert.ok(Math.abs(metersOf([lon, lat])[1]) < 12, `${lat}`);
});

test("zooming in on a followed flock keeps it in the middle", async () => {
  const flock = (color, east_m) => ({ name: color, color, size: 1, start: at(east_m, 0, 115) });
  await watch({ flocks: [flock("orange", -300), flock("green", 300)] });
  await pickNext("orange-1");
  await page.keyboard.press("f");
  const middle = await middleOfPicture();
  await page.mouse.move(middle.x - 150, middle.y - 120);
  for (let turn = 0; turn < 3; turn++) {
    await page.mouse.wheel(0, -1000);
    await nextPictures(page);
  }
  const pixels = await settledPixelsOf(page, "orange");
  assert.ok(pixels.length > 300, `it is close: ${pixels.length} pixels`);
  assert.ok(Math.hypot(middleOf(pixels).x - middle.x, middleOf(pixels).y - middle.y) < 30);
  await becomes(() => page.getAttribute("#follow", "aria-pressed"), "true");
});

test("the keyboard has a focus ring, and a preview where Enter acts", async () => {
  const path = await watch({ drones: 1 });
  await page.mouse.move(5, 5);
  await page.getByRole("tab", { name: "Steer" }).focus();
  assert.equal(await page.locator("#focus-mark").isVisible(), false);
  await page.keyboard.press("5");
  await page.locator("#focus-mark").waitFor();
  const [preview, middle] = [middleOf(await seen("red")), await middleOfPicture()];
  assert.ok(Math.hypot(preview.x - middle.x, preview.y - middle.y) < 25, JSON.stringify(preview));
  await page.keyboard.press("Enter");
  await becomes(async () => (await commandsOf(path)).map((it) => it.zone?.name), ["zone1"]);
});
