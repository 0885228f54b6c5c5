import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { middleOf, pixelsOf } from "./pixels.js";
import { openPage, shownTime, startBrowser, startServer, until } from "./product.js";

const ORIGIN = { lat: 51.5, lon: -0.12 };
let server, browser, page, complaints;

before(async () => {
  [server, browser] = await Promise.all([startServer(), startBrowser()]);
  ({ page, complaints } = await openPage(browser));
});
afterEach(() => assert.deepEqual(complaints.splice(0), []));
after(() => Promise.all([browser?.close(), server?.stop()]));

const tab = (name) => page.getByRole("tab", { name }).click();
const pace = (path, change) => server.ask(path, change, "PATCH");
const newest = async () => (await server.ask("/v1/simulations")).simulations.at(-1).links.self;

/** Starts a paused simulation, and opens its link. */
async function watch(mission) {
  for (const old of (await server.ask("/v1/simulations")).simulations) {
    await pace(old.links.self, { paused: true });
  }
  const body = { origin: ORIGIN, ...mission };
  const { id, links } = await server.ask("/v1/simulations?paused=true", body);
  await page.goto(`${server.url}/#simulation=${id}`);
  await page.getByRole("heading", { name: id }).waitFor();
  await page.waitForSelector("#state.paused");
  return links.self;
}

async function flyUntil(path, what, condition) {
  await pace(path, { paused: false, time_scale: 10 });
  await until(what, condition);
  const { t_s } = await pace(path, { paused: true });
  await until("the picture to catch up", async () => (await shownTime(page)) >= t_s - 2);
}

const seen = (color) =>
  until(`${color} drones`, async () => {
    const pixels = await pixelsOf(page, color);
    return pixels.length > 10 && pixels;
  });

async function drop(name, text) {
  await page.evaluate(
    ([name, text]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([text], name));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    },
    [name, text],
  );
}

/** The browser itself logs each refusal. */
function expectRefusals(status) {
  const logged = complaints.splice(0);
  assert.ok(
    logged.length > 0 && logged.every((line) => line.includes(`status of ${status}`)),
    logged,
  );
}

test("the page opens on flying drones, with every example in its gallery", async () => {
  await page.goto(server.url);
  await until("the clock to run", async () => (await shownTime(page)) >= 1);
  await seen("orange");
  const examples = readdirSync(join(import.meta.dirname, "../../config/missions"));
  assert.equal(await page.locator("#gallery button").count(), examples.length);
});

test("drones are drawn, and move the way that they fly", async () => {
  const flock = { size: 6, color: "orange", start: { east_m: -150, north_m: 0 } };
  const path = await watch({ flocks: [{ ...flock, route: [{ east_m: 150, north_m: 0 }] }] });
  const start = middleOf(await seen("orange"));
  // A pan holds the camera still, so that only the drones can move.
  await page.locator("#picture").press("ArrowLeft");
  await page.waitForSelector("#fit[aria-pressed=false]");
  await page.keyboard.press("Space");
  await until("the drones to cross the picture eastward", async () => {
    return middleOf(await pixelsOf(page, "orange")).x > start.x + 200;
  });
  assert.equal((await server.ask(path)).state, "running");
});

test("the wind slider takes a V's drag relief away", async () => {
  const flock = { size: 7, rules: { slipstream: 1 }, route: [{ east_m: 20_000, north_m: 0 }] };
  const path = await watch({ wind: { from_deg: 90, speed_mps: 8 }, flocks: [flock] });
  const relief = async () => {
    const { features } = await server.ask(`${path}/positions?fields=drag_relief`);
    return Math.max(...features.map(({ properties }) => properties.drag_relief));
  };
  await flyUntil(path, "a V", async () => (await relief()) > 0.4);
  await page.getByRole("slider", { name: "Wind speed" }).press("Home");
  await page.getByText("calm").waitFor();
  assert.deepEqual((await server.ask(`${path}/scene`)).wind, { from_deg: 90, speed_mps: 0 });
  await flyUntil(path, "no relief", async () => (await relief()) === 0);
});

