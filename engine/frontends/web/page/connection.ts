import type { Query } from "../data/paging.ts";
import { queryText, teamId } from "./route.ts";
import { Signal } from "./signal.ts";

/** The server beats every 1.5 s. One that is suspended keeps its connections open, so only silence shows it. */
const SILENCE_MS = 5000;
const RETRY_MS = 1000;

const token = new URLSearchParams(location.search).get("token") ?? "";

export function address(path: string, query: Query = {}): string {
  return `${path}?${queryText({ ...query, token, team: teamId() })}`;
}

/** When the server was last heard, for as long as it is not. */
export const offlineSince = new Signal<number | undefined>(undefined);
/** It goes up whenever the views should be read again. */
export const changes = new Signal(0);

/** A browser allows few connections to one server, so a hidden tab closes its event stream. */
export function followChanges(): void {
  let source: EventSource | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let heardAt = Date.now();
  const after = (ms: number, step: () => void): void => {
    clearTimeout(timer);
    timer = setTimeout(step, ms);
  };
  // By itself an event stream gives up for good at any error status.
  const lose = (): void => {
    source?.close();
    if (offlineSince.value === undefined) offlineSince.set(heardAt);
    after(RETRY_MS, follow);
  };
  const follow = (): void => {
    source?.close();
    clearTimeout(timer);
    if (document.hidden) return;
    source = new EventSource(address("/api/changes"));
    source.onerror = lose;
    source.onmessage = ({ data }) => {
      heardAt = Date.now();
      after(SILENCE_MS, lose);
      if (offlineSince.value !== undefined) offlineSince.set(undefined);
      if (data === "changed") changes.set(changes.value + 1);
    };
    after(SILENCE_MS, lose);
  };
  document.addEventListener("visibilitychange", follow);
  follow();
}
