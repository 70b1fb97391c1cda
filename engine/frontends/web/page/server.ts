import { useLayoutEffect, useState } from "preact/hooks";
import type { View, ViewName } from "../data/catalog.ts";
import type { Query } from "../data/paging.ts";
import { queryText } from "./route.ts";
import { Signal } from "./signal.ts";

export interface Problem {
  message: string;
  hint: string;
}

export interface ApiResponse<T> {
  data?: T;
  problem?: Problem;
}

const token = new URLSearchParams(location.search).get("token") ?? "";

export const UNREACHABLE: Problem = {
  message: "The board's server does not answer.",
  hint: "Run `teamwork ui` again.",
};

export const connected = new Signal(true);
const changes = new Signal(0);

export function address(path: string, query: Query = {}): string {
  return `${path}?${queryText({ ...query, token })}`;
}

async function ask<T>(url: string, init?: RequestInit): Promise<ApiResponse<T>> {
  try {
    const response = await fetch(url, init);
    const body = await response.json();
    return response.ok ? { data: body } : { problem: body.error };
  } catch {
    return { problem: UNREACHABLE };
  }
}

/** A browser allows few connections to one server, so a hidden tab closes its event stream. */
export function followChanges(): void {
  let source: EventSource | undefined;
  const follow = (): void => {
    source?.close();
    if (document.hidden) return;
    source = new EventSource(address("/api/changes"));
    source.onerror = () => connected.set(false);
    source.onmessage = () => {
      connected.set(true);
      changes.set(changes.value + 1);
    };
  };
  document.addEventListener("visibilitychange", follow);
  follow();
}

export function act(command: string, input: object): Promise<ApiResponse<{ text: string }>> {
  const headers = { "Content-Type": "application/json" };
  return ask(address("/api/actions"), { method: "POST", headers, body: JSON.stringify({ command, input }) });
}

/**
 * A view, read again after every change unless it is `fixed`, and every `everyMs`. One request is in flight at a time,
 * so a burst of changes costs two. The last answer stays on show until the next one comes.
 */
export function useView<Name extends ViewName>(
  name: Name,
  query: Query = {},
  { fixed = false, everyMs = 0 } = {},
): ApiResponse<View<Name>> {
  const [answer, setAnswer] = useState<ApiResponse<View<Name>>>({});
  const url = address(`/api/views/${name}`, query);
  useLayoutEffect(() => {
    const controller = new AbortController();
    let [busy, due] = [false, false];
    const read = async (): Promise<void> => {
      due = true;
      if (busy) return;
      for (busy = true; due; ) {
        due = false;
        const next = await ask<View<Name>>(url, { signal: controller.signal });
        if (controller.signal.aborted) return;
        setAnswer((last) => (next.problem === UNREACHABLE && last.data ? last : next));
      }
      busy = false;
    };
    void read();
    const leave = fixed ? undefined : changes.listen(read);
    const timer = everyMs > 0 ? setInterval(() => document.hidden || read(), everyMs) : undefined;
    return () => {
      controller.abort();
      leave?.();
      clearInterval(timer);
    };
  }, [url, fixed, everyMs]);
  return answer;
}
