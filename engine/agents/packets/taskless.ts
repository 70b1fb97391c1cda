import type { Session } from "../../project/session.ts";
import { planLinesOf } from "../../team/briefs/plan.ts";
import { briefFlag } from "../../team/briefs/scope.ts";
import type { Brief } from "../../team/briefs/state.ts";
import { isAcceptance, type LaneWork } from "../../team/lanes/work.ts";
import { isStaffed, staffedRoles } from "../../team/roster/names.ts";
import { ROLE_NAMES, type Role } from "../../team/roster/roles.ts";
import type { TeamState } from "../../team/state.ts";
import { startCommand } from "../../team/tasks/next-step.ts";
import { commandLine, indent, lines, oneLine } from "../../text.ts";

type Taskless = Pick<LaneWork, "instance" | "reasons" | "brief">;

function briefsOf({ briefs }: TeamState, { reasons = [] }: Taskless): Brief[] {
  return briefs.list.filter(({ number }) => reasons.some(({ subject }) => subject === `brief ${number}`));
}

/** The earlier attempts at these reasons, and the person's answers. */
function history({ state }: Session, { reasons = [] }: Taskless): string[] {
  const attempts = reasons.flatMap(({ key }) => state.lanes.attempts[key] ?? []);
  const answers = new Set(attempts.flatMap(({ answer }) => answer ?? []));
  const runs = Math.max(0, ...attempts.map((each) => each.runs));
  return [
    ...(runs > 0 ? [`This is attempt ${runs + 1} at it; after three it goes to the person.`] : []),
    ...[...answers].map((answer) => `The person was asked about this, and said:\n${indent(answer)}`),
  ];
}

const ASK = '    teamwork ask "<question>" --option "<one>" --option "<another>" --recommend "<one>"';

const UNBLOCKING = `
A blocked task that is only set going again will stop again. \`teamwork task show <id>\` has its whole note. First do one of:

    teamwork task set <id> --body "<the goal, with what you have decided>"
    teamwork task set <id> --status dropped --reason "<why>"`;

/** For a plan that the person is to approve, or that is to change. */
function planLines({ state }: Session, { plan, was, number }: Brief): string[] {
  const why =
    was === undefined
      ? plan?.changes && `The person has read it, and wants this changed:\n${indent(plan.changes)}`
      : `It was made for these earlier words, which the user has since edited:\n${indent(was)}`;
  const change = [
    `The plan as it stands, without the tasks that have landed:\n${indent(planLinesOf(state, number).join("\n"))}`,
    `${why}`,
    'Change it with `teamwork criteria add --id <id> --text "<text>" --check "<command>"`, `criteria rm`, `task set <id>` (--status dropped --reason removes one) and `task add`.\n',
  ];
  const approval = "The person will read your criteria and task titles, and no task starts before they approve.\n";
  return [...(why ? change : []), ...(plan ? [approval] : [])];
}

function rolesLine({ roster, origin }: TeamState): string {
  const builders = (roles: readonly Role[]): string =>
    roles.filter((role) => role !== "ceo" && role !== "reviewer").join(", ");
  const others = origin.staffsOnDemand ? builders(ROLE_NAMES.filter((role) => !isStaffed(roster, role))) : "";
  return lines(
    `Staffed: ${builders(staffedRoles(roster)) || "nobody who builds"}. Each owes a test in its layer: the check of its landed task, or else one more run.`,
    others && `These join with their first task: ${others}.`,
  );
}

