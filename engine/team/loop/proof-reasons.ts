import { oneLine, shellWord, some } from "../../text.ts";
import { maybeOutdated } from "../briefs/earlier.ts";
import { isPlanned } from "../briefs/quick.ts";
import { briefsWithNoFailure, refactorQuestion } from "../briefs/rules.ts";
import { baseOfBrief, briefFlag, briefsOn, checksOn, hasOpenTasks, isAtRest } from "../briefs/scope.ts";
import { type CriterionStanding, criterionStanding, verifierOf, verifyCommand } from "../criteria/rules.ts";
import type { Criterion } from "../criteria/state.ts";
import { isBaseRed } from "../gates/base.ts";
import { gateSteps } from "../gates/reuse.ts";
import { confirmCommand } from "../person/open-questions.ts";
import { USER } from "../person/state.ts";
import { backlogOf } from "../tasks/backlog.ts";
import type { Task } from "../tasks/task.ts";
import type { Turn } from "../turn.ts";
import { tasksAwaitingPerson } from "./blockers.ts";
import { mentions } from "./person-reasons.ts";
import { type LoopFacts, type Reason, type ReasonCode, VERIFY } from "./reason.ts";

const ADD_CRITERION = 'teamwork criteria add --text "<what must be true>" --check "<command>"';

export const HOLLOW = "passes without the project, so it proves nothing.";

export const TROUBLE: Record<Exclude<CriterionStanding, "passed">, string> = {
  unproved: "has not been run",
  stale: "is stale: it has not been run on this code and set-up",
  failed: "fails on the base",
  "passed-before": "passes, but so it did where its brief began, so it does not show that anything was built",
};

/** If a task that would fix the failure waits for the person, so does the failure: another task would not help. */
export function fixAwaitsPerson(turn: Turn, fixes: (task: Task) => boolean): Pick<Reason, "fix" | "lane"> | undefined {
  const { state } = turn;
  if (Object.keys(state.questions).length === 0) return undefined;
  const waiting = tasksAwaitingPerson(turn, backlogOf(turn));
  const fix = waiting.get([...waiting.keys()].flatMap((id) => state.tasks.get(id) ?? []).find(fixes)?.id ?? "");
  return fix === undefined ? undefined : { fix, lane: USER };
}

/** What fails after the person's own revert is theirs to settle: a task would only bring the work back. */
export function afterRevert(turn: Turn, trouble: string, fix: string): Partial<Reason> | undefined {
  const { number, reverted } = briefsOn(turn).findLast((brief) => brief.reverted) ?? {};
  if (!reverted) return undefined;
  const ways = `To have it built another way, add a task. To give up the whole brief: \`teamwork brief drop ${number}\`.`;
  return { message: `${trouble} You reverted ${some(reverted)}. ${ways}`, fix, lane: USER };
}

function criterionReason(turn: Turn, criterion: Criterion, standing: keyof typeof TROUBLE): Reason {
  const { roster } = turn.state;
  const { id, owner, manual, answer, text } = criterion;
  const about = (is: string, fix: string, lane = "ceo", code: ReasonCode = `criterion-${standing}`): Reason => {
    return { code, subject: id, message: `${id} ${is}`, fix, lane };
  };
  if (manual && !answer)
    return about(`is for the person to confirm: ${oneLine(text, 200)}`, confirmCommand(id), USER, "criterion-manual");
  const is = answer ? `was not accepted by the person: ${oneLine(answer.text, 200)}` : `${TROUBLE[standing]}.`;
  const replace = `teamwork criteria add --id ${id} --by ceo --text ${shellWord(oneLine(text))} --owner ${owner} --check "<a command that fails without the work>"`;
  if (criterion.hollow) return about(HOLLOW, replace, "ceo", "check-hollow");
  if (standing === "unproved" && !criterion.check)
    return about(is, verifyCommand(roster, criterion), verifierOf(roster, criterion));
  if (standing === "passed-before") {
    const ways =
      "Give it a check that fails without the work, or add a task for what is missing. Add --holds only if it was always meant to hold.";
    return about(`${is} ${ways}`, replace);
  }
  if (standing !== "failed") return about(is, VERIFY);
  return {
    ...about(is, `teamwork task add ${owner} "Make ${id} pass"${briefFlag(turn)}`),
    ...maybeOutdated(turn.state, `${id} ${is}`, `teamwork criteria rm ${id}`, criterion.brief),
    ...afterRevert(turn, `${id} ${is}`, `teamwork criteria rm ${id} --reason "Its work was reverted."`),
    ...fixAwaitsPerson(turn, (task) => task.role === owner || mentions(task.title, id)),
  };
}

