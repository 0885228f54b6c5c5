/** Controls do what they say, at every size of screen. */

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { nextPictures } from "./pixels.js";
import {
  at,
  becomes,
  button,
  commandsOf,
  flyUntil,
  namesIn,
  notice,
  page,
  pickNext,
  server,
  tab,
  usePage,
  watch,
} from "./viewer.js";

// A touch screen makes every control taller.
usePage({ isPainted: false, hasTouch: true });

const slider = (name) => page.getByRole("slider", { name, exact: true });
const valueOf = (name) => () => slider(name).getAttribute("aria-valuetext");
const choose = (flock) => page.getByLabel("Flock to steer").selectOption(flock);
const circle = (name, east_m) => ({ name, area: { center: at(east_m, 400), radius_m: 30 } });

test("every example is in the gallery, with a description", async () => {
  await watch({ drones: 1 });
  const descriptions = await page.locator("#gallery span").allTextContents();
  assert.equal(
    descriptions.length,
    readdirSync(join(import.meta.dirname, "../../config/missions")).length,
  );
  assert.deepEqual(
    descriptions.filter((text) => !/^.{40,}\.$/.test(text)),
    [],
  );
});

test("the wind slider takes a V's drag relief away", async () => {
  const flock = { size: 7, rules: { slipstream: 1 }, route: [at(20_000, 0)] };
  const path = await watch({ wind: { from_deg: 90, speed_mps: 8 }, flocks: [flock] });
  const relief = async () => {
    const { features } = await server.ask(`${path}/positions?fields=drag_relief`);
    return Math.max(...features.map(({ properties }) => properties.drag_relief));
  };
  await flyUntil(path, "a V", async () => (await relief()) > 0.4);
  await slider("Wind speed").press("Home");
  await page.getByText("calm").waitFor();
  assert.deepEqual((await server.ask(`${path}/scene`)).wind, { from_deg: 90, speed_mps: 0 });
  await flyUntil(path, "no relief", async () => (await relief()) === 0);
});

test("while paused, the sliders show and reach the flock that they name", async () => {
  const path = await watch({
    flocks: [
      { name: "a", size: 3 },
      { name: "b", size: 4, speed_mps: 9 },
    ],
  });
  await becomes(valueOf("Speed"), "9 to 12 m/s");
  assert.equal(await slider("Flock size").isDisabled(), true);
  await choose("a");
  await slider("Flock size").fill("6");
  await choose("b");
  await page.getByText("Size of b").waitFor();
  assert.equal(await valueOf("Flock size")(), "4");
  const values = { Cohesion: "2.5", "View angle": "180", Speed: "7", "Flock size": "5" };
  for (const [name, value] of Object.entries(values)) await slider(name).fill(value);
  await becomes(async () => (await commandsOf(path)).length, 5);
  await choose("a");
  await becomes(valueOf("Flock size"), "6");
  const flocks = async () =>
    (await server.ask(`${path}/scene`)).flocks
      .map(({ rules, speed_mps, drone_count }) =>
        [rules.cohesion, rules.view_deg, speed_mps, drone_count].join(),
      )
      .join(" ");
  await flyUntil(path, "the new values", async () => (await flocks()) === "1,270,12,6 2.5,180,7,5");
  await choose("");
  await becomes(valueOf("Cohesion"), "1 to 2.5");
});

test("a chosen flock that leaves stays chosen, and its sliders stop", async () => {
  const path = await watch({ flocks: [{ name: "brief", size: 1, end_s: 2 }, { size: 1 }] });
  await choose("brief");
  await flyUntil(path, "three seconds", async () => (await server.ask(path)).t_s >= 3);
  await becomes(() => page.textContent("#target :checked"), "brief (gone)");
  assert.equal(await slider("Cohesion").isDisabled(), true);
});

test("the legend names the flocks that have each look, after a pad has acted", async () => {
  const flock = (name, color, east_m) => ({ name, color, size: 2, start: at(east_m, 0) });
  const pad = {
    area: { center: at(-300, 0), radius_m: 100 },
    set: { color: "pink", shape: "square" },
  };
  const flocks = [flock("geese", "orange", -300), flock("cranes", "pink", 300)];
  await watch({ flocks, modifier_pads: [pad] }, 2);
  const colors = async () => (await page.locator("#legend li").allTextContents()).slice(0, 2);
  await becomes(colors, ["■geese", "➤cranes"]);
});

