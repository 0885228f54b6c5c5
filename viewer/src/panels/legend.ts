/** What the colors and marks mean, for those that are in the picture now. */

import { BACKGROUND_COLOR } from "../draw/background";
import {
  CHARGE_RAMP,
  type ColorBy,
  HUES,
  MAX_RELIEF,
  RELIEF_RAMP,
  colorOfRow,
  css,
} from "../draw/colors";
import { SHAPES, shapeIndex } from "../draw/meshes";
import type { Picture, Renderer } from "../draw/renderer";
import type { LegendKey } from "../draw/shapes";
import type { Flight } from "../flight/flight";
import { type Frame, MODE_WORDS } from "../flight/frame";
import { byId, element, fill } from "./dom";
import { SMALL_SCREEN } from "./small-screen";

const MOST_COLORS = 10;
const WIND: LegendKey = { glyph: "≋", color: BACKGROUND_COLOR, text: "Wind" };

export class Legend {
  private readonly box = byId("legend-box");
  /** The colors' keys take a pass over every row, so they are made once for each frame. */
  private colors: { frame?: Frame; by?: ColorBy; keys: LegendKey[] } = { keys: [] };

  constructor(private readonly renderer: Renderer) {
    const colorBy = byId("color-by", HTMLSelectElement);
    colorBy.onchange = () => (renderer.colorBy = colorBy.value as ColorBy);
    // Clicks go through the list to the map, unless it needs the pointer for scrolling.
    new ResizeObserver(([{ target: list }]) =>
      list.classList.toggle("scrolls", list.scrollHeight > list.clientHeight + 1),
    ).observe(byId("legend"));
    const show = (isShown: boolean): void => {
      this.box.hidden = !isShown;
      byId("show-legend").ariaPressed = String(isShown);
    };
    byId("show-legend").onclick = () => show(this.box.hidden);
    SMALL_SCREEN.addEventListener("change", () => show(!SMALL_SCREEN.matches));
    show(!SMALL_SCREEN.matches);
  }

  update({ flight, drones, shapes }: Picture): void {
    const [{ frame }, by] = [drones, this.renderer.colorBy];
    if (this.box.hidden) return;
    if (frame !== this.colors.frame || by !== this.colors.by) {
      this.colors = { frame, by, keys: frame ? colorKeys(flight, frame, by) : [] };
    }
    const keys = [
      ...this.colors.keys,
      ...shapes.parts.flatMap((part) => [...part.keys.values()]),
      ...drones.keys,
      ...(flight.shownScene.wind.speed_mps > 0 ? [WIND] : []),
    ];
    fill(byId("legend"), keys, ({ glyph, color, text }) => {
      const swatch = element("i", { ariaHidden: "true" }, glyph);
      swatch.style.color = css(color);
      return element("li", { title: text }, swatch, text);
    });
  }
}

function colorKeys({ names }: Flight, frame: Frame, by: ColorBy): LegendKey[] {
  if (by === "relief" || by === "charge") {
    const [ramp, top, noun] =
      by === "relief" ? [RELIEF_RAMP, MAX_RELIEF, "spared"] : [CHARGE_RAMP, 1, "charged"];
    return ramp.map((color, step) => ({
      glyph: "●",
      color,
      text: `${Math.round(50 * step * top)}% ${noun}`,
    }));
  }
  // From the drones themselves, since a modifier pad may change the looks of only part of a flock.
  const column = frame[by === "color" ? "looks" : by];
  const groups = new Map<number, { row: number; entries: Set<string> }>();
  column.forEach((value, row) => {
    if (!groups.has(value)) groups.set(value, { row, entries: new Set() });
    groups.get(value)?.entries.add(names.entries[frame.flock[row]].name);
  });
  const colorOf = colorOfRow(frame, by);
  const most = groups.size > MOST_COLORS ? MOST_COLORS / 2 : MOST_COLORS;
  const keys = [...groups].slice(0, most).map(([value, { row, entries }]): LegendKey => {
    const { shape = "chevron" } = frame.appearances.at(frame.looks[row]) ?? {};
    const text = {
      color: [...entries].join(", "),
      flock: names.flock(frame.flock[row]),
      group: `Group ${value}`,
      mode: MODE_WORDS[frame.modeOf(row) ?? "roam"],
    }[by];
    return { glyph: frame.size ? "●" : SHAPES[shapeIndex(shape)].glyph, color: colorOf(row), text };
  });
  const more = groups.size - keys.length;
  const rest = { glyph: "…", color: HUES.white, text: `${more.toLocaleString("en-US")} more` };
  return more > 0 ? [...keys, rest] : keys;
}
