/** Finds drones in a screenshot, as an eye would: by their color alone. */

import { PNG } from "pngjs";
import { until } from "./product.js";

const TESTS = {
  orange: (red, green, blue) => red > 190 && green > 120 && green < 215 && blue < 80,
  green: (red, green, blue) => red < 60 && green > 160 && blue > 110 && blue < green - 20,
  red: (red, green, blue) => red > 225 && green > 85 && green < 120 && blue < 75,
  magenta: (red, green, blue) => red > 120 && blue > 120 && green < 30,
};

/** Where on the page the picture has this color. Words and controls over it are hidden first. */
export async function pixelsOf(page, color) {
  const overlays = page.locator("#view > :not(canvas, #map)");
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

/** Waits until the page has drawn whatever was due. */
export function nextPictures(page) {
  return page.evaluate(async () => {
    for (let picture = 0; picture < 3; picture++) await new Promise(requestAnimationFrame);
  });
}

/** The pixels of a color, once there are some and the camera has come to rest. */
export async function settledPixelsOf(page, color) {
  let last;
  return until(`${color} pixels that stand still`, async () => {
    await nextPictures(page);
    const [before, pixels] = [last, await pixelsOf(page, color)];
    last = middleOf(pixels);
    return before && Math.hypot(last.x - before.x, last.y - before.y) < 1 && pixels;
  });
}

export function middleOf(pixels) {
  const mean = (axis) => pixels.reduce((sum, pixel) => sum + pixel[axis], 0) / pixels.length;
  return { x: mean("x"), y: mean("y") };
}
