/** Names over the picture. They are elements, so any script shows, and always as plain text. */

import type { Point } from "../flight/projection";
import { element, setText } from "../panels/dom";
import type { Camera } from "./camera";
import { type Rgb, css } from "./colors";

const MOST = 24;

export interface Label {
  text: string;
  at: Point;
  color: Rgb;
}

export class Labels {
  private readonly pool = Array.from({ length: MOST }, () => element("span", { hidden: true }));

  constructor(parent: HTMLElement) {
    parent.append(...this.pool);
  }

  /** Where two would overlap, the earlier one stays. */
  show(labels: Label[], camera: Camera): void {
    const taken: [number, number][] = [];
    this.pool.forEach((span, index) => {
      const label = labels.at(index);
      const pixel = label && camera.pixelOf(label.at);
      const isFree =
        pixel &&
        taken.every(([x, y]) => Math.abs(x - pixel[0]) > 70 || Math.abs(y - pixel[1]) > 20);
      span.hidden = !isFree;
      if (!isFree) return;
      taken.push(pixel);
      setText(span, label.text);
      span.style.color = css(label.color);
      span.style.transform = `translate(${pixel[0]}px, ${pixel[1]}px) translate(-50%, -160%)`;
    });
  }
}
