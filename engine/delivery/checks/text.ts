import { Exit, type ExitCode } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import type { Answer } from "../../team/checks/reuse.ts";
import { countsText, hasPassed, outcomeOf } from "../../team/checks/run.ts";
import { replayTask } from "../../team/tasks/lookup.ts";
import { commandLine, indent, lines, short } from "../../text.ts";
import type { Checked } from "./proofs.ts";

export function runLine(run: Answer): string {
  const time = run.cached ? "earlier on this tree" : `in ${(run.ms / 1000).toFixed(1)} s`;
  return lines(
    `  ${run.gate ? `gate ${run.gate}` : run.purpose} ${outcomeOf(run)} ${time} (${[run.run, run.tests && countsText(run.tests), run.flaky && "flaky"].filter(Boolean).join(", ")}): ${commandLine(run.command, 100)}`,
    run.claimed &&
      (!hasPassed(run) || /^fail/i.test(run.claimed)) &&
      `    It was claimed to give: ${commandLine(run.claimed, 200)}`,
    run.tail ? indent(run.tail, "    ") : undefined,
  );
}

export function checkedText({ id, passed, commit, runs, atStart, refused }: Checked): string {
  if (refused) return `${id} is refused. ${refused}`;
  if (atStart?.failed === false && runs.every(hasPassed)) {
    const why = `it passes at ${short(commit)}, but also where its brief began, at ${short(atStart.commit)} with today's tests (${atStart.run})`;
    return lines(`${id} is NOT PROVED: ${why}. \`teamwork loop\` says what the CEO can do.`, runs.map(runLine));
  }
  const before = passed && atStart ? ` failed at ${short(atStart.commit)}, and` : "";
  return lines(`${id}${before} ${passed ? "passed" : "FAILED"} at ${short(commit)}.`, runs.map(runLine));
}

export function passOrFail({ passed }: { passed: boolean }): ExitCode {
  return passed ? Exit.yes : Exit.no;
}

/** For `about`: the commit at the tip of the task's branch, or of the base. */
export async function tipAbout(
  { task }: { task?: string },
  { team, state, base }: Session,
): Promise<string | undefined> {
  const branch = task === undefined ? base.name : state.tasks.get(task)?.branch;
  return branch && (await (await import("../../system/git/revisions.ts")).branchTip(team.project.root, branch))?.commit;
}

/** For `about`: which of the task's submissions is meant. It stays the same once that has landed or gone back. */
export async function roundAbout({ task }: { task?: string }, { state }: Session): Promise<string | undefined> {
  return task && String(replayTask(state, task)?.round);
}
