import { type Failure, refusal } from "../../failure.ts";
import { commandLine, oneLine, short } from "../../text.ts";
import { shortened } from "../commits/text.ts";
import type { AtStart, Criterion } from "../criteria/state.ts";
import type { TeamEvent } from "../events.ts";
import type { Ids } from "../ids.ts";
import { roleOf } from "../roster/roles.ts";
import type { TeamState } from "../state.ts";
import type { Task } from "../tasks/task.ts";
import { briefAfter } from "./earlier.ts";
import type { Brief } from "./state.ts";

/** A quick brief has no plan. It is one task, and the check that its author passes is its criterion. */

const MOST_TITLE = 80;

export function quickTask(task: string, text: string, on: Pick<Task, "brief" | "base">): TeamEvent {
  const sentence = oneLine(text.trim().split(/\n|(?<=\w\w[.!?]) +(?=[A-Z])/, 1)[0] ?? "").replace(/\.$/, "");
  const title = shortened(sentence, MOST_TITLE);
  return { type: "task.added", task, role: "developer", title, body: text, priority: "P2", deps: [], ...on };
}

export function criteriaOf({ criteria }: TeamState, { number }: Brief): Criterion[] {
  return Object.values(criteria.byId).filter(({ brief }) => brief === number);
}

/** A later brief may have outdated all the criteria of one that is finished. */
export function isPlanned(state: TeamState, brief: Brief): boolean {
  if (criteriaOf(state, brief).length > 0 || briefAfter(state, brief.number)) return true;
  return brief.quick !== undefined && state.tasks.get(brief.quick) !== undefined;
}

export function quickBriefOf({ briefs }: TeamState, { id, brief = 0 }: Pick<Task, "id" | "brief">): Brief | undefined {
  return briefs.list[brief - 1]?.quick === id ? briefs.list[brief - 1] : undefined;
}

/** The brief whose criterion this task's check is to be. */
export function briefRestingOn(state: TeamState, task: Pick<Task, "id" | "brief">): Brief | undefined {
  const brief = quickBriefOf(state, task);
  return brief && criteriaOf(state, brief).every(({ holds }) => holds) ? brief : undefined;
}

export function holdsCommand({ number }: Brief): string {
  return `teamwork criteria add --brief ${number} --text "<what must stay true>" --check "<command>" --holds`;
}

export function provesNoChange(brief: Brief, command: string, { commit, run }: AtStart): Failure {
  return refusal(
    "passed-before",
    `This passes without your change too, at ${short(commit)} with your tests (${run}), so it cannot prove it: ${commandLine(command, 200)}`,
    `Give a --test that fails without the change. If no behaviour is meant to change, first run \`${holdsCommand(brief)}\`, and the person is asked to agree.`,
  );
}

/** As such a task lands. `taken` is advanced. */
export function criterionOfQuick(state: TeamState, task: Task, taken: Ids): TeamEvent[] {
  const brief = briefRestingOn(state, task);
  const { command: check, provesChange } = task.submission?.test ?? {};
  if (!brief || !provesChange) return [];
  taken.AC = (taken.AC ?? 0) + 1;
  const terms = { text: oneLine(brief.text, 300), owner: roleOf(task.owner ?? task.role), check, brief: brief.number };
  return [{ type: "criterion.set", criterion: `AC-${taken.AC}`, ...terms }];
}
