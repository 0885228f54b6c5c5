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

/** What a slider stands for at the moment. */
export interface Setting {
  /** Names what it acts on. A value goes to what the slider showed when it was moved. */
  subject: string;
  /** One for each flock. Without any, the slider is disabled. */
  values: number[];
  send: (value: number) => Promise<unknown>;
  min?: number;
  max?: number;
  caption?: string;
}

/** Returns a function that tells whether a pointer is down on a control. */
export function trackHolding(control: HTMLElement): () => boolean {
  let isHeld = false;
  control.addEventListener("pointerdown", () => (isHeld = true));
  for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => (isHeld = false));
  return () => isHeld;
}

export class Slider {
  readonly row: HTMLElement;
  private readonly input: HTMLInputElement;
  private readonly caption: HTMLElement;
  private readonly output = element("span", { className: "value", ariaHidden: "true" });
  private readonly isHeld: () => boolean;
  private setting: Setting | undefined;
  /** For each subject, only the newest value waits, so a drag cannot flood the server. */
  private readonly waiting = new Map<string, () => Promise<unknown>>();
  private sendingTo: string | undefined;

  constructor(private readonly range: Range) {
    this.input = element("input", {
      type: "range",
      step: `${range.step}`,
      ariaLabel: range.label,
      disabled: true,
    });
    this.caption = element("span", {}, range.label);
    const properties = { className: "slider", title: range.hint };
    this.row = element("label", properties, this.caption, this.output, this.input);
    this.isHeld = trackHolding(this.input);
    this.input.oninput = () => {
      const [setting, value] = [this.setting, this.input.valueAsNumber];
      if (!setting) return;
      this.label(value, value);
      this.waiting.set(setting.subject, () => setting.send(value));
      if (this.sendingTo === undefined) attempt(() => this.flush());
    };
  }

  /** Values that differ are shown as a range. The slider's own range grows to hold them. */
  show(setting: Setting): void {
    const { subject, values, min = 0, max = this.range.max, caption = this.range.label } = setting;
    const isUsersValue = this.isHeld() || this.sendingTo === subject || this.waiting.has(subject);
    if (isUsersValue && subject === this.setting?.subject) return;
    this.setting = setting;
    const low = values.reduce((a, b) => Math.min(a, b), Infinity);
    const high = values.reduce((a, b) => Math.max(a, b), -Infinity);
    this.input.disabled = values.length === 0;
    this.input.min = `${min}`;
    this.input.max = `${Math.max(max, high)}`;
    this.input.value = `${values.length > 0 ? (low + high) / 2 : min}`;
    setText(this.caption, caption);
    this.label(low, high);
  }

  private label(low: number, high: number): void {
    const { min, max, valueAsNumber } = this.input;
    const ends = [...new Set([low, high].map((value) => +value.toFixed(2)))];
    const text = low > high ? "–" : ends.join(" to ") + (this.range.unit ?? "");
    setText(this.output, text);
    this.input.ariaValueText = text;
    this.row.classList.toggle("mixed", low < high);
    this.input.style.setProperty("--share", `${(valueAsNumber - +min) / (+max - +min || 1)}`);
  }

  private async flush(): Promise<void> {
    try {
      for (const [subject, send] of this.waiting) {
        this.waiting.delete(subject);
        this.sendingTo = subject;
        await send();
      }
    } finally {
      this.sendingTo = undefined;
      this.waiting.clear();
    }
  }
}
