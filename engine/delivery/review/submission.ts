import { refusal } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { changesBetween, type FileChange } from "../../system/git/changes.ts";
import { git } from "../../system/git/git.ts";
import { loweringsText, unaccepted } from "../../team/bar/rules.ts";
import type { BarChange } from "../../team/bar/state.ts";
import { briefOfOneTask } from "../../team/briefs/acceptance.ts";
import type { CheckRun } from "../../team/checks/run.ts";
import { unverifiedIn } from "../../team/review/unverified.ts";
import { findTask } from "../../team/tasks/lookup.ts";
import { reportOfTask } from "../../team/tasks/reports.ts";
import type { Finding, Submission } from "../../team/tasks/task.ts";
import { lines } from "../../text.ts";

export interface Packet {
  submission: Submission;
  /** What its artifacts say, where it has no commit. */
  reportText?: string;
  /** From every round, open or not. */
  findings: Finding[];
  /** `flag` marks a change to a test, a runner's settings or a script that was there: that is how a red suite is turned green by force. */
  changes: (FileChange & { flag?: string })[];
  /** The start of the diff of those. */
  barDiff?: string;
  /** Why checks ask less than they did, and the changes that nobody has accepted yet. */
  lowerings: string[];
  toAccept: BarChange[];
  /** The user's words, where this is a brief's only task and its review must accept the brief too. */
  wholeBrief?: string;
  runs: CheckRun[];
  unverified: { by: string; text: string }[];
}

const MOST_DIFF_FILES = 50;
const MOST_DIFF_LINES = 200;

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
  const flagged = task.submission.bar?.changes ?? [];
  const paths = flagged.slice(0, MOST_DIFF_FILES).map(({ path }) => `:(top,literal)${path}`);
  const diff =
    paths.length > 0 &&
    (await git(team.project.root, ["diff-tree", "-p", "-U2", from ?? "", commit ?? "", "--", ...paths]));
  const diffLines = diff ? diff.split("\n").filter((line) => !/^(diff --git|index) /.test(line)) : [];
  const cut = diffLines.length > MOST_DIFF_LINES && "[git diff has the rest]";
  return {
    submission: task.submission,
    reportText: reportOfTask(state, id),
    findings: task.findings ?? [],
    unverified: unverifiedIn(state, id),
    changes: changes.map((change) => {
      const moved = flagged.find(({ path }) => path === change.path);
      return { ...change, flag: moved && `${moved.what} ${moved.how}` };
    }),
    barDiff:
      lines(
        diffLines.slice(0, MOST_DIFF_LINES).map((line) => line.slice(0, 300)),
        cut,
      ) || undefined,
    lowerings: loweringsText(task),
    toAccept: unaccepted(task),
    wholeBrief: briefOfOneTask(state, task)?.text,
    runs: runs.flatMap((run) => state.past(run).flatMap(({ event }) => (event.type === "run.recorded" ? event : []))),
  };
}
