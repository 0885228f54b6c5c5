/** Okabe and Ito's color-blind-safe hues, lightened for a dark ground, and a ramp of lightness. */

import { MODES } from "swarmtrack-client";
import { type Frame, type Mode, PARKED } from "../flight/frame";
import { hash } from "../words";

export type Rgb = [number, number, number];
export type ColorBy = "color" | "flock" | "group" | "mode" | "charge" | "relief";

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

const GRAY: Rgb = [160, 170, 184];
const CYAN: Rgb = [130, 240, 240];

const PALETTE: Rgb[] = Object.values(HUES);

const WORDS = new Map<string, Rgb>([
  ...Object.entries(HUES),
  ["brown", [190, 140, 100]],
  ["gray", GRAY],
  ["olive", [176, 180, 84]],
  ["cyan", CYAN],
  ["gold", HUES.yellow],
]);

const MODE_COLORS: Record<Mode, Rgb> = {
  ground: GRAY,
  takeoff: HUES.green,
  route: HUES.blue,
  pattern: CYAN,
  roam: HUES.purple,
  follow: HUES.pink,
  hold: HUES.white,
  return: HUES.orange,
  landing: HUES.yellow,
  emergency: HUES.red,
};

/** From empty to full. */
export const CHARGE_RAMP: Rgb[] = [HUES.red, HUES.yellow, HUES.blue];

export const RELIEF_RAMP: Rgb[] = [
  [98, 110, 240],
  [60, 200, 200],
  [252, 236, 90],
];

function nthColor(index: number): Rgb {
  return PALETTE[index % PALETTE.length];
}

/** A mission may name any word. */
export function wordColor(word: string): Rgb {
  return WORDS.get(word.toLowerCase()) ?? nthColor(hash(word));
}

export function css(color: Rgb): string {
  return `rgb(${color.join(" ")})`;
}

const RAMP_STEPS = 32;

/** The color at a share, from 0 to 1, of the way along three colors. */
function ramp(stops: Rgb[]): (share: number) => Rgb {
  const colors = Array.from({ length: RAMP_STEPS + 1 }, (_, step) => {
    const along = (2 * step) / RAMP_STEPS;
    const low = Math.min(1, Math.floor(along));
    return stops[low].map((from, part) => from + (stops[low + 1][part] - from) * (along - low));
  });
  return (share) => colors[Math.round(Math.max(0, Math.min(1, share || 0)) * RAMP_STEPS)] as Rgb;
}

const [reliefColor, chargeColor] = [ramp(RELIEF_RAMP), ramp(CHARGE_RAMP)];

export function colorOfRow(frame: Frame, by: ColorBy): (row: number) => Rgb {
  const looks = frame.appearances.map(({ color }) => wordColor(color));
  const modes = MODES.map((mode) => MODE_COLORS[mode]);
  return {
    color: (row: number) => looks.at(frame.looks[row]) ?? HUES.blue,
    flock: (row: number) => nthColor(frame.flock[row]),
    group: (row: number) => nthColor(Math.max(0, frame.group[row] - 1)),
    mode: (row: number) => modes.at(frame.mode[row]) ?? GRAY,
    charge: (row: number) => chargeColor(frame.battery_pct[row] / 100),
    relief: (row: number) => reliefColor(frame.relief[row] / MAX_RELIEF),
  }[by];
}

/** RGBA for each row. In the mission's own colors, a parked drone is dimmed. */
export function paint(frame: Frame, by: ColorBy): Uint8Array {
  const colorOf = colorOfRow(frame, by);
  const colors = new Uint8Array(4 * frame.count).fill(255);
  for (let row = 0; row < frame.count; row++) {
    const color = colorOf(row);
    const light = by === "color" && frame.mode[row] === PARKED ? 0.6 : 1;
    for (let part = 0; part < 3; part++) colors[4 * row + part] = light * color[part];
  }
  return colors;
}
