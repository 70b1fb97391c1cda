import { existsSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../digest.ts";
import { Failure, nothingToDo } from "../../failure.ts";
import type { Head } from "../../ledger/record.ts";
import { readCache } from "../../system/files/read.ts";
import { bestEffort, removeFile, replaceFile } from "../../system/files/write.ts";
import type { TeamEvent } from "../../team/events.ts";
import type { SharedTeam } from "./machine.ts";

/** A record that was sent as the database went away, so that its command could not learn what became of it. */
type UnconfirmedWrite = Pick<Head, "seq" | "hash">;

/** Ids are left out of the name, since a repeated command gets new ones for the same request. */
function pathOf({ paths }: SharedTeam, by: string, events: readonly TeamEvent[]): string {
  const request = JSON.stringify([by, events]).replace(/"[A-Z]{1,2}-\d+"/g, "");
  return join(paths.pending, `Unsure${sha256(request)}`);
}

export function noteUnconfirmed(team: SharedTeam, by: string, events: readonly TeamEvent[], error: unknown): void {
  const unconfirmed: UnconfirmedWrite | undefined =
    error instanceof Failure ? Reflect.get(error.data ?? {}, "unsure") : undefined;
  if (unconfirmed) bestEffort(() => replaceFile(pathOf(team, by, events), JSON.stringify(unconfirmed)));
}

/** Stops, once, the repeat of a command whose record turns out to have arrived. */
export async function requireNotRecorded(team: SharedTeam, by: string, events: readonly TeamEvent[]): Promise<void> {
  if (!existsSync(team.paths.pending)) return;
  const path = pathOf(team, by, events);
  const unconfirmed = readCache<UnconfirmedWrite>(path);
  if (!unconfirmed) return;
  const [found] = await team.store.last({ ...team.head, seq: unconfirmed.seq }, 1);
  removeFile(path);
  if (found?.hash !== unconfirmed.hash) return;
  const message = `This was recorded before the database went away, as record ${unconfirmed.seq}, and is not repeated.`;
  const hint = `\`teamwork ledger show --tail ${team.head.seq - unconfirmed.seq + 1}\` shows it. To do it a second time, run this again.`;
  throw nothingToDo("already-recorded", message, hint);
}
