/** Longer than any system's default for a double click. */
const DOUBLE_MS = 600;
const DOUBLE_PX = 16;

function drop(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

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

/** Too short a time to read a control and decide on it. */
const UNREAD_MS = 500;

/**
 * News from the team can also slide a control under a pointer that is at rest, just as it clicks. Such a click is dropped.
 * A pointer that moves, or a page that scrolls, is the person's own aim.
 */
export function dropUnaimedClicks(): void {
  let pointer: { x: number; y: number; over: Element | null; slidAt?: number } | undefined;
  const buttonAt = (x: number, y: number): Element | null => document.elementFromPoint(x, y)?.closest("button") ?? null;
  const aim = (x: number, y: number): void => {
    pointer = { x, y, over: buttonAt(x, y) };
  };
  addEventListener("pointermove", ({ clientX: x, clientY: y }) => (x !== pointer?.x || y !== pointer.y) && aim(x, y));
  addEventListener("scroll", () => pointer && aim(pointer.x, pointer.y), { capture: true });
  new MutationObserver(() => {
    const over = pointer && buttonAt(pointer.x, pointer.y);
    if (pointer && over !== undefined && over !== pointer.over)
      pointer = { ...pointer, over, slidAt: performance.now() };
  }).observe(document.body, { childList: true, subtree: true });
  const onClick = (event: MouseEvent): void => {
    const isUnread = performance.now() - (pointer?.slidAt ?? -Infinity) < UNREAD_MS;
    if (event.detail > 0 && isUnread && pointer?.over?.closest(".list")?.contains(event.target as Node)) drop(event);
  };
  addEventListener("click", onClick, { capture: true });
}
