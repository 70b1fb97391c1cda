import { ownBatch } from "../../ledger/chain.ts";
import { maskEvents } from "../../ledger/mask-events.ts";
import type { MoveAway } from "../../ledger/postgres/store.ts";
import { encodeRecord } from "../../ledger/record.ts";
import { HAND } from "../../team/edits/state.ts";
import type { TeamEvent } from "../../team/events.ts";
import type { Decide } from "../../team/turn.ts";
import { type Author, ENGINE } from "../commit.ts";
import type { SharedTeam } from "./machine.ts";
import { hasEdits, updateMarkdown } from "./markdown.ts";
import { sharedSettingsEvent, writeSharedSettings } from "./settings.ts";
import { noteUnconfirmed, requireNotRecorded } from "./unconfirmed-write.ts";

/** As `commit` on files, but the team's turn covers only the decision: views are each machine's own affair. */
export async function commitShared(team: SharedTeam, author: Author, decide: Decide): Promise<TeamEvent[]> {
  const byHand = (edit: Decide): Promise<TeamEvent[]> => record(team, { by: HAND }, edit);
  // What was typed came first, and the command may be about it.
  if (await hasEdits(team)) await updateMarkdown(team, Number.POSITIVE_INFINITY, byHand);
  const events = await record(team, author, decide);
  // The record is durable, so nothing may now turn the answer into a failure. The next writer catches up.
  const keeping = updateMarkdown(team, team.head.seq, byHand);
  await (events.length > 0 ? keeping.catch(() => {}) : keeping);
  return events;
}

export async function record(
  team: SharedTeam,
  author: Author,
  decide: Decide,
  departure?: MoveAway,
): Promise<TeamEvent[]> {
  const { store } = team.machine;
  for (;;) {
    const recorded = await store.exclusively(async (news) => {
      await team.refresh(news(team.head));
      const { state, settings, settingsFile, head } = team;
      const now = store.now();
      const upkeep = settingsFile.digest !== state.origin.settingsDigest;
      const [by, events] = upkeep
        ? [ENGINE, [await sharedSettingsEvent(settingsFile)]]
        : [author.by, decide({ state, settings, now, ...author })];
      if (events.length === 0) return events;
      await requireNotRecorded(team, by, events);
      const masked = await maskEvents(events);
      const line = encodeRecord(head, by, now, masked);
      const won = await store.append(head, line, upkeep ? undefined : departure).catch((error) => {
        noteUnconfirmed(team, by, events, error);
        throw error;
      });
      if (!won) return undefined;
      await team.replica.catchUp([ownBatch(head, line, masked)]);
      if (!upkeep) return events;
      writeSharedSettings(team.paths, settingsFile);
      return undefined;
    });
    if (recorded) return recorded;
  }
}