export function planSection(session: Session, work: Taskless, folder: string, setup: string[]): string {
  const { state, base } = session;
  const briefs = briefsOf(state, work);
  const gates = state.gates.list.map(({ name, command }) => `${name}: ${commandLine(command)}`);
  return lines(
    "# Your assignment: plan\n",
    briefs.map(({ number, text }) => `Brief ${number}, in the user's words:\n${indent(text)}\n`),
    briefs.flatMap((brief) => planLines(session, brief)),
    `Work lands on ${base.name}. Gates: ${gates.join("; ") || "none yet"}. Set-up: ${setup.join("; ") || "none"}.`,
    state.gates.aside?.map(
      ({ command }) =>
        `The user has set this aside, since it fails already, so no check may need it: ${commandLine(command)}`,
    ),
    rolesLine(state),
    history(session, work),
    `\nRead the project first. ${folder}`,
    "\n## Finish with\n",
    '    teamwork gates add test --command "<command>"    # only those that are missing, and would not be detected',
    '    teamwork gates setup "<step>"    # only for what no manifest installs; --replace puts it in place of the others',
    '    teamwork decision add "<an assumption that you made>"',
    `    teamwork criteria add --brief ${briefs[0]?.number} --text "<what must be true>" --check "<a command that fails today, and will prove it>"`,
    '    teamwork task add <role> "<title>" --key <name> --deps <names> --paths "<globs>" --accept "<point>" --body "<goal and interfaces>"',
    "\n## Stop and ask\n",
    "Only where a wrong guess would waste the work, since the person may be away for hours:\n",
    ASK,
  );
}

function acceptanceLines({ state }: Session, work: Taskless, isTrial: boolean): string[] {
  if (!isAcceptance(work)) return [];
  const briefs = briefsOf(state, work);
  return [
    "\n## Use it as the user would\n",
    ...briefs.map(
      ({ number, text, failedRounds }) =>
        `Brief ${number} (round ${failedRounds.length + 1}), in the user's words:\n${indent(text)}\n`,
    ),
    ...(isTrial ? [] : [`For a checkout of your own to try it in, run \`${startCommand(work.instance)}\`.\n`]),
    "You built none of it. Keep fresh eyes, and leave its commit messages unread. Install and start it by its own README. Do each thing that was",
    "asked for, then combine them, then try input that nobody tested: none, very much, odd characters, the same step twice.",
    "Put what you ran in one script that exits 1 on a wrong result, run from the top of the checkout. Try it first, then",
    'end the `tests add` above with --script accept.sh --command "sh accept.sh". The team keeps it, so it needs no task.',
    "If it fails, the engine files the bug. For a fault that your script does not show, file it yourself and register no test:\n",
    `    teamwork task add developer "<what fails>" --bug --by ${work.instance} --body "<the input, what happened, and what should have>"`,
  ];
}

export function fixSection(session: Session, work: Taskless, folder: string, isTrial: boolean): string {
  const { instance, reasons = [] } = work;
  const brief = !isAcceptance(work) && session.state.briefs.list[(work.brief ?? 0) - 1];
  const given =
    reasons.length === 0
      ? 'Act on the new messages above: decide what is yours to decide, and reply with `teamwork send <instance> "<text>"`.'
      : "`teamwork loop` gives these reasons, which are yours. Each has its command:\n";
  return lines(
    `# Your assignment: ${reasons.length === 0 ? "see to your messages" : "clear what holds off STOP"}\n`,
    brief && `Brief ${brief.number}, on ${session.base.name}: ${oneLine(brief.text, 1500)}\n`,
    given,
    reasons.map(({ message, fix }) => `- ${message}\n      ${fix}`),
    reasons.some(({ code }) => code === "task-blocked") && UNBLOCKING,
    acceptanceLines(session, work, isTrial),
    history(session, work),
    `\n${folder}`,
    "Where code or a test must be written, add a task for it, and a lane will take it:\n",
    `    teamwork task add <role> "<title>"${briefFlag(session.turn(instance))} --by ${instance} --body "<what is missing>"`,
    session.state.briefBranches.length > 1 &&
      "\nOther briefs are open, on other branches; `teamwork brief list` has their numbers.",
    "\nA test that you register must fail without the project, and the engine runs it. `teamwork trace <id>` shows a failure's output.",
    "\n## Stop and ask\n",
    instance === "ceo" ? ASK : `    teamwork escalate "<what must be decided>" --by ${instance}`,
  );
}
