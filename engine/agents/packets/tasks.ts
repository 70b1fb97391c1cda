import { checksOfBase } from "../../delivery/loop/facts.ts";
import { reviewPacket } from "../../delivery/review/submission.ts";
import { submissionText } from "../../delivery/review/text.ts";
import { commitStyleOf } from "../../project/commit-style.ts";
import type { Session } from "../../project/session.ts";
import { assignmentLines, detail, findingLine } from "../../project/text/tasks.ts";
import { isUsableWorktree } from "../../project/worktrees.ts";
import { expandHome } from "../../system/files/home.ts";
import { acceptFlags, ceoAcceptCommand } from "../../team/bar/rules.ts";
import { earlierChecks, earlierText } from "../../team/briefs/earlier.ts";
import { briefRestingOn, holdsCommand } from "../../team/briefs/quick.ts";
import { briefOfTask } from "../../team/briefs/state.ts";
import { decisionsOf } from "../../team/disputes/decisions.ts";
import { knownTestOf } from "../../team/review/submit.ts";
import { causeOfReturn, findTask, replayTask } from "../../team/tasks/lookup.ts";
import { commitFlag } from "../../team/tasks/next-step.ts";
import { quotedReport } from "../../team/tasks/reports.ts";
import { type Assignment, depId, openFindings, type Task } from "../../team/tasks/task.ts";
import { commandLine, indent, lines, oneLine } from "../../text.ts";

function retryNote({ state }: Session, id: string): string | false {
  const { runs = 0 } = state.lanes.attempts[id] ?? {};
  return (
    runs > 0 &&
    `This is run ${runs + 1} on it. What the earlier ones left is still in the worktree: look before you start.`
  );
}

const MOST_DECISIONS = 10;

/** What the team has decided since the task's brief was given, which its body may not say. */
function decisionLines({ state }: Session, task: Task): string[] {
  const since = briefOfTask(state.briefs, task)?.at;
  return (since === undefined ? [] : decisionsOf(state))
    .filter((each) => each.kind === "decision" && each.at >= (since ?? "") && (each.task ?? task.id) === task.id)
    .slice(-MOST_DECISIONS)
    .map(({ by, text }) => `Decided by ${by}: ${oneLine(text, 300)}`);
}

const MOST_EARLIER = 8;

/** With no plan, there was nobody to set a criterion or a gate. */
async function quickLines(session: Session, task: Task, by: string): Promise<string[]> {
  const { state } = session;
  const brief = briefRestingOn(state, task);
  if (!brief) return [];
  const { list, waiver } = state.gates;
  const earlier = earlierChecks(state, await checksOfBase(session)).toSorted((a, b) => b.brief.number - a.brief.number);
  return [
    "\nThese are the user's own words, and there is no plan. Your --test becomes the criterion, so it must fail without your change, and pass in a clean checkout, where nothing is built yet.",
    `For a pure refactor, first run: ${holdsCommand(brief)}${by}`,
    ...(list.length > 0 || waiver
      ? []
      : [`The project has no gate yet. Give it one: teamwork gates add test --command "<command>"${by}`]),
    ...(earlier.length > 0
      ? ["Earlier briefs' checks must still pass. Name any that the user's words overturn in --outdates <ids>:"]
      : []),
    ...earlier.slice(0, MOST_EARLIER).map((check) => `  ${earlierText(check)}`),
  ];
}

const LONGEST_SUMMARY = 60;

/** The engine writes any other subject by itself. */
async function styleLines({ team, settings }: Session, { title }: Task): Promise<string[]> {
  const { pattern, examples } = await commitStyleOf(team.project, settings);
  if (pattern && !pattern.includes("{ticket}") && title.length <= LONGEST_SUMMARY && !title.endsWith("…")) return [];
  const like = examples.length > 0 ? examples.map((each) => oneLine(each, 100)) : [pattern];
  return [
    '\nAdd --subject "<subject>", of up to 72 characters, in the form that this project\'s commits have:',
    ...like.map((each) => `    ${each}`),
  ];
}

/** What it may change, and what that must pass. */
function changeLines({ state }: Session, task: Task): string {
  return lines(
    task.paths?.length
      ? "Only files in those paths may change, and lockfiles. Name in your note any document outside them that this makes untrue."
      : undefined,
    state.gates.list.map(
      ({ name, command, awaits }) =>
        `Gate ${name}: ${commandLine(command)}${awaits ? ` (runs once there is a ${awaits})` : ""}`,
    ),
  );
}

