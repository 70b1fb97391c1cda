import { useLayoutEffect, useState } from "preact/hooks";
import type { View, ViewName } from "../data/catalog.ts";
import type { Query } from "../data/paging.ts";
import { Recent } from "../recent.ts";
import { address, changes } from "./connection.ts";
import { store, stored } from "./stored.ts";

export interface Problem {
  message: string;
  hint?: string;
  detail?: string;
}

export interface ApiResponse<T> {
  data?: T;
  problem?: Problem;
  /** The body as it came, by which an answer that has not changed is known. */
  body?: string;
}

export const UNREACHABLE: Problem = {
  message: "The board's server does not answer.",
  hint: "Run `teamwork ui` again, and open the address that it prints.",
};

async function ask<T>(url: string, init?: RequestInit): Promise<ApiResponse<T>> {
  try {
    const response = await fetch(url, init);
    // Another server has the port.
    if (response.status === 401) return { problem: UNREACHABLE };
    const body = await response.text();
    const json = JSON.parse(body);
    return response.ok ? { data: json, body } : { problem: json.error ?? UNREACHABLE, body };
  } catch {
    return { problem: UNREACHABLE };
  }
}

export function readView<Name extends ViewName>(name: Name, query: Query): Promise<ApiResponse<View<Name>>> {
  return ask(address(`/api/views/${name}`, query));
}

/** After this long, the same action is meant as a new one. */
const RESEND_MS = 10 * 60_000;

/** An action that got no reply may have been carried out. Sent again it has the same `once`, and is not done twice. */
export async function act(command: string, input: object): Promise<ApiResponse<{ text: string }>> {
  const url = address("/api/actions");
  const gist = JSON.stringify([url, command, input]);
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(gist));
  const key = `unanswered ${new BigUint64Array(digest)[0]}`;
  const earlier = stored<{ once: string; at: number }>(key);
  const isResent = earlier && Date.now() - earlier.at < RESEND_MS;
  const once = isResent ? earlier.once : crypto.randomUUID();
  store(key, { once, at: Date.now() });
  const headers = { "Content-Type": "application/json" };
  const answer = await ask<{ text: string }>(url, {
    method: "POST",
    headers,
    body: JSON.stringify({ command, input, once }),
  });
  if (answer.problem !== UNREACHABLE) store(key, undefined);
  changes.set(changes.value + 1);
  return answer;
}

/** So that going back shows a view at once, as long as it was. */
const lastRead = new Recent<ApiResponse<unknown>>(100);

/**
 * A view, read again after every change unless it is `fixed`, and every `everyMs`. One request is in flight at a time,
 * so a burst of changes costs two. The last answer stays on show until the next one comes.
 */
export function useView<Name extends ViewName>(
  name: Name,
  query: Query = {},
  { fixed = false, everyMs = 0, whileHidden = false } = {},
): ApiResponse<View<Name>> {
  type Answer = ApiResponse<View<Name>>;
  const url = address(`/api/views/${name}`, query);
  const [answer, setAnswer] = useState((lastRead.peek(url) ?? {}) as Answer);
  useLayoutEffect(() => {
    const controller = new AbortController();
    let [busy, due, failed] = [false, false, false];
    const read = async (): Promise<void> => {
      due = true;
      if (busy) return;
      for (busy = true; due; ) {
        due = false;
        const next: Answer = await ask(url, { signal: controller.signal });
        if (controller.signal.aborted) return;
        failed = next.problem !== undefined;
        if (failed) lastRead.forget(url);
        else lastRead.set(url, next);
        setAnswer((last) => ((next.problem === UNREACHABLE ? last.data : next.body === last.body) ? last : next));
      }
      busy = false;
    };
    const known = fixed && !everyMs && lastRead.peek(url);
    if (known) setAnswer(known as Answer);
    else void read();
    const leave = changes.listen(() => (failed || !fixed) && read());
    const timer = everyMs > 0 ? setInterval(() => (whileHidden || !document.hidden) && read(), everyMs) : undefined;
    return () => {
      controller.abort();
      leave();
      clearInterval(timer);
    };
  }, [url, fixed, everyMs, whileHidden]);
  return answer;
}
