/** Shortcuts. deck.gl itself moves the camera by the arrows, + and -. */

import type { Renderer } from "../draw/renderer";
import type { Tools } from "./tools";

export function setUpKeys({ canvas }: Renderer, tools: Tools): void {
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    const isOn = (selector: string): boolean =>
      target instanceof Element && target.matches(selector);
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (isOn("textarea, select, input:not([type=range]), dialog *")) return;
    if (key === " " && isOn("button, summary")) return;
    const shortcut = key === " " ? "Space" : key.toUpperCase();
    const button = [...document.querySelectorAll("button")].find(
      ({ ariaKeyShortcuts }) => ariaKeyShortcuts === shortcut,
    );
    if (button) button.click();
    else if (key === "Escape") tools.cancel();
    else if (shortcut === "N") tools.pickNext();
    else if (key === "Enter" && target === canvas) {
      if (!event.repeat) tools.clickMiddle();
    } else return;
    event.preventDefault();
    // Enter comes next, and has to act on the picture.
    if (shortcut === "N" || button?.id.startsWith("tool-")) canvas.focus();
  });
}
