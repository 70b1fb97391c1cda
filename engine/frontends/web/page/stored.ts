import { useLayoutEffect, useReducer } from "preact/hooks";
import { Signal } from "./signal.ts";

/** What the person has typed or chosen. It outlasts a link, a reload and the tab. */

const changed = new Signal("");
const values = new Map<string, unknown>();

addEventListener("storage", ({ key }) => {
  values.delete(key ?? "");
  changed.set(key ?? "");
});

export function stored<T>(key: string): T | undefined {
  try {
    if (!values.has(key)) values.set(key, JSON.parse(localStorage.getItem(key) ?? "null") ?? undefined);
  } catch {
    values.set(key, undefined);
  }
  return values.get(key) as T | undefined;
}

export function store(key: string, value: unknown): void {
  values.set(key, value);
  changed.set(key);
  try {
    if (value === undefined) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(value));
  } catch {
    // Where the browser's storage is full or switched off, it lasts as long as the page.
  }
}

export function useStored<T>(key: string): T | undefined {
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
  useLayoutEffect(() => changed.listen((which) => which === key && redraw()), [key]);
  return stored<T>(key);
}