test("a double click removes one thing, or places one and sends nobody", async () => {
  const path = await watch({
    drones: 2,
    zones: [circle("aa", -200), circle("bb", 200), circle("cc", 0)],
  });
  await button("Remove aa").scrollIntoViewIfNeeded();
  const chip = await button("Remove aa").boundingBox();
  await page.mouse.click(chip.x + 10, chip.y + 10);
  // The second click of a slow double click finds the next chip in the first one's place.
  await button("Remove aa").waitFor({ state: "detached" });
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await button("Remove bb").dblclick();
  await notice("Removed bb");
  await pickNext("swarm-1");
  await button("Repel").click();
  await page.mouse.dblclick(520, 180);
  await notice("Added effector1");
  // Commands are answered in order, so any stray one would be ahead of this.
  await button("Hold").click();
  await notice("Told 2 drones to hold.");
  assert.deepEqual(
    (await commandsOf(path)).map((it) => it.do),
    ["remove", "remove", "add", "hold"],
  );
  assert.deepEqual(await namesIn(path, "zone"), ["cc"]);
});

test("a refusal says what could not be done, without the API's field names", async () => {
  const flocks = [
    { name: "solo", size: 1, start: at(0, 0) },
    { name: "wing", size: 1, airframe: "fixed_wing" },
  ];
  await watch({ airspace: { radius_m: 400 }, flocks });
  await pickNext("solo-1");
  await button("Resume").click();
  await notice(
    /^Could not resume: no selected drone has a route, a pattern or a trip that was interrupted\.×$/,
  );
  await page.mouse.move(600, 250);
  const zoomOut = async () => {
    await page.mouse.wheel(0, 2000);
    await nextPictures(page);
    return page.textContent("#scale-text");
  };
  await becomes(zoomOut, /^([2-5]00 m|\d+ km)/);
  await page.mouse.click(340, 130);
  await notice(
    /^Could not send them there: that spot is outside the airspace, which ends 400 m from/,
  );
  await pickNext("wing-1");
  await button("Land").click();
  await notice(/^Could not land: .*only a multirotor can land\.×$/);
});

test("a mission's own words stay text", async () => {
  const markup = "<img src=x>";
  await watch({
    flocks: [{ ids: [markup], properties: { note: markup } }],
    zones: [circle(markup, 0)],
  });
  await pickNext(markup);
  await page.locator("#facts").getByText(markup).waitFor();
  await tab("Events");
  await page.locator("#event-list").getByText(markup).waitFor();
  assert.equal(await page.locator("img[src=x]").count(), 0);
  await tab("Steer");
});

/** In the page: the controls that are not the top element at their own center. */
function coveredControls() {
  const controls = [...document.querySelectorAll("button, select, input, textarea, a, summary")];
  const shown = controls.filter((it) => it.checkVisibility());
  const covered = shown.filter((control) => {
    // A panel may be scrolled by the user, but the page and the picture may not.
    if (control.closest("[role=tabpanel], #notices")) control.scrollIntoView({ block: "center" });
    const { x, y, width, height } = control.getBoundingClientRect();
    return !control.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });
  const view = document.querySelector("#view").getBoundingClientRect();
  const middle = document.elementFromPoint(view.x + view.width / 2, view.y + view.height / 2);
  const covering = middle.id === "picture" ? [] : [`the map, by ${middle.outerHTML.slice(0, 80)}`];
  return {
    count: shown.length,
    covered: [...covered.map((it) => it.id || it.textContent), ...covering],
  };
}

for (const [width, height] of [
  [360, 640],
  [390, 844],
  [844, 390],
  [1280, 720],
]) {
  test(`at ${width}×${height}, every control is on top at its own center`, async () => {
    await page.setViewportSize({ width, height });
    const flock = { name: "a", size: 3, home: at(0, 0), battery: { start_pct: 20 } };
    const path = await watch({ flocks: [flock], zones: [circle("park", 0)] });
    await page.evaluate(() => document.querySelectorAll(".notice").forEach((it) => it.remove()));
    const check = async (state) => {
      const { count, covered } = await page.evaluate(coveredControls);
      assert.deepEqual(covered, [], state);
      assert.ok(count >= 15, `${state}: only ${count} controls`);
    };
    for (const name of ["Missions", "Edit", "Events", "Export", "Steer"]) {
      await tab(name);
      await check(name);
    }
    await pickNext("a-1");
    await check("the card");
    const { x, y, width: wide, height: high } = await button("Hold").boundingBox();
    await page.touchscreen.tap(x + wide / 2, y + high / 2);
    await becomes(async () => (await commandsOf(path)).map((it) => it.do), ["hold"]);
    await button("Resume").tap();
    await notice("Could not resume");
    if (!(await page.isVisible("#legend-box"))) await button("Legend").tap();
    const { covered } = await page.evaluate(coveredControls);
    // The user has asked for these to lie over the map.
    assert.deepEqual(
      covered.filter((it) => !it.startsWith("the map")),
      [],
      "the legend and notices",
    );
    await button("Legend").tap();
  });
}
