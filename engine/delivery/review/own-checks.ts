import { refusal } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { briefRestingOn } from "../../team/briefs/quick.ts";
import { type Answer, gateFor, needsWorktree } from "../../team/checks/reuse.ts";
import type { Check } from "../../team/checks/run.ts";
import { selfcheckCommand } from "../../team/tasks/next-step.ts";
import type { Assignment, Task } from "../../team/tasks/task.ts";
import { some } from "../../text.ts";
import { requireSetUp } from "../branches/start.ts";
import { uncommittedIn } from "../branches/worktree.ts";
import { attach, hasAttachments, type RunOptions } from "../checks/attachments.ts";
import type { Evidence } from "../checks/evidence.ts";
import { runGates } from "../checks/gates.ts";
import { isLockfile } from "../checks/package-files.ts";
import { runEvidence, runEvidenceOn } from "../checks/run-check.ts";
import { keyIn } from "../checks/run-once.ts";
import { type RunRequest, runAndRecord } from "../checks/runner.ts";
import type { Work } from "./work.ts";

/** A check in a clean checkout can answer for a gate and a reviewer too. One in the worktree can use what was built there. */
function staysInWorktree({ state }: Session, task: Task, { ignored }: Work, check: Check): boolean {
  if (gateFor(state, check) || briefRestingOn(state, task)) return false;
  return !ignored || needsWorktree([...ignored.built, ...ignored.written]);
}

/** The author's checks, then the gates, on the work as it is to be submitted. */
export async function runChecks(
  session: Session,
  task: Task & Assignment,
  work: Work,
  request: RunOptions & { test?: Evidence; since: number },
): Promise<{ runs: Answer[]; inWorktree: boolean }> {
  const { place, revision, submission } = work;
  const { test, timeout, fresh, since } = request;
  const ranSetUp = revision !== undefined && (await requireSetUp(session, task.id, place.path));
  const locked = ranSetUp ? (await uncommittedIn(place.path)).filter(isLockfile) : [];
  if (locked.length > 0) {
    const hint = `That is part of the work: run \`${selfcheckCommand(task)}\`.`;
    throw refusal("lockfile-changed", `The set-up changed ${some(locked)}.`, hint);
  }
  const gates = revision ? await runGates(session, revision, { task: task.id, fresh, since }) : [];
  const clean = gates[0]?.purpose === "setup" ? undefined : revision;
  const wanted: (RunRequest | undefined)[] = [
    test && { purpose: "selfcheck", command: test.command, claimed: test.claimed },
    task.verify ? { purpose: "verify", command: task.verify } : undefined,
    // The reproduction was seen to pass on some commit of the branch; it must pass on the one that is pinned.
    task.repro ? { purpose: "repro", command: task.repro } : undefined,
  ];
  const origins = { brief: task.brief, from: submission.from };
  const runs: Answer[] = [];
  let inWorktree = false;
  for (const each of wanted) {
    if (!each || each !== wanted.find((first) => first?.command === each.command)) continue;
    const isTest = each === wanted[0];
    const asked = { timeout, ...each, task: task.id };
    if (clean && !(isTest && hasAttachments(request)) && !staysInWorktree(session, task, work, each)) {
      runs.push(await runEvidenceOn(session, clean, asked, { ...origins, fresh, since }));
      continue;
    }
    inWorktree ||= isTest;
    const checkKey = keyIn(session, asked, [task.id, submission.tree]);
    const own = { ...asked, checkKey, ...(isTest && attach(session, place.path, request)) };
    runs.push(await runEvidence(session, asked, origins, () => runAndRecord(session, place, own)));
  }
  // A check that is a gate has the run that the gate has just had.
  const told = runs.map((each) => ({ ...each, cached: (gates.find(({ run }) => run === each.run) ?? each).cached }));
  return { runs: [...told, ...gates], inWorktree };
}
