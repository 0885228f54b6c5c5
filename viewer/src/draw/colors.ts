/** Okabe and Ito's color-blind-safe hues, lightened for a dark ground, and a ramp of lightness. */

import type { Names } from "swarmtrack-client";
import type { Frame } from "../flight/frame";

export type Rgb = [number, number, number];
export type ColorBy = "color" | "flock" | "group" | "relief";

export const MAX_RELIEF = 0.75;

export const HUES = {
  blue: [86, 190, 250],
  orange: [255, 176, 46],
  green: [30, 208, 160],
  red: [245, 104, 56],
  pink: [232, 145, 196],
  yellow: [244, 232, 90],
  purple: [138, 128, 255],
  white: [236, 241, 248],
} satisfies Record<string, Rgb>;

const PALETTE: Rgb[] = Object.values(HUES);

const WORDS = new Map<string, Rgb>([
  ...Object.entries(HUES),
  ["brown", [190, 140, 100]],
  ["gray", [160, 170, 184]],
  ["olive", [176, 180, 84]],
  ["cyan", [130, 240, 240]],
  ["gold", HUES.yellow],
]);

export const RAMP: Rgb[] = [
  [98, 110, 240],
  [60, 200, 200],
  [252, 236, 90],
];

export function hash(word: string): number {
  let sum = 0;
  for (let at = 0; at < word.length; at++) sum = (sum * 31 + word.charCodeAt(at)) >>> 0;
  return sum;
}

export function nthColor(index: number): Rgb {
  return PALETTE[index % PALETTE.length];
}

/** A mission may name any word. */
export function wordColor(word: string): Rgb {
  return WORDS.get(word.toLowerCase()) ?? nthColor(hash(word));
}

export function css(color: Rgb): string {
  return `rgb(${color.join(" ")})`;
}

const RELIEF_STEPS = 32;
const RELIEF_COLORS = Array.from({ length: RELIEF_STEPS + 1 }, (_, step) => {
  const along = (2 * step) / RELIEF_STEPS;
  const low = Math.min(1, Math.floor(along));
  return RAMP[low].map((from, part) => from + (RAMP[low + 1][part] - from) * (along - low)) as Rgb;
});

/** RGBA for each row. */
export function paint(frame: Frame, names: Names, by: ColorBy): Uint8Array {
  const looks = names.looks.map(({ color }) => wordColor(color));
  const colorOf = {
    color: (row: number) => looks.at(frame.looks[row]) ?? HUES.blue,
    flock: (row: number) => nthColor(frame.flock[row]),
    group: (row: number) => nthColor(Math.max(0, frame.group[row] - 1)),
    relief: (row: number) =>
      RELIEF_COLORS[Math.round(Math.min(1, frame.relief[row] / MAX_RELIEF) * RELIEF_STEPS)],
  }[by];
  const colors = new Uint8Array(4 * frame.count).fill(255);
  for (let row = 0; row < frame.count; row++) {
    const color = colorOf(row);
    for (let part = 0; part < 3; part++) colors[4 * row + part] = color[part];
  }
  return colors;
}