test("the other sliders reach the chosen flock alone", async () => {
  const path = await watch({
    flocks: [
      { name: "a", size: 3 },
      { name: "b", size: 3 },
    ],
  });
  await page.getByLabel("Flock to steer").selectOption("b");
  await page.getByText("Size of b").waitFor();
  const values = { Cohesion: "2.5", "View angle": "180", Speed: "7", "Flock size": "5" };
  for (const [name, value] of Object.entries(values)) {
    await page.getByRole("slider", { name, exact: true }).fill(value);
  }
  const flocks = async () =>
    (await server.ask(`${path}/scene`)).flocks
      .map(({ rules, speed_mps, drone_count }) =>
        [rules.cohesion, rules.view_deg, speed_mps, drone_count].join(),
      )
      .join(" ");
  await flyUntil(path, "the new values", async () => (await flocks()) === "1,270,12,3 2.5,180,7,5");
});

test("a clicked group alone goes where it is sent", async () => {
  const flock = (color, east_m) => ({ name: color, color, size: 4, start: { east_m, north_m: 0 } });
  const path = await watch({
    flocks: [flock("orange", -200), flock("green", 200)],
    commands: [{ at_s: 0, do: "hold" }],
  });
  // While the camera closes in, a drone moves between the screenshot and the click.
  const [orange, green] = await until("a click to pick a drone", async () => {
    const [before, green, orange] = [
      await seen("orange"),
      await seen("green"),
      await seen("orange"),
    ];
    if (Math.abs(middleOf(before).x - middleOf(orange).x) > 2) return false;
    await page.mouse.click(orange[0].x, orange[0].y);
    const picked = page.getByRole("heading", { name: /^orange-\d$/ }).waitFor({ timeout: 5000 });
    return (await picked.then(() => true).catch(() => false)) && [orange, green];
  });
  // Halfway between the flocks on the screen is close to the origin.
  const [from, to] = [middleOf(orange), middleOf(green)];
  await page.mouse.click((from.x + to.x) / 2, (from.y + to.y) / 2);
  await page.getByText("Sent 4 drones.").waitFor();

  const off_m = async (name, east_m) => {
    const { groups } = await server.ask(`${path}/groups`);
    const [lon, lat] = groups.find(({ drones }) => drones.includes(`${name}-1`)).center;
    return Math.hypot((lon - ORIGIN.lon) * 69_440 - east_m, (lat - ORIGIN.lat) * 111_260);
  };
  await flyUntil(path, "orange to arrive", async () => (await off_m("orange", 0)) < 50);
  assert.ok((await off_m("green", 200)) < 50);
});

test("things are placed by a click, and removed by their names", async () => {
  const path = await watch({ drones: 2 });
  const roles = async () =>
    (await server.ask(`${path}/scene`)).features.map((it) => it.properties.role);
  for (const [name, role] of [
    ["Repel", "effector"],
    ["Pad", "modifier_pad"],
    ["No-fly", "zone"],
  ]) {
    await page.getByRole("button", { name, exact: true }).click();
    await page.mouse.click(500, 200);
    await until(role, async () => (await roles()).includes(role));
  }
  await page.getByRole("button", { name: "Remove effector1" }).click();
  await until("the effector to go", async () => !(await roles()).includes("effector"));
});

test("a dropped zone file joins the flight", async () => {
  await watch({ drones: 1 });
  const ring = [
    [-0.115, 51.5],
    [-0.114, 51.5],
    [-0.114, 51.501],
    [-0.115, 51.5],
  ];
  const geometry = { type: "Polygon", coordinates: [ring] };
  await drop(
    "zones.geojson",
    JSON.stringify({ type: "Feature", properties: { name: "park" }, geometry }),
  );
  await page.getByRole("button", { name: "Remove park" }).waitFor();
});

test("events are listed as they happen", async () => {
  const path = await watch({ flocks: [{ name: "solo", size: 1, end_s: 2 }, { size: 1 }] });
  await flyUntil(path, "three seconds", async () => (await server.ask(path)).t_s >= 3);
  await tab("Events");
  await page.locator("#event-list li", { hasText: /despawned.*solo-1/ }).waitFor();
});

