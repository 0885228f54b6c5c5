/** The changes that the page makes to a mission's text, and the lines that it marks. No browser. */

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { runnerImport } from "vite";
import { startServer } from "./product.js";

const load = async (name) =>
  (await runnerImport(join(import.meta.dirname, `../src/${name}.ts`), { logLevel: "silent" }))
    .module;

const { MissionText } = await load("mission/text");
const { parseLatLon, withOrigin } = await load("mission/origin");
const { mistakesIn } = await load("mission/mistakes");

let server;
before(async () => (server = await startServer()));
after(() => server?.stop());

const check = async (body) =>
  (await fetch(`${server.url}/v1/check`, { method: "POST", body })).json();

test("moving the origin changes two numbers, and nothing else", () => {
  for (const template of [
    "# Mine\norigin: {lat: LAT, lon: LON, alt_m: 35}  # the roof\nseed: 18446744073709551615\n",
    "Origin:\n  # where\n  Latitude: LAT # north\n  lng: LON\n  alt: 5\n",
    "lat: LAT\nlon: LON\nalt_m: 12\n",
    '// Mine\n{"origin": {"type": "Point", /* roof */ "coordinates": [LON, LAT, 35]},\n\t"seed": 9007199254740993,}',
    '{"origin":{"type":"Feature","geometry":{"type":"Point","coordinates":[LON,LAT,3]}}}',
  ]) {
    const text = (lat, lon) => template.replace("LAT", lat).replace("LON", lon);
    const moved = withOrigin(new MissionText(text(1, 2)), { lat: -33.9, lon: 151.25 });
    assert.equal(moved.text, text(-33.9, 151.25));
  }
});

test("a typed origin is two angles, or is refused with the cause", () => {
  for (const typed of [
    "51.5, -0.12",
    "51.5,-0.12",
    " 51.5 −0.12 ",
    "(51.5; -.12)",
    "51.5° N, 0.12°W",
  ]) {
    assert.deepEqual(parseLatLon(typed), { lat: 51.5, lon: -0.12 }, typed);
  }
  assert.deepEqual(parseLatLon("48.85,2.35"), { lat: 48.85, lon: 2.35 });
  for (const [typed, cause] of [
    ["48.85,", /needs a latitude and a longitude/],
    [",2.35", /needs a latitude and a longitude/],
    ["48.85", /needs a latitude and a longitude/],
    ["0x10, 1e1", /needs a latitude and a longitude/],
    ["1, 2, 3", /needs a latitude and a longitude/],
    ["48,85", /decimal comma/],
    ["48,85 2,35", /decimal comma/],
    ["103.8, 1.35", /latitude comes first/],
    ["1.35, 203.8", /longitude beyond 180/],
  ]) {
    assert.throws(() => parseLatLon(typed), cause, typed);
  }
});

test("an item joins a list and leaves it again, in any layout", async () => {
  const area = "{center: [2.01, 1], radius_m: 9}";
  const json = '{"name": "a", "area": {"center": [2.01, 1], "radius_m": 9}}';
  const zone = { name: "new: one", area: { center: [2, 1.01], radius_m: 5 } };
  for (const [text, names] of [
    ["lat: 1\nlon: 2 # mine", []],
    ["lat: 1\nlon: 2\nzones:\n# mine\n", []],
    ["lat: 1\nlon: 2\nzones: [] # mine\n", []],
    ["lat: 1\nlon: 2\nflocks:\n  - size: 2\n    # mine\n\n# the end\n", []],
    [`zones:\n- name: a\n  area: ${area} # mine\n\n# next\nlat: 1\nlon: 2\n`, ["a"]],
    [`lat: 1\nlon: 2\nZones:\n    - name: a\n      area: ${area}\n    # mine`, ["a"]],
    [`{"lat": 1, "lon": 2, // mine\n}`, []],
    [`{\n  "zones": [\n    ${json}, // mine\n  ],\n  "lat": 1, "lon": 2\n}`, ["a"]],
    [`{"lat": 1, "lon": 2, "zones": null} // mine`, []],
  ]) {
    const namesIn = async ({ text }) => {
      const answer = await check(text);
      assert.ok(answer.mission && text.includes("mine"), `${text}\n${answer.detail}`);
      return answer.mission.zones.map(({ name }) => name);
    };
    const longer = new MissionText(text).append("zones", zone);
    assert.deepEqual(await namesIn(longer), [...names, zone.name]);
    assert.deepEqual(await namesIn(longer.remove("zones", names.length)), names);
  }
});

test("an error is marked on the line that has to change", async () => {
  const top = "origin: {lat: 1, lon: 2}\n";
  for (const [text, line, message] of [
    ["origin: {lat: 1, lon: 2\nflocks:\n  - name: a\n", 1, /\{ on this line is never closed/],
    [`${top}flocks:\n  - route: [[2, 1], [2, 1.001]\n    size: 3\n`, 3, /\[ on this line is never/],
    [`${top}flocks:\n  - name: "a\n    color: "red"\n`, 3, /quote/],
    [`${top}flocks:\n  - name a\n    size: 3\n`, 3, /colon/],
    [`${top}flocks\n  - name: a\n`, 2, /colon/],
    [`${top}flocks:\n  - name: it's\n   size: 3\n`, 4, /not indented like/],
    [`${top}flocks:\n  - name: a\n      size: 3\n`, 4, /indented too far/],
    [`${top}flocks:\n\t- size: 3\n`, 3, /tab/],
    ["origin: {lat: 1\n  lon: 2}\n", 1, /comma is missing/],
    ['{"origin": {"lat": 1, "lon": 2}\n\n // so\n "drones": 3}', 1, /comma is missing/],
    ['{\n  "lat": 1,\n  "lon": 2 "drones": 3\n}', 3, /comma/],
    ['{\n  "lat": 1, "lon": 2,\n  "flocks": [{"size": 3},\n  "seed": 3\n}\n', 3, /\[ on this line/],
    ['{\n  "origin": {\n    "lat": 1,\n    "lon": 2,\n  "seed": 3\n}\n', 2, /\{ on this line/],
    ['{"lat": 1, "lon": 2,\n"flocks": [{"name": "a,\n"size": 3}]}', 2, /quote/],
    ['{/* a\n b */ "lat": 1, "lon": 2,\n"drones": -3}', 3, /not -3/],
    ["Drones: 2\nORIGIN:\n  lng: 2\n  Latitude: 100\n", 4, /latitude/],
    [`${top}drones: 2\nseed: 1\ndrones: 3\n`, 4, /duplicate/],
  ]) {
    const [found] = mistakesIn(text, await check(text));
    assert.equal(found.line, line, `${text}\n${found.message}`);
    assert.match(found.message, message, text);
  }
});
