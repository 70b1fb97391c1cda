import { statSync } from "node:fs";
import { Replica } from "../../ledger/replica.ts";
import { BRIEF_MS, tryLock } from "../../system/files/lock.ts";
import { readCache, sizeOf } from "../../system/files/read.ts";
import { sleep } from "../../system/sleep.ts";
import type { Recorder } from "../edits/intake.ts";
import { MarkdownWriter } from "../markdown/writer.ts";
import type { SharedTeam } from "./machine.ts";
import { writeSharedSettings } from "./settings.ts";

const WAIT_MS_AN_INSTANCE = 6;
const POLLS_A_WAIT = 24;
const LONG_TAIL = 64;

function writtenAt(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

/** The record that this machine's views show. */
function viewsReach(team: SharedTeam): number {
  return readCache<{ seq: number }>(team.paths.viewsMemo)?.seq ?? 0;
}

/** The most that a pass over the views waits for more records. A pass costs more the larger the roster is. */
function longestWaitMs({ state }: SharedTeam): number {
  return WAIT_MS_AN_INSTANCE * state.roster.instances.length;
}

/** Whether a writer on this machine made a pass a moment ago. */
function isBusy(team: SharedTeam): boolean {
  return Date.now() - writtenAt(team.paths.viewsMemo) < longestWaitMs(team);
}

/** Waits for queued writers to append, so that one pass over the views covers all their records. */
async function untilQuiet(team: SharedTeam): Promise<void> {
  const deadline = Date.now() + Math.min(longestWaitMs(team), BRIEF_MS / 2);
  for (let size = 0; size !== sizeOf(team.paths.ledger) && Date.now() < deadline; ) {
    size = sizeOf(team.paths.ledger);
    await sleep(pollMs(team));
  }
}

function pollMs(team: SharedTeam): number {
  return Math.ceil(longestWaitMs(team) / POLLS_A_WAIT);
}

/** A long-running process opens the latest snapshot first: from its own old one, it would rewrite others' history. */
async function saveSnapshot({ replica, store, paths, head }: SharedTeam): Promise<void> {
  if (!replica.recordsAfter(head.seq - LONG_TAIL)) return replica.saveIfDue();
  const fresh = await Replica.open(store, paths.runtime);
  fresh.saveIfDue();
  fresh.close();
}

/** If another writer has just checked for edits, this is skipped: the pass after the record will find them. */
export async function hasEdits(team: SharedTeam): Promise<boolean> {
  if (isBusy(team) && viewsReach(team) > team.head.seq) return false;
  let found = false;
  await new MarkdownWriter(team).takeInEdits(async () => {
    found = true;
    return [];
  });
  return found;
}

/** Takes the lock, or gives up once another writer has updated the views to `wanted`. Many may poll, so it uses `stat`. */
async function lockUnlessShown(team: SharedTeam, wanted: number): Promise<(() => void) | undefined> {
  const lock = team.paths.lock("Write");
  for (let seen = writtenAt(team.paths.viewsMemo); ; await sleep(pollMs(team))) {
    const isHeld = Date.now() - writtenAt(lock) < BRIEF_MS;
    const written = writtenAt(team.paths.viewsMemo);
    if (written !== seen && viewsReach(team) >= wanted) return undefined;
    seen = written;
    const release = isHeld ? undefined : tryLock(lock, BRIEF_MS);
    if (release) return release;
  }
}

/** Returns once the views show record `wanted`. Whoever has the lock brings them up to date for all who wait. */
export async function updateMarkdown(team: SharedTeam, wanted: number, record: Recorder): Promise<void> {
  const release = await lockUnlessShown(team, wanted);
  if (!release) return;
  try {
    if (isBusy(team)) await untilQuiet(team);
    await team.refresh(team.store.read(team.head));
    const views = new MarkdownWriter(team);
    await views.takeInEdits(record);
    views.update();
    await saveSnapshot(team);
    const { settingsFile, state } = team;
    if (settingsFile.digest === state.origin.settingsDigest) writeSharedSettings(team.paths, settingsFile);
  } finally {
    release();
  }
}
