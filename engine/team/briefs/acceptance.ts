import { refusal } from "../../failure.ts";
import { oneLine, shownWord } from "../../text.ts";
import type { Check } from "../checks/run.ts";
import type { TeamEvent } from "../events.ts";
import { type Ids, nextId } from "../ids.ts";
import type { Reason } from "../loop/reason.ts";
import { putQuestion } from "../person/questions.ts";
import { USER } from "../person/state.ts";
import { ADD_REVIEWER, instancesOf } from "../roster/names.ts";
import { decideHire } from "../roster/staffing.ts";
import type { TeamState } from "../state.ts";
import { decideTroubleTask } from "../tasks/add.ts";
import type { Task } from "../tasks/task.ts";
import { WHOLE_PROJECT } from "../tests/matrix.ts";
import type { Test } from "../tests/state.ts";
import type { Turn } from "../turn.ts";
import { briefAfter } from "./earlier.ts";
import { findBrief } from "./lookup.ts";
import { briefsOn, hasOpenTasks } from "./scope.ts";

import { type Brief, briefOfTask } from "./state.ts";

/** After a brief's last landing, someone who did not build it uses the product. */

const MOST_ROUNDS = 3;

function awaiting(turn: Turn): Brief[] {
  const unaccepted = briefsOn(turn).filter(
    ({ finished, landings, acceptance }) => !finished && landings > 0 && !acceptance,
  );
  return unaccepted.length > 0 && !hasOpenTasks(turn) ? unaccepted : [];
}

function acceptorsOf({ roster }: TeamState, { authors }: Brief): string[] {
  return instancesOf(roster, "reviewer").filter((name) => !authors.includes(name));
}

export function acceptanceReasons(turn: Turn): Reason[] {
  const { state } = turn;
  return awaiting(turn).map((brief) => {
    const { number, text, question } = brief;
    const about = { code: "brief-unaccepted", subject: `brief ${number}` } as const;
    const message = `Nobody who did not build brief ${number} has used it since its last landing: ${oneLine(text, 80)}`;
    const [lane] = acceptorsOf(state, brief);
    if (question) return { ...about, message, fix: `teamwork answer ${question} "<answer>"`, lane: USER };
    if (!lane) return { ...about, message, fix: ADD_REVIEWER, lane: "ceo" };
    const area = state.testing.required[0]?.area ?? WHOLE_PROJECT;
    const fix = `teamwork tests add --layer acceptance --area ${shownWord(area)} --brief ${number} --by ${lane} --command "<command>"`;
    return { ...about, message, fix, lane };
  });
}

/** A new reviewer, where a brief waits for acceptance and every reviewer built some of it. */
export function decideHireAcceptor(turn: Turn): TeamEvent[] {
  const isWanted = awaiting(turn).some((brief) => acceptorsOf(turn.state, brief).length === 0);
  return isWanted ? decideHire({ ...turn, by: "ceo" }, ["reviewer"]) : [];
}

/** The brief that the actor accepts by registering an acceptance test now: the one named, or else the first that waits. */
export function briefToAccept(turn: Turn, named?: number): Brief | undefined {
  const { state, by } = turn;
  if (named === undefined) return awaiting(turn).find((brief) => acceptorsOf(state, brief).includes(by));
  const brief = findBrief(state, named);
  // While the brief does not wait for one, it is only a test in that layer.
  const isDue = awaiting(turn).includes(brief);
  if ((isDue || brief.authors.includes(by)) && !acceptorsOf(state, brief).includes(by)) {
    const message = `${by} may not accept brief ${named}: that is for a reviewer who built none of it.`;
    throw refusal("own-work", message, "Leave it to the reviewer that `teamwork loop` names.");
  }
  return isDue ? brief : undefined;
}

/** A round is counted once, however many faults it finds. The third puts the matter to the person. */
function rejection(turn: Turn, { number, text, landings, failedRounds, question }: Brief): TeamEvent[] {
  if (failedRounds.includes(landings) || question) return [];
  if (failedRounds.length + 1 < MOST_ROUNDS) return [{ type: "brief.rejected", brief: number }];
  const { id, events } = putQuestion(turn, {
    text: `Brief ${number} (${oneLine(text, 100)}) has failed ${failedRounds.length + 1} rounds of acceptance. How should the team go on?`,
  });
  return [...events, { type: "brief.rejected", brief: number, question: id }];
}

/** For a task that is being added: if a reviewer files it in place of accepting a brief, that brief and its failed round. */
export function decideFaultFound(turn: Turn): { brief?: number; events: TeamEvent[] } {
  const brief = turn.by.startsWith("reviewer") ? briefToAccept(turn) : undefined;
  return { brief: brief?.number, events: brief ? rejection(turn, brief) : [] };
}

/** A brief's acceptance test has failed on the base. A script of its own stays out of the task, whose author has not seen it. */
export function decideAcceptanceFailed(turn: Turn, test: Test, run: string, output: string): TeamEvent[] {
  const brief = briefsOn(turn).find(({ acceptance }) => acceptance === test.id);
  if (!brief || brief.reverted || briefAfter(turn.state, brief.number)) return [];
  const filed = decideTroubleTask(turn, {
    role: "developer",
    priority: "P1",
    bug: true,
    brief: brief.number,
    trouble: `acceptance:${test.id}`,
    title: `Make ${test.id} pass: brief ${brief.number} fails when it is used`,
    body: `The user asked: ${oneLine(brief.text, 1500)}\n\n${output}`,
  });
  const reproduced = filed.flatMap((event): TeamEvent[] =>
    event.type === "task.added" && !test.script
      ? [{ type: "task.reproduced", task: event.task, command: test.command, runs: [run] }]
      : [],
  );
  return [...filed, ...reproduced, ...rejection(turn, brief)];
}

/** The brief of which this is the only task. Its review is then the brief's acceptance too. */
export function briefOfOneTask({ briefs, tasks }: TeamState, task: Task): Brief | undefined {
  const brief = briefOfTask(briefs, task);
  if (!brief || brief.landings > 0 || task.merges || !task.submission?.commit) return undefined;
  return tasks.count((each) => briefOfTask(briefs, each) === brief) === 1 ? brief : undefined;
}

/** As such a task lands, its reviewer's evidence becomes the acceptance test. `taken` is advanced. */
export function acceptanceByReview({ state }: Turn, task: Task, evidence: Check | undefined, taken: Ids): TeamEvent[] {
  const brief = briefOfOneTask(state, task);
  if (!brief || !evidence) return [];
  const test = nextId(taken, "TS");
  taken.TS = (taken.TS ?? 0) + 1;
  return [{ type: "test.added", test, layer: "acceptance", areas: [WHOLE_PROJECT], brief: brief.number, ...evidence }];
}