export function criteriaReasons(turn: Turn, facts: LoopFacts): Reason[] {
  const briefs = briefsOn(turn);
  const { criteria } = checksOn(turn, facts.holds);
  const unanswered = briefs.filter((brief) => !isPlanned(turn.state, brief));
  const missing = (subject: string, message: string, fix: string): Reason => {
    return { code: "no-criteria", subject, message, fix, lane: "ceo" };
  };
  const reasons = unanswered.map(({ number, text }) =>
    missing(
      `brief ${number}`,
      `Brief ${number} has no criterion: ${oneLine(text, 80)}`,
      `${ADD_CRITERION} --brief ${number}`,
    ),
  );
  for (const { number } of briefs.filter((brief) => brief.was !== undefined && !unanswered.includes(brief)))
    reasons.push(
      missing(
        `brief ${number}`,
        `The issue of brief ${number} was edited, and its plan has yet to follow.`,
        "teamwork run",
      ),
    );
  if (criteria.length + turn.state.briefs.list.length === 0)
    reasons.push(missing("criteria", "There is no criterion.", ADD_CRITERION));
  for (const criterion of criteria) {
    const standing = criterionStanding(criterion, facts.fingerprint);
    if (standing !== "passed") reasons.push(criterionReason(turn, criterion, standing));
  }
  return reasons;
}

/** A brief needs a criterion that failed, or a manual one, unless the person agrees that it is a pure refactor. */
export function refactorReasons(turn: Turn): Reason[] {
  const { state } = turn;
  return briefsWithNoFailure(state)
    .filter((number) => baseOfBrief(turn, number) === turn.base)
    .map((number) => {
      const about = { code: "no-failing-criterion", subject: `brief ${number}` } as const;
      const answer = state.briefs.refactors[number];
      if (!answer)
        return { ...about, message: refactorQuestion(state, number), fix: confirmCommand(`B-${number}`), lane: USER };
      const message = `Brief ${number} needs a criterion that fails without the work. The person said: ${oneLine(answer.text, 200)}`;
      return { ...about, message, fix: `${ADD_CRITERION} --brief ${number}`, lane: "ceo" };
    });
}

/** While tasks are open, each landing runs the gates. */
export function staleGateReasons(turn: Turn, { tree, holds = [] }: Pick<LoopFacts, "tree" | "holds">): Reason[] {
  if (tree === undefined || hasOpenTasks(turn) || isBaseRed(turn) || (isAtRest(turn) && holds.length === 0)) return [];
  const unproved = gateSteps(turn, tree, () => false, { isolated: true }).filter(({ earlier }) => !earlier);
  if (unproved.length === 0) return [];
  const names = some(unproved.map(({ gate }) => gate.name));
  const message = `The tip of ${turn.base} has not passed ${names} in a checkout set up from nothing.`;
  return [{ code: "gate-stale", subject: "gates", message, fix: VERIFY, lane: "ceo" }];
}

export function gateReasons(turn: Turn): Reason[] {
  const { list, waiver } = turn.state.gates;
  if (list.length > 0 || waiver || isAtRest(turn)) return [];
  const message =
    'There is no gate. A new project\'s are detected once its manifest lands. Where it can have none, the CEO says why with `teamwork gates none --reason "<why>"`.';
  return [
    { code: "no-gate", subject: "gates", message, fix: 'teamwork gates add test --command "<command>"', lane: "ceo" },
  ];
}
