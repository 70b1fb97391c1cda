import { reviewPacket } from "../../delivery/review/submission.ts";
import { submissionText } from "../../delivery/review/text.ts";
import type { Session } from "../../project/session.ts";
import { assignmentLines, detail, findingLine } from "../../project/text/tasks.ts";
import { expandHome } from "../../system/files/home.ts";
import { acceptFlags } from "../../team/bar/rules.ts";
import { briefOfTask } from "../../team/briefs/state.ts";
import { findTask, replayTask } from "../../team/tasks/lookup.ts";
import { depId, openFindings } from "../../team/tasks/task.ts";
import { commandLine, indent, lines, oneLine } from "../../text.ts";

const UNVERIFIED =
  'For each thing that you could not check, add --unverified "<what, and why>". The person is shown those.';

function retryNote({ state }: Session, id: string): string | false {
  const { runs = 0 } = state.lanes.attempts[id] ?? {};
  return (
    runs > 0 &&
    `This is run ${runs + 1} on it. What the earlier ones left is still in the worktree: look before you start.`
  );
}

export function workSection(session: Session, lane: string, id: string, trouble?: string): string {
  const { state, base } = session;
  const task = findTask(state, id);
  const deps = task.deps.slice(0, 20).flatMap((dep) => replayTask(state, depId(dep)) ?? []);
  const findings = openFindings(task);
  // The CEO puts in a task all that it needs. The engine cannot.
  const brief = task.trouble ? briefOfTask(state.briefs, task) : undefined;
  const as = `--by ${lane}`;
  return lines(
    `# Your assignment: ${id}\n`,
    `Goal: ${oneLine(task.title)}`,
    assignmentLines(task),
    brief && `It serves brief ${brief.number}, on ${base.name}: ${oneLine(brief.text, 1000)}`,
    deps.map((dep) => `Builds on ${dep.id} (${dep.status}): ${oneLine(dep.title, 100)}`),
    task.paths?.length
      ? "Only files in those paths may change, and lockfiles. Name in your note any document outside them that this makes untrue."
      : undefined,
    state.gates.list.map(
      ({ name, command, awaits }) =>
        `Gate ${name}: ${commandLine(command)}${awaits ? ` (runs once there is a ${awaits})` : ""}`,
    ),
    task.setback && `It came back:\n${indent(task.setback)}`,
    findings.length > 0 && ["Open findings, each to be fixed:", ...findings.map(findingLine)],
    retryNote(session, id),
    trouble && `Its worktree is not fully set up:\n${indent(trouble)}`,
    task.worktree
      ? `\nIt is yours already. Work only in ${expandHome(task.worktree)}, on ${task.branch}.`
      : `\nClaim it and get its worktree: teamwork branch start --agent ${lane} --task ${id}`,
    "\n## Finish with\n",
    task.setback && `    teamwork branch sync ${id} ${as}    (where it must take in ${base.name})`,
    `    teamwork commit --task ${id} ${as} --type ${task.bug || task.trouble ? "fix" : "feat"} --deliverable "<what it delivers>" --all`,
    task.bug && `    teamwork tests repro ${id} ${as} --pre-evidence "<the test that failed before the fix>"`,
    `    teamwork selfcheck ${id} ${as} --note "<what you did and checked>" --test "<a command that shows it works>"`,
    "\nYour first note becomes the commit's message. You are done when the self-check passes. If it fails, fix the cause, commit and run it again. Your --test must\nfail without the project, and run at least one test if it is a test runner. Add tests freely. If you change ones that were\nthere, the old ones are run on your code, and say why in your note.",
    UNVERIFIED,
    "\n## Stop and ask\n",
    "If the assignment is wrong, already done or unclear, needs files outside its paths, or a check contradicts the brief, do not\nguess and weaken no check. This costs no attempt:\n",
    `    teamwork task handback ${id} ${as} --reason "<what is wrong>" --option "<one way>" --option "<another>" --recommend "<your choice>"`,
    "\nBefore anything unsafe, illegal or irreversible:\n",
    `    teamwork redline record "<the step>" --task ${id} ${as}`,
  );
}

export async function reviewSection(session: Session, lane: string, id: string, folder: string): Promise<string> {
  const packet = await reviewPacket(session, id);
  return lines(
    `# Your assignment: review ${id}\n`,
    submissionText(detail(session, id), packet),
    `\nRead the diff and try the work. ${folder}`,
    "\n## Finish with one of\n",
    `    teamwork review ${id} --by ${lane} --result pass --evidence "<a command that shows it is right>"${acceptFlags(packet.toAccept)}`,
    `    teamwork review ${id} --by ${lane} --result fail --findings "<what is wrong, where, and how to see it>"`,
    "\nThe engine runs your evidence in a clean checkout of the pinned commit. You are done once a verdict is recorded.",
    UNVERIFIED,
  );
}
