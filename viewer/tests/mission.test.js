/** The user's mission is never lost, and holds whatever was dropped on it. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { until } from "./product.js";
import {
  ORIGIN,
  becomes,
  button,
  commandsOf,
  drop,
  editorText,
  mapLabel,
  namesIn,
  notice,
  page,
  server,
  simulations,
  started,
  tab,
  usePage,
} from "./viewer.js";

usePage({ isPainted: false });

const MINE = "# Mine\norigin: {lat: 51.5, lon: -0.12, alt_m: 35} # the roof\ndrones: 2\n";

const seed = (name) => readFileSync(join(import.meta.dirname, "../../fuzz/seeds", name));
const paths = async () => (await simulations()).map(({ links }) => links.self);
const flyAgain = () => started(async () => (await tab("Edit"), button("Fly this mission").click()));

function zoneFile(name, east_deg = 0.005) {
  const [lon, lat] = [ORIGIN.lon + east_deg, ORIGIN.lat];
  const coordinates = [
    [
      [lon, lat],
      [lon + 0.001, lat],
      [lon, lat + 0.001],
      [lon, lat],
    ],
  ];
  return JSON.stringify({
    type: "Feature",
    properties: { name },
    geometry: { type: "Polygon", coordinates },
  });
}

test("edited text outlasts the API's link, a reload and a new visit", async () => {
  await started(() => page.goto(`${server.url}/#example=minimal`));
  await tab("Edit");
  await page.fill("#mission", MINE);
  const [docs] = await Promise.all([
    page.waitForEvent("popup"),
    page.getByText("API docs").click(),
  ]);
  await docs.close();
  assert.equal(await editorText(), MINE);
  const path = await started(() => page.reload());
  assert.equal(await editorText(), MINE);
  assert.equal((await server.ask(path)).drone_count, 2);

  await tab("Edit");
  await page.fill("#mission", `${MINE}flocks: [`);
  await page.goto(server.url);
  await page.getByRole("button", { name: /^Line 4.*never closed/ }).waitFor();
  assert.equal(await editorText(), `${MINE}flocks: [`);
  await becomes(() => page.textContent("#title"), "Nothing is flying");
  await until("the page's flight to be deleted", async () => !(await paths()).includes(path));
});

test("an example's card keeps the edited text, with an undo and in a list", async () => {
  await started(() => drop({ "mine.yaml": MINE }));
  const openExample = async () => {
    await tab("Missions");
    await started(() => page.locator("#gallery [name=near-miss]").click());
    assert.match(await editorText(), /^# Two drones fly at each other/);
    assert.equal(new URL(page.url()).hash, "#example=near-miss");
  };
  await openExample();
  await started(() => page.locator(".notice").getByRole("button", { name: "Undo" }).click());
  assert.equal(await editorText(), MINE);
  await openExample();
  await started(() => page.getByRole("button", { name: /^mine\.yaml ·/ }).click());
  assert.equal(await editorText(), MINE);
});

test("a refused file leaves the text and the flight alone, and can be opened at its error", async () => {
  const path = await started(() => drop({ "mine.yaml": MINE }));
  await drop({ "photo.png": Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 1, 2, 3]) });
  await notice(/^photo\.png cannot be used: /);
  await drop({ "latin.yaml": Buffer.from("# Café\nlat: 1\nlon: 2\n", "latin1") });
  await notice("latin.yaml is not UTF-8");
  await drop({ "bad.yaml": "origin: {lat: 1, lon: 2}\nflocks:\n  - name: a\n    size: -3\n" });
  await notice("bad.yaml cannot be flown. Line 4, flocks[0].size");
  assert.equal(await editorText(), MINE);
  assert.ok((await paths()).includes(path));

  await button("Edit bad.yaml").click();
  await page.getByRole("button", { name: /Line 4, flocks\[0\]\.size.*-3/ }).click();
  await page.keyboard.insertText("size: 3");
  assert.equal((await server.ask(await flyAgain())).drone_count, 3);
  assert.equal(await page.locator("#errors li").count(), 0);
});

test("a mission in UTF-16 or with CRLF reads as a clean one", async () => {
  const windows = `\uFEFF${MINE.replaceAll("\n", "\r\n")}`;
  const utf16 = Buffer.from(windows, "utf16le");
  for (const [index, bytes] of [windows, utf16, Buffer.from(utf16).swap16()].entries()) {
    await started(() => drop({ [`saved-${index}.txt`]: bytes }));
    assert.equal(await editorText(), MINE);
  }
});

test("dropped zones join the flight and the text, once, and outlast Fly and a mission", async () => {
  const path = await started(() => drop({ "zoned.yaml": MINE }));
  await drop({ "park.geojson": zoneFile("park") });
  await notice("Added the zones of park.geojson");
  const text = await editorText();
  assert.ok(text.startsWith(MINE) && text.includes("park"), text);
  await drop({ "park (1).geojson": zoneFile("park") });
  await notice("already has the zones");
  assert.equal(await editorText(), text);
  assert.deepEqual(await namesIn(path, "zone"), ["park"]);
  await tab("Edit");
  await page.click("#undo");
  const undone = await started(() => drop({ "park.geojson": zoneFile("park") }));
  assert.deepEqual(await namesIn(undone, "zone"), ["park"]);
  assert.deepEqual(await namesIn(await flyAgain(), "zone"), ["park"]);

  const revised = await started(() => drop({ "park.geojson": zoneFile("garden", 0.006) }));
  assert.deepEqual(await namesIn(revised, "zone"), ["garden"]);
  const next = await started(() =>
    drop({ "next.json": JSON.stringify({ origin: ORIGIN, drones: 1 }) }),
  );
  assert.deepEqual(await namesIn(next, "zone"), ["garden"]);
  const both = { "pond.geojson": zoneFile("pond"), "last.yaml": `${MINE}seed: 2\n` };
  assert.deepEqual(await namesIn(await started(() => drop(both)), "zone"), ["garden", "pond"]);
});

test("what is placed or removed by a click is so in the text too, and a reload keeps the flight", async () => {
  const path = await started(() => drop({ "placed.yaml": MINE }));
  await tab("Steer");
  for (const [tool, name] of [
    ["Attract", "effector1"],
    ["Repel", "effector2"],
  ]) {
    await button(tool).click();
    await page.mouse.click(600, 150);
    await notice(`Added ${name} to the flight and to its mission.`);
  }
  await button("Remove effector1").click();
  await notice("Removed effector1 from the flight and from its mission.");
  await page.reload();
  await button("Remove effector2").waitFor();
  assert.equal(await page.getAttribute("#title", "title"), `Simulation ${path.split("/").at(-1)}`);
  await becomes(async () => (await server.ask(path)).state, "running");
  assert.equal((await commandsOf(path)).length, 3);
  assert.deepEqual(await namesIn(await flyAgain(), "effector"), ["effector2"]);
  await until("the old flight to be deleted", async () => !(await paths()).includes(path));
});

test("every kind of zone and route file flies, with its warnings, and the camera on it", async () => {
  await started(() => drop({ "far-away.yaml": MINE }));
  const lines = {
    type: "MultiLineString",
    coordinates: [
      [
        [2, 1],
        [2.01, 1],
      ],
      [
        [2, 1.01],
        [2.01, 1.01],
      ],
    ],
  };
  for (const [name, bytes, zones, waypoints, warning] of [
    ["ed269.json", seed("files-json/ed269.json"), ["Field"], []],
    ["survey.plan", seed("files-json/survey.plan"), ["zone1"], [4], "DO_SET_CAM_TRIGG_DIST"],
    ["zones.geojson", seed("files-json/zones.geojson"), ["Park", "Mast"], [2], "was repaired"],
    ["mission.waypoints", seed("files-text/mission.waypoints"), ["zone1"], [4]],
    ["route.csv", seed("files-text/route.csv"), [], [3]],
    [
      "sites.csv",
      seed("files-text/sites.csv"),
      ["North; old", "South"],
      [2],
      "the drone ignores them",
    ],
    ["route.gpx", seed("files-xml/route.gpx"), [], [2]],
    ["solid.kmz", seed("files-xml/solid.kmz"), ["Tower"], []],
    ["waylines.wpml", seed("files-xml/waylines.wpml"), [], [2]],
    ["zone.kml", seed("files-xml/zone.kml"), ["Café & park"], [2], "enclose no ground"],
    ["lines.json", JSON.stringify(lines), [], [2, 2]],
  ]) {
    // The open mission is far away, so that each file makes one of its own.
    await page.locator("#mission").evaluate((area, text) => {
      area.value = text;
      area.dispatchEvent(new Event("input"));
    }, MINE);
    const path = await started(() => drop({ [name]: bytes }));
    await notice(`of ${name}.`);
    if (warning) await notice(warning);
    assert.deepEqual([...new Set(await namesIn(path, "zone"))], zones, name);
    const { flocks } = await server.ask(`${path}/mission`);
    assert.deepEqual(flocks.map(({ route }) => route.length).filter(Boolean), waypoints, name);
  }

  await started(() => drop({ "near.yaml": MINE }));
  await drop({ "far.geojson": zoneFile("seven km east", 0.1) });
  await mapLabel("seven km east").waitFor();
  await mapLabel("swarm").waitFor({ state: "hidden" });
  const joined = await started(() => drop({ "leg.csv": "lat,lon\n51.501,-0.12\n51.502,-0.12\n" }));
  const { flocks } = await server.ask(`${joined}/mission`);
  assert.deepEqual(
    flocks.map(({ name, size }) => [name, size]),
    [
      ["swarm", 2],
      ["leg-csv", 1],
    ],
  );
});

test("the origin box refuses half an origin, and a move keeps the height and the comments", async () => {
  const first = await started(() => drop({ "moved.yaml": MINE.replace("Mine", "Moved") }));
  const text = await editorText();
  await tab("Missions");
  const enter = async (typed) => {
    await page.getByLabel("Origin").fill(typed);
    await page.keyboard.press("Enter");
  };
  await enter("48.85,");
  await notice('The origin "48.85," needs a latitude and a longitude');
  const moved = await started(() => enter("-33.9, 151.2"));
  assert.deepEqual((await server.ask(`${moved}/scene`)).origin, [151.2, -33.9, 35]);
  assert.equal(await editorText(), text.replace("51.5", "-33.9").replace("-0.12", "151.2"));
  await until("the first to stop", async () => !(await paths()).includes(first));
  await tab("Edit");
  await page.click("#undo");
  assert.equal(await editorText(), text);
});

test("a flight that somebody else has steered is not deleted", async () => {
  const path = await started(() => page.goto(`${server.url}/#example=minimal`));
  await server.ask(`${path}/commands`, { do: "hold" });
  await flyAgain();
  await notice("is still on the server");
  assert.equal((await server.ask(path)).state, "running");
});

test("a dead link says so", async () => {
  await page.goto("about:blank");
  await page.goto(`${server.url}/#simulation=nothing`);
  await notice('The server has no simulation "nothing".');
  await becomes(() => page.textContent("#title"), "Nothing is flying");
  await page.locator("#gallery").waitFor();
  await page.goto(`${server.url}/#example=nothing`);
  await notice('There is no example "nothing".');
});

test("a mission that the browser cannot store is not lost in silence", async () => {
  await tab("Edit");
  await page.evaluate(() => {
    for (let size = 2 ** 22; size >= 1; size /= 2) {
      try {
        for (let copy = 0; copy < 4; copy++)
          localStorage.setItem(`${size} ${copy}`, "x".repeat(size));
      } catch {
        // It is full for this size.
      }
    }
  });
  await page.fill("#mission", MINE);
  await notice("storage is full");
  const [file] = await Promise.all([
    page.waitForEvent("download"),
    page.click(".notice :text-is('Save')"),
  ]);
  assert.equal(readFileSync(await file.path(), "utf8"), MINE);
});