test("a stall is listed with its cause", async () => {
  const at = (east_m, north_m) => ({ east_m, north_m });
  const wall = { polygon: [at(-900, 100), at(900, 100), at(900, 130), at(-900, 130)] };
  const path = await watch({
    airspace: { radius_m: 800 },
    flocks: [{ name: "solo", size: 1, start: at(0, 0), route: [at(0, 500)] }],
    commands: [{ at_s: 1, do: "add", zone: { area: wall } }],
  });
  await pace(path, { paused: false, time_scale: 50 });
  await tab("Events");
  await page.locator("#event-list li", { hasText: /stalled.*solo-1 · (a zone|no way)/ }).waitFor();
});

test("a mission's own words stay text", async () => {
  const markup = "<img src=x>";
  await watch({ flocks: [{ ids: [markup], properties: { note: markup } }] });
  await until("the drone's data", async () => {
    await page.locator("#picture").press("n");
    return (await page.textContent("#drone")) === markup;
  });
  await page.locator("#facts").getByText(markup).waitFor();
  assert.equal(await page.locator("main img").count(), 0);
});

test("a download parses, and the curl line gives the same tracks", async (t) => {
  const path = await watch({ flocks: [{ size: 3, properties: { note: "it's $HOME" } }] });
  await flyUntil(path, "five seconds", async () => (await server.ask(path)).t_s >= 5);
  await tab("Export");
  const download = async (label) => {
    await page.getByLabel("What to download").selectOption({ label });
    const [file] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
    return readFileSync(await file.path(), "utf8");
  };
  assert.equal(
    JSON.parse(await download("Mission as flown")).duration_s,
    (await server.ask(path)).t_s,
  );
  const tracks = await download("GeoJSON");
  const { features } = await server.ask(`${path}/positions`);
  assert.deepEqual(
    JSON.parse(tracks).features.map(({ geometry }) => geometry.coordinates.at(-1)),
    features.map(({ geometry }) => geometry.coordinates),
  );

  await page.click("#copy-curl");
  const cwd = mkdtempSync(join(tmpdir(), "swarmtrack-"));
  t.after(() => rmSync(cwd, { recursive: true }));
  const line = await until("the line", () => page.inputValue("#curl"));
  execFileSync("sh", ["-c", line], { cwd, env: { PATH: process.env.PATH } });
  assert.equal(readFileSync(join(cwd, "tracks.geojson"), "utf8"), tracks);
});

test("a bad mission shows its error at its line, and the flight goes on", async () => {
  const title = await page.textContent("#title");
  await drop("bad.yaml", "origin: {lat: 1, lon: 2}\nflocks:\n  - name: a\n    size: -3\n");
  await page.getByRole("button", { name: /Line 4, flocks\[0\]\.size.*-3/ }).click();
  const selected = (area) => area.value.slice(area.selectionStart, area.selectionEnd);
  assert.equal(await page.locator("#mission").evaluate(selected), "size: -3");
  assert.equal(await page.textContent("#title"), title);
  expectRefusals(422);

  await page.keyboard.insertText("size: 3");
  await page.getByRole("button", { name: "Fly this mission" }).click();
  await page.getByRole("heading", { name: "bad.yaml" }).waitFor();
  assert.equal(await page.locator("#errors li").count(), 0);
});

test("the origin box moves a mission, and the one it replaces is stopped", async () => {
  await drop("small.json", '{"latitude": 1, "lng": 2, // a comment\n"drones": 2}');
  await page.getByRole("heading", { name: "small.json" }).waitFor();
  const first = await newest();
  await tab("Missions");
  await page.getByLabel("Origin").fill("-33.9, 151.2");
  await page.keyboard.press("Enter");
  await until("the first to stop", async () => {
    const { simulations } = await server.ask("/v1/simulations");
    return simulations.every(({ links }) => links.self !== first);
  });
  assert.deepEqual((await server.ask(`${await newest()}/scene`)).origin, [151.2, -33.9, 0]);
});
