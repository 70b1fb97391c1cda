/** Longer than any system's default for a double click. */
const DOUBLE_MS = 600;
const DOUBLE_PX = 16;

/**
 * A button's action can put another control under the pointer at once: the next question's answer, or whatever lay
 * behind a dialog. So a second click on the same spot is dropped, whatever it hits, and so is a key that repeats.
 */
export function dropDoubleClicks(): void {
  let last: MouseEvent | undefined;
  const isSecond = (event: MouseEvent): boolean =>
    last !== undefined &&
    event.detail > 0 &&
    (event.detail > 1 || event.timeStamp - last.timeStamp < DOUBLE_MS) &&
    Math.hypot(event.screenX - last.screenX, event.screenY - last.screenY) < DOUBLE_PX;
  const drop = (event: Event): void => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  const onClick = (event: MouseEvent): void => {
    if (isSecond(event)) drop(event);
    else if (event.detail > 0)
      last = (event.target as Element).closest("button:not([data-repeats])") ? event : undefined;
  };
  const onKey = (event: KeyboardEvent): void => {
    const presses = event.key === "Enter" && !(event.target instanceof HTMLTextAreaElement);
    if (event.repeat && presses) drop(event);
  };
  addEventListener("click", onClick, { capture: true });
  addEventListener("keydown", onKey, { capture: true });
}
