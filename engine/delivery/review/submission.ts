import { refusal } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { changesBetween, type FileChange, isTestFile } from "../../system/git/changes.ts";
import type { CheckRun } from "../../team/checks/run.ts";
import { unverifiedIn } from "../../team/review/unverified.ts";
import { findTask } from "../../team/tasks/lookup.ts";
import type { Finding, Submission } from "../../team/tasks/task.ts";

export interface Packet {
  submission: Submission;
  /** From every round, open or not. */
  findings: Finding[];
  /** `flag` marks an existing test that was changed or deleted, which is how a red suite is turned green by force. */
  changes: (FileChange & { flag?: string })[];
  runs: CheckRun[];
  unverified: { by: string; text: string }[];
}

/** What a reviewer needs on one screen. */
export async function reviewPacket({ state, team }: Session, id: string): Promise<Packet> {
  const task = findTask(state, id);
  if (!task.submission) {
    throw refusal(
      "not-in-review",
      `${id} is ${task.status}, so there is nothing to review.`,
      `Run \`teamwork task show ${id}\`.`,
    );
  }
  const { from, commit, runs } = task.submission;
  const changes = from && commit ? await changesBetween(team.project.root, from, commit) : [];
  return {
    submission: task.submission,
    findings: task.findings ?? [],
    unverified: unverifiedIn(state, { task: id }),
    changes: changes.map((change) => ({
      ...change,
      flag: change.kind !== "added" && isTestFile(change.path) ? `test ${change.kind}` : undefined,
    })),
    runs: runs.flatMap((run) => state.past(run).flatMap(({ event }) => (event.type === "run.recorded" ? event : []))),
  };
}
