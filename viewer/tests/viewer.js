/** One page and one server for a whole file of tests, and what a user does with them. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, afterEach, before } from "node:test";
import { inspect, isDeepStrictEqual } from "node:util";
import { openPage, shownTime, startProduct, until } from "./product.js";

export const ORIGIN = { lat: 51.5, lon: -0.12 };

/** Meters from the origin, as a Place. */
export const at = (east_m, north_m, up_m) => ({ east_m, north_m, up_m });

/** A GeoJSON position near the origin, in meters from it. */
export const metersOf = ([lon, lat]) => [(lon - ORIGIN.lon) * 69_440, (lat - ORIGIN.lat) * 111_260];

/** The browser itself logs each request that is refused or gets no answer. */
export const isAboutNetwork = (line) =>
  /^(Failed to load resource.*(status of 4|net::)|WebSocket connection)/.test(line);

export let server, browser, page;

/** Registers the hooks. Each test fails if the page logs an error or throws. */
export function usePage(options) {
  let stop, complaints;
  before(async () => {
    ({ server, browser, stop } = await startProduct());
    ({ page, complaints } = await openPage(browser, options));
  });
  afterEach(() =>
    assert.deepEqual(
      complaints.splice(0).filter((it) => !isAboutNetwork(it)),
      [],
    ),
  );
  after(() => stop?.());
}

export const tab = (name) => page.getByRole("tab", { name }).click();
/** Spare labels are hidden and keep their last text, so they must not count as matches. */
export const mapLabel = (text) => page.locator("#labels").getByText(text).filter({ visible: true });
export const button = (name) => page.getByRole("button", { name, exact: true });
export const notice = (text) => page.locator(".notice", { hasText: text }).waitFor();
export const pace = (path, change) => server.ask(path, change, "PATCH");
export const simulations = async () => (await server.ask("/v1/simulations")).simulations;
export const commandsOf = async (path) => (await server.ask(`${path}/mission`)).commands;
export const editorText = () => page.inputValue("#mission");

/** The names in a simulation's scene that have this role. */
export async function namesIn(path, role) {
  const { features } = await server.ask(`${path}/scene`);
  return features.filter((it) => it.properties.role === role).map((it) => it.properties.name);
}

/** Starts a paused simulation, and opens its link once it has flown for `t_s`. */
export async function watch(mission, t_s = 0) {
  for (const old of await simulations()) await server.ask(old.links.self, undefined, "DELETE");
  const body = { origin: ORIGIN, ...mission };
  const { id, links } = await server.ask("/v1/simulations?paused=true", body);
  if (t_s > 0) await flyTo(links.self, t_s);
  await page.goto(`${server.url}/#simulation=${id}`);
  await page.getByRole("heading", { name: id }).waitFor();
  await page.locator("#counts", { hasText: "drone" }).waitFor();
  return links.self;
}

async function flyTo(path, t_s) {
  await pace(path, { paused: false, time_scale: 100 });
  await until(`${t_s} s`, async () => (await server.ask(path)).t_s >= t_s);
  // A finished simulation has no pace to change.
  if ((await server.ask(path)).state === "running")
    await pace(path, { paused: true, time_scale: 1 });
}

/** Flies until something holds, pauses, and waits for the picture. */
export async function flyUntil(path, what, condition) {
  await pace(path, { paused: false, time_scale: 20 });
  await until(what, condition);
  const { t_s } = await pace(path, { paused: true });
  await until("the picture to catch up", async () => (await shownTime(page)) >= t_s - 2);
}

/** Does something that makes the page start a simulation, and returns that one's path. */
export async function started(act) {
  if (page.url() === "about:blank") await watch({ drones: 1 });
  const old = new Set((await simulations()).map(({ id }) => id));
  await act();
  return until("a new flight on show", async () => {
    const id = (await page.getAttribute("#title", "title"))?.split(" ")[1];
    return id && !old.has(id) && `/v1/simulations/${id}`;
  });
}

/** Drops files, given by name, as text or as bytes. */
export async function drop(files) {
  const entries = Object.entries(files).map(([name, it]) => [name, [...Buffer.from(it)]]);
  await page.evaluate((entries) => {
    document.querySelectorAll(".notice").forEach((it) => it.remove());
    const dataTransfer = new DataTransfer();
    for (const [name, bytes] of entries)
      dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  }, entries);
  await page.locator(".notice", { hasText: /^Reading/ }).waitFor({ state: "detached" });
}

/** Selects the first drone of the next flock. */
export async function pickNext(drone) {
  await page.locator("#picture").press("n");
  await page.getByRole("heading", { name: drone, exact: true }).waitFor();
}

export async function download(label) {
  await page.getByLabel("What to download").selectOption({ label });
  const [file] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
  return readFileSync(await file.path(), "utf8");
}

/** Waits until something that is read from the page or the server has this value. */
export async function becomes(read, expected) {
  let last;
  const matches = async () => {
    last = await read();
    return expected instanceof RegExp ? expected.test(last) : isDeepStrictEqual(last, expected);
  };
  await until("a value", matches).catch((cause) => {
    throw new Error(`expected ${inspect(expected)}, but it stayed ${inspect(last)}`, { cause });
  });
}
