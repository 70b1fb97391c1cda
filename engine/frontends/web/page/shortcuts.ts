import { useLayoutEffect } from "preact/hooks";
import { href } from "./route.ts";
import { SCREENS } from "./screens.ts";

function search(): void {
  if (!document.querySelector("[type=search]")) {
    location.hash = href("board");
    addEventListener("hashchange", () => setTimeout(search), { once: true });
  }
  document.querySelector<HTMLElement>("[type=search]")?.focus();
}

/** `more` has what other keys do. */
export function useShortcuts(more: Record<string, () => void>): void {
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      const target = event.target as HTMLElement;
      if (event.key === "Escape" && target.matches("[type=search]")) {
        // The browser would empty the box, and stay in it.
        event.preventDefault();
        document.querySelector("main")?.focus({ preventScroll: true });
      }
      if (event.ctrlKey || event.metaKey || event.altKey || target.closest("input, textarea, select, dialog")) return;
      const screen = SCREENS.find(({ key }) => key === event.key);
      if (screen) location.hash = href(screen.view);
      else if (event.key === "/") search();
      else if (Object.hasOwn(more, event.key)) more[event.key]?.();
      else return;
      event.preventDefault();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });
}