/** `which` names the task, and who acts. */
async function finishLines(session: Session, task: Task & Assignment, which: string): Promise<string> {
  const { state, base } = session;
  if (task.report)
    return `    teamwork selfcheck${which} --note "<its gist, in a sentence>" --artifact "<the report's file>"`;
  const needsSync = task.setback && causeOfReturn(state, task.id) !== "review";
  const lastTest = task.round ? knownTestOf(state, task) : undefined;
  return lines(
    needsSync && `    teamwork branch sync${which}    # where it must take in ${base.name}`,
    `    teamwork selfcheck${which}${task.worktree ? commitFlag(task) : " --commit"} --note "<what you did and checked>" --test "<${task.bug ? "a test that fails without the fix" : "a command that shows it works"}>"`,
    await styleLines(session, task),
    lastTest && `\nWithout --test, it runs this again: ${commandLine(lastTest.command, 500)}`,
  );
}

const MOST_REPORTS = 5;

/** The reports that a task builds on, which are in no checkout. */
function reportLines({ state }: Session, { deps }: Task): string[] {
  const reports = deps.slice(0, 20).flatMap((dep) => quotedReport(state, depId(dep)) ?? []);
  const more = reports.length > MOST_REPORTS ? ["`teamwork task show <task>` has the other reports."] : [];
  return [...reports.slice(0, MOST_REPORTS), ...more];
}

export async function workSection(
  session: Session,
  lane: string,
  id: string,
  trouble?: string,
  isSubagent = false,
): Promise<string> {
  const { state, base } = session;
  const task = findTask(state, id);
  const deps = task.deps.slice(0, 20).flatMap((dep) => replayTask(state, depId(dep)) ?? []);
  const findings = openFindings(task);
  // The CEO puts in a task all that it needs. The engine cannot.
  const brief = task.trouble ? briefOfTask(state.briefs, task) : undefined;
  const by = isSubagent ? ` --by ${lane}` : "";
  const which = ` ${id}${by}`;
  return lines(
    `# Your assignment: ${id}\n`,
    `Goal: ${oneLine(task.title)}`,
    assignmentLines(task),
    brief && `It serves brief ${brief.number}, on ${base.name}: ${oneLine(brief.text, 1000)}`,
    decisionLines(session, task),
    deps.map((dep) => `Builds on ${dep.id} (${dep.status}): ${oneLine(dep.title, 100)}`),
    reportLines(session, task),
    (!task.report && changeLines(session, task)) || undefined,
    task.setback && `It came back:\n${indent(task.setback)}`,
    findings.length > 0 && ["Open findings, each to be fixed:", ...findings.map(findingLine)],
    retryNote(session, id),
    trouble && `Its worktree is not fully set up:\n${indent(trouble)}`,
    await quickLines(session, task, by),
    task.worktree
      ? `\nIt is yours already. Work only in ${expandHome(task.worktree)}, on ${task.branch}.`
      : `\nClaim it and get its worktree: teamwork branch start --agent ${lane} --task ${id}`,
    "\n## Finish with\n",
    await finishLines(session, task, which),
    "\n## Stop and ask\n",
    "If the assignment is wrong, already done or unclear, needs files outside its paths, or a check contradicts the brief, do not\nguess and weaken no check. This costs no attempt:\n",
    `    teamwork task handback${which} --reason "<what is wrong>" --option "<one way>" --option "<another>" --recommend "<your choice>"`,
    "\nBefore anything unsafe, illegal or irreversible:\n",
    `    teamwork redline record "<the step>"${isSubagent ? ` --task ${id}${by}` : ""}`,
  );
}

export async function reviewSection(
  session: Session,
  lane: string,
  id: string,
  folder: string,
  { isSubagent }: { isSubagent?: boolean },
): Promise<string> {
  const packet = await reviewPacket(session, id);
  const [task, found] = [detail(session, id), findTask(session.state, id)];
  const review = `teamwork review ${id}${isSubagent ? ` --by ${lane}` : ""}`;
  return lines(
    `# Your assignment: review ${id}\n`,
    submissionText(task, packet),
    reportLines(session, found),
    decisionLines(session, found),
    `\n${folder}`,
    isSubagent &&
      task.worktree &&
      ((await isUsableWorktree(session.team, task.worktree))
        ? `The work is in ${task.worktree}. Read and run it there, and give your verdict from ${session.team.project.root}.`
        : `Its worktree is not on this machine. Read it with \`git show ${packet.submission.commit}:<path>\`; your --evidence runs in a checkout of that commit.`),
    packet.toAccept.some(({ needs }) => needs === "ceo") &&
      `It changes what defines a criterion, so a pass must wait until the CEO runs \`${ceoAcceptCommand(found)}\`.`,
    "\n## Finish with one of\n",
    `    ${review} --result pass --evidence "<a command that shows it is right>"${acceptFlags(packet.toAccept.filter(({ needs }) => needs === "reviewer"))}`,
    `    ${review} --result fail --findings "<what is wrong, where, and how to see it>"`,
  );
}
