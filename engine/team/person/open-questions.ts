import { oneLine, short } from "../../text.ts";
import { briefsWithNoFailure, refactorQuestion } from "../briefs/rules.ts";
import { approvalId, approveCommand, tasksAwaitingApproval } from "../landing/approval.ts";
import type { TeamState } from "../state.ts";
import type { Turn } from "../turn.ts";
import type { Question, QuestionTerms } from "./state.ts";

export interface OpenQuestion extends QuestionTerms {
  /** What `answer` takes: a question's id, a manual criterion's, `B-` and the number of a brief that has none that failed, or a task's round. */
  id: string;
  kind: "question" | "criterion" | "approval";
  /** A manual criterion while tasks are open: there may be nothing to look at yet. */
  early?: boolean;
  command: string;
}

function isWorkOpen({ tasks, briefs }: TeamState, brief: number): boolean {
  return tasks.count(({ base }) => base === undefined || base === briefs.list[brief - 1]?.base) > 0;
}

/** All that waits for the person's answer. */
export function openQuestions(scope: Pick<Turn, "state" | "settings">): OpenQuestion[] {
  const { state } = scope;
  const asked = Object.values(state.questions).map((question): OpenQuestion => {
    return { ...question, kind: "question", command: answerCommand(question) };
  });
  const manual = Object.values(state.criteria.byId)
    .filter(({ manual, answer }) => manual && !answer)
    .filter(({ brief }) => !state.briefs.list[brief - 1]?.closed)
    .map(({ id, text, brief }): OpenQuestion => {
      const early = isWorkOpen(state, brief);
      return { id, kind: "criterion", text, options: ["yes", "no"], early, command: confirmCommand(id) };
    });
  const refactors = briefsWithNoFailure(state)
    .filter((number) => !state.briefs.refactors[number])
    .map((number): OpenQuestion => {
      const [id, text] = [`B-${number}`, refactorQuestion(state, number)];
      const early = isWorkOpen(state, number) || Object.keys(state.lanes.running).length > 0;
      return { id, kind: "criterion", text, options: ["yes", "no"], early, command: confirmCommand(id) };
    });
  const approvals = tasksAwaitingApproval(scope).map((task): OpenQuestion => {
    const { from = "", commit = "" } = task.submission ?? {};
    const text = `${task.id} (${oneLine(task.title, 100)}) is ready. May it land? To read it: git diff ${short(from)} ${short(commit)}`;
    return { id: approvalId(task), kind: "approval", text, task: task.id, command: approveCommand(task) };
  });
  return [...asked, ...approvals, ...manual, ...refactors];
}

export function answerCommand({ id }: Question): string {
  return `teamwork answer ${id} "<answer>"`;
}

export function confirmCommand(criterion: string): string {
  return `teamwork answer ${criterion} "<yes, or no and why>"`;
}
