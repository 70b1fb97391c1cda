import { ownBatch } from "../ledger/chain.ts";
import { maskEvents } from "../ledger/mask-events.ts";
import { encodeRecord } from "../ledger/record.ts";
import { BRIEF_MS, withLock } from "../system/files/lock.ts";
import { HAND } from "../team/edits/state.ts";
import type { TeamEvent } from "../team/events.ts";
import type { Decide } from "../team/turn.ts";
import { requireOnFiles } from "./attachment.ts";
import { MarkdownWriter } from "./markdown/writer.ts";
import { copySettings, saveSettings } from "./settings-file.ts";
import type { Team } from "./team.ts";

/** The author of records that no instance asked for. */
export const ENGINE = "engine";

export interface Author {
  by: string;
  force?: string;
}

/**
 * Decides on fresh state and appends the events as one record, which is durable when this returns. Nothing slow
 * belongs in `decide`: do git work and runs first. It may be called again, so it must have no effects.
 */
export async function commit(team: Team, author: Author, decide: Decide): Promise<TeamEvent[]> {
  if (team.isShared()) return (await import("./shared/commit.ts")).commitShared(team, author, decide);
  return withLock([team.paths.lock("Write")], BRIEF_MS, async () => {
    await team.store.requireUntouched();
    await team.refresh();
    const views = new MarkdownWriter(team);
    try {
      // What was typed came first, and the command may be about it.
      await views.takeInEdits((edit) => record(team, { by: HAND }, edit));
      return await record(team, author, decide);
    } finally {
      views.update();
      team.replica.saveIfDue();
    }
  });
}

async function record(team: Team, author: Author, decide: Decide): Promise<TeamEvent[]> {
  for (;;) {
    const upkeep = await upkeepDue(team);
    // A move may have been recorded since the look before the repair.
    requireOnFiles(team.state.origin);
    const now = team.store.now();
    const turn = { state: team.state, settings: team.settings, now, ...author };
    const [by, events] = upkeep.length > 0 ? [ENGINE, upkeep] : [author.by, decide(turn)];
    if (events.length === 0) return events;
    const { head } = team;
    const masked = await maskEvents(events);
    const line = encodeRecord(head, by, now, masked);
    const won = await team.store.append(head, line);
    if (won) await team.replica.catchUp([ownBatch(head, line, masked)]);
    // A lost race means that the state has changed, so the decision is made again rather than resent.
    await team.refresh();
    if (won && events !== upkeep) return events;
  }
}

/** What must be on record before anything else: the repair of a dead writer's line, and edited settings. */
async function upkeepDue(team: Team): Promise<TeamEvent[]> {
  requireOnFiles(team.state.origin);
  const events = await team.store.repair(team.head);
  await team.replica.catchUp();
  const { settings, digest, text, missing } = team.settingsFile;
  if (missing) saveSettings(team.paths, text);
  if (team.head.seq === 0 || digest === team.state.origin.settingsDigest) return events;
  copySettings(team.paths, text);
  return [...events, { type: "settings.changed", digest, settings }];
}
