/**
 * The first click of a double click may change what lies under the pointer: a list closes up, or a
 * tool gives way to Select. The second would then do something that nobody asked for.
 */

/** Not every browser counts taps as it counts clicks. */
const DOUBLE_TAP_MS = 350;
const DOUBLE_TAP_PX = 24;

export function ignoreDoubleClicks(): void {
  let last: { control: Element; click: MouseEvent } | undefined;
  const guard = (click: MouseEvent): void => {
    const control = (click.target as Element).closest("button, canvas");
    // A key or a script has no count of clicks.
    if (!control || click.detail === 0) return;
    const isDoubleTap =
      last !== undefined &&
      (click as PointerEvent).pointerType === "touch" &&
      click.timeStamp - last.click.timeStamp < DOUBLE_TAP_MS &&
      Math.hypot(click.x - last.click.x, click.y - last.click.y) < DOUBLE_TAP_PX;
    // Pressing one button twice, such as Undo, is meant, unless it is in a list or sends a command.
    const isMeant = control === last?.control && control.matches("button:not(li *, fieldset *)");
    if ((click.detail > 1 || isDoubleTap) && !isMeant) {
      click.stopImmediatePropagation();
      click.preventDefault();
    } else last = { control, click };
  };
  addEventListener("click", guard, { capture: true });
}
