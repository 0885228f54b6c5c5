/** What the colors and marks mean, for those that are in the picture now. */

import { HUES, MAX_RELIEF, RAMP, type Rgb, css } from "../draw/colors";
import { SHAPES, shapeIndex } from "../draw/meshes";
import type { SceneLayers } from "../draw/scene-layers";
import type { DroneLayers } from "../draw/drone-layers";
import type { Flight } from "../flight/flight";
import { byId, element, fill } from "./dom";

const MOST_COLORS = 6;

type Key = [glyph: string, color: Rgb, text: string];

export function updateLegend(flight: Flight, swarm: DroneLayers, scenery: SceneLayers): void {
  const marks = [...scenery.kinds].map(([text, color]): Key => ["▢", color, text]);
  if (swarm.frame?.leader.includes(1)) marks.unshift(["○", HUES.yellow, "Leader"]);
  fill(byId("legend"), [...colorKeys(flight, swarm), ...marks], ([glyph, color, text]) => {
    const swatch = element("i", { ariaHidden: "true" }, glyph);
    swatch.style.color = css(color);
    return element("li", {}, swatch, text);
  });
}

function colorKeys({ names, scene }: Flight, { frame, colors, colorBy }: DroneLayers): Key[] {
  if (!frame) return [];
  if (colorBy === "relief") {
    return RAMP.map((color, step) => ["●", color, `${Math.round(50 * step * MAX_RELIEF)}% spared`]);
  }
  const column = frame[colorBy === "color" ? "looks" : colorBy];
  const firstRows = new Map<number, number>();
  column.forEach((value, row) => firstRows.has(value) || firstRows.set(value, row));
  const keys = [...firstRows].slice(0, MOST_COLORS).map(([value, row]): Key => {
    const { shape = "chevron", color = "" } = names.looks.at(frame.looks[row]) ?? {};
    const wearers = scene.flocks.filter((it) => it.color === color).map(({ name }) => name);
    const text = {
      color: wearers.join(", ") || `${color} ${shape}`,
      flock: names.flock(frame.flock[row]),
      group: `Group ${value}`,
    };
    const swatch = [...colors.subarray(4 * row, 4 * row + 3)] as Rgb;
    return [SHAPES[shapeIndex(shape)].glyph, swatch, text[colorBy]];
  });
  const more = firstRows.size - keys.length;
  return more > 0 ? [...keys, ["…", HUES.white, `${more.toLocaleString("en-US")} more`]] : keys;
}
