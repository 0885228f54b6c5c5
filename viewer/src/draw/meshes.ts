/** Small solids of unit radius, with the nose along +y. Their shading is in their vertex colors. */

import { hash } from "../words";

type Corner = [number, number];

export interface Mesh {
  attributes: Record<"positions" | "colors", { size: 3; value: Float32Array }>;
}

function mesh(positions: number[], shades: number[]): Mesh {
  const colors = shades.flatMap((shade) => [shade, shade, shade]);
  return {
    attributes: {
      positions: { size: 3, value: new Float32Array(positions) },
      colors: { size: 3, value: new Float32Array(colors) },
    },
  };
}

/** An outline, clockwise, with a ridge above and a keel below. A bright nose shows the heading. */
function solid(outline: Corner[]): Mesh {
  const [positions, shades]: number[][] = [[], []];
  outline.forEach((corner, index) => {
    const next = outline[(index + 1) % outline.length];
    const light = (corner[0] + next[0] > 0 ? 0.9 : 1.2) * (corner[1] + next[1] < -0.8 ? 0.8 : 1);
    positions.push(...corner, 0, ...next, 0, 0, 0, 0.32, ...next, 0, ...corner, 0, 0, 0, -0.2);
    for (const side of [light, 0.55]) {
      const atNose = ([, y]: Corner): number => side * (y > 0.6 ? 1.35 : 1);
      shades.push(atNose(corner), atNose(next), side * 1.1);
    }
  });
  return mesh(positions, shades);
}

function regular(corners: number, first: number, radius: (index: number) => number): Mesh {
  return solid(
    Array.from({ length: corners }, (_, index) => {
      const angle = (2 * Math.PI * (index + first)) / corners;
      return [radius(index) * Math.sin(angle), radius(index) * Math.cos(angle)];
    }),
  );
}

// prettier-ignore
export const SHAPES = [
  { word: "chevron", glyph: "➤", mesh: solid([[0, 1.2], [0.85, -0.85], [0, -0.35], [-0.85, -0.85]]) },
  { word: "square", glyph: "■", mesh: regular(4, 0.5, () => 0.95) },
  { word: "circle", glyph: "●", mesh: regular(12, 0, () => 0.8) },
  { word: "triangle", glyph: "▲", mesh: regular(3, 0, () => 1) },
  { word: "diamond", glyph: "◆", mesh: regular(4, 0, (index) => (index % 2 ? 0.65 : 1.1)) },
  { word: "star", glyph: "★", mesh: regular(10, 0, (index) => (index % 2 ? 0.45 : 1.1)) },
];

/** A word without a solid of its own borrows one, though never the chevron. */
export function shapeIndex(word: string): number {
  const known = SHAPES.findIndex((shape) => shape.word === word.toLowerCase());
  return known >= 0 ? known : 1 + (hash(word) % (SHAPES.length - 1));
}

/** The wake behind a drone, strongest along its edges, where the upwash is. */
export const CONE = mesh(
  [0, 0, 0, -0.8, -1, 0, 0, -0.55, 0, 0, 0, 0, 0, -0.55, 0, 0.8, -1, 0],
  [1, 0.15, 0, 1, 0, 0.15],
);
