/** A slider that shows the server's value, except while the user's own is on its way there. */

import { element, setText } from "./dom";
import { attempt } from "./notice";

export interface Range {
  label: string;
  hint: string;
  max: number;
  step: number;
  unit?: string;
}

export class Slider {
  readonly row: HTMLElement;
  private readonly input: HTMLInputElement;
  private readonly caption: HTMLElement;
  private readonly output = element("span", { className: "value", ariaHidden: "true" });
  private wanted: number | undefined;
  private isSending = false;
  private isHeld = false;

  constructor(
    private readonly range: Range,
    private readonly send: (value: number) => Promise<void> | undefined,
  ) {
    this.input = element("input", { type: "range", step: `${range.step}`, ariaLabel: range.label });
    this.caption = element("span", {}, range.label);
    const properties = { className: "slider", title: range.hint };
    this.row = element("label", properties, this.caption, this.output, this.input);
    this.input.onpointerdown = () => (this.isHeld = true);
    for (const end of ["pointerup", "pointercancel"]) {
      addEventListener(end, () => (this.isHeld = false));
    }
    this.input.oninput = () => {
      this.label((this.wanted = this.input.valueAsNumber));
      if (!this.isSending) attempt(() => this.flush());
    };
  }

  /** Without a value it is disabled. Its range grows to hold what a mission states. */
  show(value: number | undefined, min = 0, max = this.range.max, caption = this.range.label): void {
    if (this.isSending || this.isHeld) return;
    this.input.disabled = value === undefined;
    this.input.min = `${min}`;
    this.input.max = `${Math.max(max, value ?? 0)}`;
    this.input.value = `${value ?? min}`;
    setText(this.caption, caption);
    this.label(value);
  }

  private label(value: number | undefined): void {
    const { min, max, valueAsNumber } = this.input;
    setText(
      this.output,
      value === undefined ? "–" : `${+value.toFixed(2)}${this.range.unit ?? ""}`,
    );
    this.input.style.setProperty("--share", `${(valueAsNumber - +min) / (+max - +min || 1)}`);
  }

  /** One command at a time, and then only the newest value, so a drag cannot flood the server. */
  private async flush(): Promise<void> {
    this.isSending = true;
    try {
      for (let value; (value = this.wanted) !== undefined;) {
        this.wanted = undefined;
        await this.send(value);
      }
    } finally {
      this.isSending = false;
    }
  }
}
