/** Names over the picture. They are elements, so any script shows, and always as plain text. */

import type { Point } from "../flight/projection";
import { element, setText } from "../panels/dom";
import type { Camera } from "./camera";
import { type Rgb, css } from "./colors";

const MOST_SHOWN = 24;

/** Of a file with thousands of zones, only the first are candidates for a label. */
const MOST_TRIED = 400;

const LETTER_PX = 6.5;
const WIDEST_PX = 200;
const LINE_PX = 17;

export interface Label {
  text: string;
  at: Point;
  color: Rgb;
}

export class Labels {
  private readonly pool = Array.from({ length: MOST_SHOWN }, () =>
    element("span", { hidden: true }),
  );

  constructor(parent: HTMLElement) {
    parent.append(...this.pool);
  }

  /** Where two would overlap, the earlier one stays. */
  show(labels: Label[], camera: Camera): void {
    const taken: { x: number; y: number; half_px: number }[] = [];
    for (const { text, at, color } of labels.slice(0, MOST_TRIED)) {
      const pixel = taken.length < MOST_SHOWN && camera.pixelOf(at);
      if (!pixel) continue;
      const [[x, y], half_px] = [pixel, Math.min(WIDEST_PX, LETTER_PX * text.length) / 2 + 4];
      const overlaps = (other: (typeof taken)[number]): boolean =>
        Math.abs(other.x - x) < other.half_px + half_px && Math.abs(other.y - y) < LINE_PX;
      if (taken.some(overlaps)) continue;
      const span = this.pool[taken.push({ x, y, half_px }) - 1];
      setText(span, text);
      span.style.color = css(color);
      span.style.transform = `translate(${x}px, ${y}px) translate(-50%, -160%)`;
    }
    this.pool.forEach((span, index) => {
      if (span.hidden !== index >= taken.length) span.hidden = index >= taken.length;
    });
  }
}
