import { mkdirSync, mkdtempSync, realpathSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Session } from "../../project/session.ts";
import { tasksFolder, worktreeRoot } from "../../project/worktrees.ts";
import { expandHome, hideHome } from "../../system/files/home.ts";
import { realPath } from "../../system/files/read.ts";
import { inFolderOf, removeTree } from "../../system/files/write.ts";
import { findRevision } from "../../system/git/revisions.ts";
import { requireNoSecret } from "../../system/secrets/mask.ts";
import { latestBrief } from "../../team/briefs/rules.ts";
import { checkKeyOf } from "../../team/checks/flaky.ts";
import { hollowCheck, hollowGate, requireStaysInCheckout, wasSeenToFail } from "../../team/checks/hollow.ts";
import { hidesSomeFailure, mayHideFailure, rehearsalsOf } from "../../team/checks/rehearsal.ts";
import { type CanFailEvent, type Check, hasPassed } from "../../team/checks/run.ts";
import { startOf } from "../bar/brief-start.ts";
import { type CleanCheckout, withCleanCheckout } from "./clean-checkout.ts";
import { type CheckPlace, execute, placeScript } from "./runner.ts";

/** Without its project, a check that is not over by then is most likely waiting for something. */
const PATIENCE_MS = 15_000;

/** Where a check that something is absent may be seen to fail. */
export interface Origins {
  brief?: number;
  /** The commit that a task's changes are measured from. */
  from?: string;
}

/** A box hides what lies above the folder. Without one, only /tmp is sure to be inside no project. */
async function withEmptyFolder<T>(session: Session, use: (place: CheckPlace) => Promise<T>): Promise<T> {
  const parent = session.caller.sandbox ? join(worktreeRoot(session.team), "Empty") : "/tmp";
  mkdirSync(parent, { recursive: true });
  const path = realpathSync(mkdtempSync(join(parent, "teamwork-empty-")));
  return use({ path, isEmpty: true }).finally(() => removeTree(path));
}

async function requireOwnFiles({ team }: Session, { command, script }: Check): Promise<void> {
  const text = `${command}\n${script?.contents ?? ""}`;
  await requireNoSecret(text);
  const folders = [team.project.root, tasksFolder(team)];
  const spelledOut = expandHome(text)
    .replace(/(?<![\w/])(~|"?\$\{?HOME\}?"?)(?=\/)/g, homedir)
    .replace(/(?<![\w./:-])(\/[\w.@+-]{1,255}){1,40}/g, (path) => `${path} ${realPath(path)}`);
  requireStaysInCheckout(`${expandHome(text)} ${spelledOut}`, folders);
}

async function hidesFailure(session: Session, command: string): Promise<boolean> {
  if (hidesSomeFailure(command)) return true;
  for (const { files, standIns, ...rehearsal } of rehearsalsOf(command)) {
    const seen = await withEmptyFolder(session, (place) => {
      const [first = "", ...links] = [files[0]?.path ?? "", ...standIns].map((path) => join(place.path, path));
      for (const file of files) placeScript(place.path, file);
      for (const link of links) inFolderOf(link, () => symlinkSync(first, link));
      return execute(session, place, { purpose: "rehearsal", ...rehearsal, timeout: PATIENCE_MS / 1000 });
    });
    if (seen.exit === 0) return true;
  }
  return false;
}

export async function requireSoundGate(session: Session, command: string): Promise<void> {
  await requireOwnFiles(session, { command });
  if (!session.caller.runsNothing && (await hidesFailure(session, command))) throw hollowGate(command);
}

async function failureBefore(session: Session, check: Check, { brief, from }: Origins): Promise<string | undefined> {
  if (!(await session.base.findTip())) return undefined;
  const start = await startOf(session, brief ?? latestBrief(session.turn()));
  const origin = from && from !== start.commit && (await findRevision(session.team.project.root, from));
  for (const revision of origin ? [origin, start] : [start]) {
    const run = async (checkout: CleanCheckout): Promise<boolean> =>
      !(await checkout.prepare()) && !hasPassed(await execute(session, checkout.place, { purpose: "start", ...check }));
    if (await withCleanCheckout(session, revision, run, { isEarlier: true })) return revision.commit;
  }
  return undefined;
}

/**
 * Refuses a check that the engine cannot see fail: in an empty folder or, as one that something is absent does, where
 * the work began. Each is tried once. `needsMs` is how long it has taken to pass, for one that was cut off before.
 */
export async function requireSound(session: Session, given: Check, origins: Origins = {}, needsMs = 0): Promise<void> {
  const check = { command: hideHome(given.command), script: given.script };
  const checkKey = checkKeyOf(check);
  if (wasSeenToFail(session.state, checkKey, needsMs)) return;
  await requireOwnFiles(session, check);
  if (session.caller.runsNothing) return;
  if (mayHideFailure(check.command) && (await hidesFailure(session, check.command)))
    throw hollowCheck(given.command, true);
  const timeout = Math.max(PATIENCE_MS, 2 * needsMs) / 1000;
  const seen = await withEmptyFolder(session, (place) =>
    execute(session, place, { purpose: "start", ...check, timeout }),
  );
  const tried: CanFailEvent = { type: "check.tried", checkKey, cutOffMs: seen.timedOut ? seen.ms : undefined };
  if (hasPassed(seen)) tried.commit = await failureBefore(session, check, origins);
  if (hasPassed(seen) && !tried.commit) throw hollowCheck(given.command);
  await session.commit(() => [tried]);
}
