import type { Session } from "../../project/session.ts";
import type { Revision } from "../../system/git/revisions.ts";
import { type Broken, breaksEarlier, earlierChecks, earlierText } from "../../team/briefs/earlier.ts";
import { briefRestingOn, criteriaOf, provesNoChange } from "../../team/briefs/quick.ts";
import { type Check, type CheckRun, hasPassed } from "../../team/checks/run.ts";
import type { Task } from "../../team/tasks/task.ts";
import { lines } from "../../text.ts";
import { tryAtStart } from "../bar/at-start.ts";
import { runEvidenceOn } from "../checks/run-check.ts";
import { describeFailures } from "../checks/runner.ts";
import { checksOfBase } from "../loop/facts.ts";

/** Nothing comes between a quick brief's task and STOP, so its author learns at the self-check what STOP would find. */

/** Whether the author's check is to be the criterion. It need not be only where the brief has one that holds throughout. */
export async function provesChange(
  session: Session,
  task: Task,
  today: Revision,
  passing: CheckRun,
  { command }: Check,
): Promise<boolean> {
  const brief = briefRestingOn(session.state, task);
  if (!brief) return false;
  const atStart = await tryAtStart(session, { command }, { brief: brief.number, today, passing });
  if (!atStart.failed && criteriaOf(session.state, brief).length === 0) throw provesNoChange(brief, command, atStart);
  return atStart.failed;
}

/** The earlier briefs' checks that fail on this work. Each must be one that its author `outdates`. */
export async function outdatedBy(
  session: Session,
  task: Task,
  revision: Revision,
  { outdates = [], timeout, since }: { outdates?: string[]; timeout?: number; since: number },
): Promise<Broken[]> {
  const broken: Broken[] = [];
  for (const check of earlierChecks(session.state, await checksOfBase(session))) {
    for (const each of check.commands) {
      const request = { purpose: "bar", task: task.id, timeout, ...each } as const;
      // Run as STOP needs it, so that it answers there too.
      const run = await runEvidenceOn(session, revision, request, { brief: check.brief.number, since, isolated: true });
      if (hasPassed(run)) continue;
      broken.push({ ...check, run });
      break;
    }
  }
  if (broken.every(({ id }) => outdates.includes(id))) return broken;
  const detail = lines(broken.map(earlierText), describeFailures(broken.map(({ run }) => run)));
  throw breaksEarlier(task, broken).with({ detail });
}
