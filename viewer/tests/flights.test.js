/** Whole flights, a whole city, the timeline, and taking a flight away. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { shownTime, until } from "./product.js";
import {
  ORIGIN,
  at,
  becomes,
  button,
  commandsOf,
  download,
  editorText,
  flyUntil,
  mapLabel,
  notice,
  pace,
  page,
  pickNext,
  server,
  simulations,
  started,
  drop,
  tab,
  usePage,
  watch,
} from "./viewer.js";

usePage({ isPainted: false });

const fact = (name) => page.locator(`#facts div:has(dt:text-is("${name}")) dd`).textContent();
const legendHas = (text) => page.locator(`#legend li[title="${text}"]`).waitFor();
const seek = (t_s) => page.getByLabel("Timeline").fill(`${t_s}`);

test("a drone's card takes it off, calls it home, resumes, lands and fails it", async () => {
  const path = await watch({
    flocks: [
      {
        name: "van",
        size: 1,
        home: at(100, 0),
        takeoff: "on_command",
        battery: { start_pct: 80, endurance_s: 1e6 },
        flight_plan: {},
        route: [at(100, 300, 35), at(100, 400)],
        at_end: "loop",
      },
    ],
  });
  await pickNext("van-1");
  assert.deepEqual(
    [await fact("Mode"), await fact("Charge"), await fact("Home")],
    ["On the ground", "80%", "0 m away"],
  );
  await Promise.all([legendHas("Home"), legendHas("Waypoint"), legendHas("Landing pad")]);
  const order = async (name, mode) => {
    const count = (await commandsOf(path)).length;
    await button(name).click();
    await until(name, async () => (await commandsOf(path)).length > count);
    await becomes(() => fact("Mode"), mode);
  };
  await pace(path, { paused: false, time_scale: 100 });
  await order("Take off", "On its route");
  await legendHas("Flight plan");
  assert.match(await fact("Plan"), /^filed at \d\d:\d\d, \d+ volumes$/);
  await order("Return", "On the ground");
  await becomes(() => fact("Home"), "0 m away");
  await order("Resume", "On its route");
  await until("some distance", async () => /\d{3} m|km/.test(await fact("Home")));
  await order("Land", "On the ground");
  assert.match(await fact("Home"), /\d{3} m|km/);
  await mapLabel("⌂ van").waitFor();

  await page.getByLabel("What fails").selectOption("Link, for good");
  await button("Fail").click();
  await page.locator("#alerts").getByText("Link lost").waitFor();
  await mapLabel("van-1 · link lost").waitFor();
  await button("Resume").click();
  await notice("hears no command");
  await page.getByLabel("What fails").selectOption("Battery, to 5%");
  await button("Fail").click();
  await page.locator("#alerts").getByText("Low battery").waitFor();
  await page.getByLabel("Color by").selectOption("mode");
  await legendHas("On the ground");
  await page.getByLabel("Color by").selectOption("color");
});

test("a browser that joins late sees earlier events, and a stall with its cause", async () => {
  const wall = { polygon: [at(-900, 100), at(900, 100), at(900, 130), at(-900, 130)] };
  const mission = {
    airspace: { radius_m: 800 },
    flocks: [{ name: "solo", size: 1, start: at(0, 0), route: [at(0, 500)] }],
    commands: [{ at_s: 1, do: "add", zone: { area: wall } }],
  };
  await watch(mission, 120);
  await tab("Events");
  await page.locator("#event-list li", { hasText: /00:00Spawned.*solo-1/ }).waitFor();
  await page.locator("#event-list li", { hasText: /Stalled.*solo-1 · (a zone|no way)/ }).waitFor();
  await mapLabel("solo-1 · stalled").waitFor();
});

test("the timeline goes back to before the page joined, with the events on it", async () => {
  const zone = { name: "late", area: { center: at(0, 500), radius_m: 50 } };
  const mission = {
    seed: 7,
    flocks: [{ name: "a", size: 2 }],
    commands: [
      { at_s: 30, do: "fail", select: { drones: ["a-1"] }, what: "link", for_s: 5 },
      { at_s: 50, do: "add", zone },
    ],
  };
  const path = await watch(mission, 80);
  await legendHas("No-fly zone");
  await pickNext("a-1");
  const mark = page.locator("#event-marks .alert");
  await mark.waitFor();
  const share = parseFloat(await mark.evaluate(({ style }) => style.left)) / 100;
  assert.ok(Math.abs(share * Math.floor((await server.ask(path)).t_s) - 30) < 1, share);

  await seek(20);
  const { features } = await server.ask("/v1/tracks", {
    origin: ORIGIN,
    ...mission,
    duration_s: 60,
  });
  const truth = (t_s) => features[0].geometry.coordinates[t_s].slice(0, 2).reverse();
  const isAt = async (t_s) => {
    const shown = (await fact("Position")).split(", ").map(Number);
    return shown.every((degrees, axis) => Math.abs(degrees - truth(t_s)[axis]) < 1.1e-5);
  };
  await until("the drone's place at 20 s", () => isAt(20));
  await page.waitForSelector("#state.replay");
  await page.locator('#legend li[title="No-fly zone"]').waitFor({ state: "detached" });
  assert.equal(await button("Hold").isDisabled(), true);

  await tab("Events");
  await page.getByRole("button", { name: /Link lost/ }).click();
  await until("the drone's place at 30 s", () => isAt(30));
  await page.locator("#alerts").getByText("Link lost").waitFor();
  await page.getByLabel("Time scale").selectOption("16");
  await button("Play").click();
  await until("the replay to pass the zone's start", async () => (await shownTime(page)) > 55);
  await legendHas("No-fly zone");
  await button("Live").click();
  await page.waitForSelector("#state.paused");
  // The review has neither moved the simulation nor left another behind.
  await becomes(
    async () => (await simulations()).map((it) => [it.state, it.time_scale]),
    [["paused", 1]],
  );
});

test("a city has a mark for each flock from afar, and the drones in view from near", async () => {
  const start = { center: at(0, 0), radius_m: 6000 };
  const asked = [];
  page.on("websocket", (socket) => {
    asked.push(socket.url());
    socket.on("framesent", ({ payload }) => asked.push(payload));
  });
  const path = await watch({ flocks: [{ name: "city", size: 6, copies: 900, start }] });
  await becomes(() => page.textContent("#counts"), "5,400 drones · 900 flocks");
  await legendHas("A flock, by its size");
  assert.ok(asked.some((it) => it.includes("per=flock")));
  await pickNext("city-1");
  await button("Hold").click();
  await notice("Told 6 drones to hold.");

  await button("Follow").click();
  await page.getByRole("heading", { name: "city-1-1" }).waitFor();
  const near = async () => +/· (\d+) near here/.exec(await page.textContent("#counts"))?.[1];
  await until("the drones of the last box that was asked for", async () => {
    const { bbox } = JSON.parse(asked.findLast((it) => it.startsWith("{"))).view;
    const { features } = await server.ask(`${path}/positions?bbox=${bbox}`);
    return features.length >= 6 && features.length < 300 && features.length === (await near());
  });
  await button("Frame all").click();
  await becomes(() => page.textContent("#counts"), "5,400 drones · 900 flocks");
});

test("a flight that is over stays on show, and exports whole", async () => {
  const example = await started(() => page.goto(`${server.url}/#example=near-miss`));
  await pace(example, { time_scale: 100 });
  await notice("The mission is over.");
  await page.getByLabel("Timeline").press("Home");
  await button("Play").click();
  // Time goes by, in which nothing may start the example over.
  await until("four seconds of replay", async () => (await shownTime(page)) % 60 >= 4);
  assert.equal((await server.ask(example)).state, "finished");
  // The server forgets a finished flight after a while.
  await server.ask(example, undefined, "DELETE");
  await tab("Export");
  assert.equal(JSON.parse(await download("GeoJSON")).features[0].geometry.coordinates.length, 61);
});

test("tracks, key, mission and curl line of a running flight cover one span, with every digit", async (t) => {
  const seed = "18446744073709551615";
  const text = `lat: 1\nlon: 2\nseed: ${seed}\nflocks: [{size: 3, properties: {note: "it's $HOME"}}]\n`;
  const path = await started(() => drop({ "seed.yaml": text }));
  await flyUntil(path, "five seconds", async () => (await server.ask(path)).t_s >= 5);
  await pace(path, { paused: false });
  await tab("Export");
  const mission = await download("Mission as flown");
  assert.ok(mission.includes(`"seed": ${seed},`), mission);
  const { duration_s } = JSON.parse(mission);
  await button("Extend to now").waitFor();
  assert.equal(JSON.parse(await download("Answer key")).mission.duration_s, duration_s);
  await page.click("#copy-curl");
  const tracks = await download("GeoJSON");
  assert.equal(JSON.parse(tracks).mission.duration_s, duration_s);

  const cwd = mkdtempSync(join(tmpdir(), "swarmtrack-"));
  t.after(() => rmSync(cwd, { recursive: true }));
  const runLine = async (file) => {
    execFileSync("sh", ["-c", await page.inputValue("#curl")], {
      cwd,
      env: { PATH: process.env.PATH },
    });
    return readFileSync(join(cwd, file), "utf8");
  };
  assert.equal(await runLine("tracks.geojson"), tracks);
  await page.getByLabel("What to download").selectOption("mission");
  assert.equal(await runLine("mission.json"), mission);

  await pace(path, { paused: true });
  await button("Extend to now").click();
  const ends = JSON.parse(await download("GeoJSON")).features.map((it) =>
    it.geometry.coordinates.at(-1),
  );
  const { features } = await server.ask(`${path}/positions`);
  assert.deepEqual(
    ends,
    features.map(({ geometry }) => geometry.coordinates),
  );

  // The copy that another browser gets in its editor.
  const other = await fetch(`${server.url}/v1/simulations?paused=true`, {
    method: "POST",
    body: text,
  });
  await page.goto(`${server.url}/#simulation=${(await other.json()).id}`);
  await becomes(editorText, new RegExp(`"seed": ${seed},`));
});
