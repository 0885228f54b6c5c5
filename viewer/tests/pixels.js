/** Finds drones in a screenshot, as an eye would: by their color alone. */

import { PNG } from "pngjs";

const TESTS = {
  orange: (red, green, blue) => red > 190 && green > 120 && green < 215 && blue < 80,
  green: (red, green, blue) => red < 60 && green > 160 && blue > 110 && blue < green - 20,
  magenta: (red, green, blue) => red > 120 && blue > 120 && green < 30,
};

/** Where on the page the picture has this color. Words and controls over it are hidden first. */
export async function pixelsOf(page, color) {
  const overlays = page.locator("main > :not(canvas, #map)");
  const show = (visibility) =>
    overlays.evaluateAll(
      (all, value) => all.forEach((it) => (it.style.visibility = value)),
      visibility,
    );
  const clip = await page.locator("#picture").boundingBox();
  await show("hidden");
  const { data, width } = PNG.sync.read(await page.screenshot({ clip }));
  await show("");
  const found = [];
  for (let at = 0; at < data.length / 4; at++) {
    if (TESTS[color](...data.subarray(4 * at, 4 * at + 3))) {
      found.push({ x: clip.x + (at % width), y: clip.y + Math.floor(at / width) });
    }
  }
  return found;
}

export function middleOf(pixels) {
  const mean = (axis) => pixels.reduce((sum, pixel) => sum + pixel[axis], 0) / pixels.length;
  return { x: mean("x"), y: mean("y") };
}
