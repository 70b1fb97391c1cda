import { cannotAnswer } from "../../failure.ts";
import { oneLine } from "../../text.ts";
import type { TeamEvent } from "../events.ts";
import type { TeamState } from "../state.ts";
import type { RunName } from "./run-names.ts";

export function watchedBy({ workflows }: TeamState, viewer: string): string[] {
  return workflows.watches.flatMap((each) => (each.viewer === viewer ? each.run : []));
}

export function namesAwaited({ workflows }: TeamState, viewer: string): RunName[] {
  return workflows.awaited.filter((each) => each.viewer === viewer);
}

/** Watching again what is watched changes nothing. */
export function decideWatch(state: TeamState, viewer: string, runs: readonly string[], named?: RunName): TeamEvent[] {
  const added = runs.filter((id) => !watchedBy(state, viewer).includes(id));
  const awaited = namesAwaited(state, viewer).some(({ name }) => name === named?.name) ? undefined : named;
  return added.length === 0 && !awaited ? [] : [{ type: "run.watched", key: viewer, runs: added, awaited }];
}

/** `named` are the runs that the name stands for. */
export function decideUnwatch(
  state: TeamState,
  viewer: string,
  name: string,
  named: readonly string[],
): { unwatched: string[]; events: TeamEvent[] } {
  const runs = watchedBy(state, viewer).filter((id) => id === name || named.includes(id));
  const awaited = namesAwaited(state, viewer).some((each) => each.name === name) ? { name } : undefined;
  const unwatched = [...new Set([...runs, ...(awaited ? [name] : [])])];
  if (unwatched.length > 0) return { unwatched, events: [{ type: "run.unwatched", key: viewer, runs, awaited }] };
  const message = `${oneLine(viewer, 80)} watches no run with the id, label or folder ${oneLine(name, 80)}.`;
  throw cannotAnswer("not-watched", message, "Run `teamwork watch` for the list.");
}
