import { ownBatch } from "../ledger/chain.ts";
import { maskEvents } from "../ledger/mask-events.ts";
import { encodeRecord, type Head } from "../ledger/record.ts";
import { BRIEF_MS, withLock } from "../system/files/lock.ts";
import { HAND } from "../team/edits/state.ts";
import type { TeamEvent } from "../team/events.ts";
import { type Decide, ENGINE } from "../team/turn.ts";
import { requireOnFiles } from "./attachment.ts";
import { MarkdownWriter } from "./markdown/writer.ts";
import { copySettings, saveSettings } from "./settings-file.ts";
import type { Team } from "./team.ts";

export interface Author {
  by: string;
  force?: string;
  base?: string;
}

/** What differs between a ledger file and PostgreSQL in writing one record. */
export interface Writer {
  /** Runs one try on the latest state. */
  attempt(step: () => Promise<TeamEvent[] | undefined>): Promise<TeamEvent[] | undefined>;
  /** What must be on record before anything else, such as edited settings. */
  upkeep(): Promise<TeamEvent[]>;
  /** False means that another writer came first. */
  append(head: Head, line: Buffer, about: { by: string; events: TeamEvent[]; isUpkeep: boolean }): Promise<boolean>;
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
    const [views, writer] = [new MarkdownWriter(team), fileWriter(team)];
    try {
      // Hand edits are recorded first: they happened earlier, and the command may refer to them.
      await views.takeInEdits((edit) => record(team, writer, { by: HAND }, edit));
      return await record(team, writer, author, decide);
    } finally {
      views.update();
      team.replica.saveIfDue();
    }
  });
}

/** A lost race means that the state has changed, so the decision is made again rather than resent. */
export async function record(team: Team, writer: Writer, author: Author, decide: Decide): Promise<TeamEvent[]> {
  for (;;) {
    const recorded = await writer.attempt(async () => {
      const upkeep = await writer.upkeep();
      const [{ state, settings, head }, now, isUpkeep] = [team, team.store.now(), upkeep.length > 0];
      const [by, events] = isUpkeep
        ? [ENGINE, upkeep]
        : [author.by, decide({ state, settings, now, base: settings.Base, ...author })];
      if (events.length === 0) return events;
      const masked = await maskEvents(events);
      const line = encodeRecord(head, by, now, masked);
      if (!(await writer.append(head, line, { by, events, isUpkeep }))) return undefined;
      await team.replica.catchUp([ownBatch(head, line, masked)]);
      return isUpkeep ? undefined : events;
    });
    if (recorded) return recorded;
  }
}

function fileWriter(team: Team): Writer {
  return {
    async attempt(step) {
      const result = await step();
      if (result?.length !== 0) await team.refresh();
      return result;
    },
    async upkeep() {
      requireOnFiles(team.state.origin);
      const events = await team.store.repair(team.head);
      await team.replica.catchUp();
      // A move may have been recorded since the check above.
      requireOnFiles(team.state.origin);
      const { settings, digest, text, missing } = team.settingsFile;
      if (missing) saveSettings(team.paths, text);
      if (team.head.seq === 0 || digest === team.state.origin.settingsDigest) return events;
      copySettings(team.paths, text);
      return [...events, { type: "settings.changed", digest, settings }];
    },
    append: (head, line) => team.store.append(head, line),
  };
}
