import { assignmentLines, findingLine, moreRows, type TaskDetail } from "../../project/text/tasks.ts";
import { USER } from "../../team/person/state.ts";
import type { Task } from "../../team/tasks/task.ts";
import { commandLine, count, indent, lines, oneLine, short, some, table } from "../../text.ts";
import { runLine } from "../checks/text.ts";
import type { Packet } from "./submission.ts";

const MOST_FILES = 25;

export interface QueueRow {
  task: string;
  claimedBy: string | null;
  pr?: string;
  title: string;
  author?: string;
  priority: string;
}

export function queueRow({ id, claim, pr, title, owner, priority }: Task): QueueRow {
  return { task: id, claimedBy: claim?.by ?? null, pr, title, author: owner, priority };
}

export function queueText(queue: readonly QueueRow[], total: number): string {
  const rows = queue.map(({ task, priority, author = "", claimedBy, title }) => [
    task,
    priority,
    author,
    claimedBy ?? "unclaimed",
    oneLine(title, 80),
  ]);
  return lines(table(rows), moreRows(queue.length, total)) || "Nothing waits for review.";
}

export function packetText(task: TaskDetail, packet: Packet): string {
  return lines(
    submissionText(task, packet),
    task.next && `Next: ${task.next}`,
    task.next && !task.approved && '  or, in place of the pass: --result fail --findings "<what is wrong>"',
  );
}

function barLines({ barDiff, lowerings, toAccept }: Packet): string[] {
  const lower =
    "It lowers the bar, so a pass needs each change accepted with a reason. Accept only what the task calls for:";
  return [
    ...(barDiff ? ["What it changes in the tests and scripts that were there:", indent(barDiff, "    ")] : []),
    ...(lowerings.length > 0 ? [toAccept.length > 0 ? lower : "It lowers the bar, which has been accepted:"] : []),
    ...lowerings.map((text) => `  ${text}`),
  ];
}

function wholeBriefLines(text: string): string[] {
  return [
    "This is its brief's only task, so your review also accepts the brief. The user asked:",
    indent(text.slice(0, 4000)),
    "Use the product as they would: combine its features, and try input that nobody tested. Your evidence stays as the brief's acceptance test, so it must hold on later commits too; --script FILE keeps a script of your own with it.",
  ];
}

export function submissionText(task: TaskDetail, packet: Packet): string {
  const { submission, changes, runs, findings, unverified, wholeBrief } = packet;
  const { from, commit, note, artifacts = [], ignored, test } = submission;
  // Flagged files come first, so that a long list cannot hide one.
  const files = changes.toSorted((a, b) => Number(!a.flag) - Number(!b.flag));
  const shown = Math.max(MOST_FILES, changes.filter(({ flag }) => flag).length);
  const theirs = findings.flatMap(({ id, by, open }) => (open && by === USER ? id : []));
  const sum = (field: "added" | "removed"): number => changes.reduce((total, change) => total + change[field], 0);
  return lines(
    `${task.id} (${task.pr}, round ${task.round}) by ${task.owner}: ${oneLine(task.title)}`,
    assignmentLines({
      ...task,
      body: task.body && task.body.length > 1500 ? `${task.body.slice(0, 1500)}… (task show has the rest)` : task.body,
    }),
    `Author's note: ${indent(note.slice(0, 1500)).trimStart()}`,
    test && `Author's check: ${commandLine(test.command, 500)}`,
    unverified.map(({ by, text }) => `Not verified by ${by}: ${oneLine(text, 500)}`),
    from &&
      commit &&
      `Diff: ${count(changes.length, "file")}, +${sum("added")} -${sum("removed")}; git diff ${short(from)} ${short(commit)}`,
    files
      .slice(0, shown)
      .map(
        ({ path, kind, added, removed, flag }) =>
          `  ${kind} ${oneLine(path)} +${added} -${removed}${flag ? `  <- ${flag.toUpperCase()}` : ""}`,
      ),
    files.length > shown && `  and ${files.length - shown} more`,
    barLines(packet),
    ignored &&
      `Git ignores ${oneLine(some(ignored))} in its worktree, so that will not land. Check that nothing needs it.`,
    artifacts.map(({ path, bytes, keptAt }) => `Artifact: ${oneLine(path)}, ${bytes} bytes, kept at ${keptAt}`),
    packet.reportText && indent(packet.reportText, "  | "),
    runs.length > 0 && ["Runs:", ...runs.map(runLine)],
    findings.length > 0 && [
      "Earlier findings:",
      ...findings.map((finding) => `${findingLine(finding)}${finding.open ? "" : " (resolved)"}`),
    ],
    theirs.length > 0 &&
      `The person asked for ${some(theirs)}. A pass closes that in their name, so see each done first.`,
    wholeBrief !== undefined && wholeBriefLines(wholeBrief),
  );
}
