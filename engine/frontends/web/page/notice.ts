import { Signal } from "./signal.ts";

const NOTICE_MS = 5000;

/** The line in the corner that says what an action came to. */
export const notice = new Signal<{ text: string; isRefusal?: boolean } | undefined>(undefined);
let timer: ReturnType<typeof setTimeout> | undefined;

export function announce(text: string, isRefusal = false): void {
  notice.set({ text, isRefusal });
  clearTimeout(timer);
  timer = setTimeout(() => notice.set(undefined), Math.max(NOTICE_MS, text.length * 60));
}
