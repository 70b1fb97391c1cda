import type { MoveAway } from "../../ledger/postgres/store.ts";
import { HAND } from "../../team/edits/state.ts";
import type { TeamEvent } from "../../team/events.ts";
import { requireRunStands } from "../../team/shared/machines.ts";
import type { Decide } from "../../team/turn.ts";
import { type Author, record, type Writer } from "../commit.ts";
import type { SharedTeam } from "./machine.ts";
import { hasEdits, updateMarkdown } from "./markdown.ts";
import { sharedSettingsEvent, writeSharedSettings } from "./settings.ts";
import { noteUnconfirmed, requireNotRecorded } from "./unconfirmed-write.ts";

/** As `commit` on files, but the database's lock covers only the decision: each machine writes its own views. */
export async function commitShared(team: SharedTeam, author: Author, decide: Decide): Promise<TeamEvent[]> {
  const byHand = (edit: Decide): Promise<TeamEvent[]> => record(team, sharedWriter(team), { by: HAND }, edit);
  // Hand edits are recorded first: they happened earlier, and the command may refer to them.
  if (await hasEdits(team)) await updateMarkdown(team, Number.POSITIVE_INFINITY, byHand);
  const { lane, name } = team.machine;
  const events = await record(team, sharedWriter(team), author, (turn) => {
    if (lane === turn.by) requireRunStands(turn.state, lane, name);
    return decide(turn);
  });
  // The record is durable, so nothing may now turn the answer into a failure. The next writer catches up.
  const keeping = updateMarkdown(team, team.head.seq, byHand);
  await (events.length > 0 ? keeping.catch(() => {}) : keeping);
  return events;
}

export function sharedWriter(team: SharedTeam, moveAway?: MoveAway): Writer {
  const { store } = team.machine;
  return {
    attempt: (step) => store.exclusively((news) => team.refresh(news(team.head)).then(step)),
    upkeep: async () =>
      team.settingsFile.digest === team.state.origin.settingsDigest
        ? []
        : [await sharedSettingsEvent(team.settingsFile)],
    async append(head, line, { by, events, isUpkeep }) {
      await requireNotRecorded(team, by, events);
      for (const event of events)
        if (event.type === "workflow.driven") await (await import("./driving.ts")).beatAsDriver(team, event);
      const won = await store.append(head, line, isUpkeep ? undefined : moveAway).catch((error) => {
        noteUnconfirmed(team, by, events, error);
        throw error;
      });
      if (won && isUpkeep) writeSharedSettings(team.paths, team.settingsFile);
      return won;
    },
  };
}
