import { cannotAnswer } from "../../failure.ts";
import { commandLine, indent, lines, oneLine, some } from "../../text.ts";
import { briefsOn, type Scope } from "../briefs/scope.ts";
import { causesIn, lastLines } from "../checks/cause.ts";
import { type CheckRun, failedRuns, outcomeOf } from "../checks/run.ts";
import type { TeamEvent } from "../events.ts";
import type { LaneWork } from "../lanes/work.ts";
import { putQuestion } from "../person/questions.ts";
import type { TeamState } from "../state.ts";
import type { Turn } from "../turn.ts";
import { repairOf, SET_UP } from "./base.ts";
import { cureOf } from "./cures.ts";
import type { Examination } from "./state.ts";

/** Before any agent is paid for a brief, its base is checked out and gated. What fails is put to the person, once. */

const [REPAIR, SET_ASIDE, LEAVE] = ["repair", "set aside", "leave it to the brief"];

/** The brief on this base that nothing has landed for. While earlier work is under way there, its landings gate the base. */
function briefAtStart(scope: Scope): number | undefined {
  const { briefs, landed, tasks, gates } = scope.state;
  if (briefs.list.length === 0) return landed.count === 0 && tasks.size > 0 ? 0 : undefined;
  const [first] = briefsOn(scope).filter(({ finished }) => !finished);
  return first && (first.landings === 0 || gates.examined?.[first.number]?.repair) ? first.number : undefined;
}

interface DayOne extends Examination {
  /** `asked`: the person has not answered. `repairing`: nothing else could pass its self-check. */
  stage: "due" | "asked" | "repairing";
}

/** Gives nothing once work on the base may go ahead. */
export function dayOneOf(scope: Scope): DayOne | undefined {
  const brief = briefAtStart(scope);
  if (brief === undefined) return undefined;
  const known = scope.state.gates.examined?.[brief];
  if (!known) return repairOf(scope) ? undefined : { brief, stage: "due" };
  if (known.repair === "wanted") return { ...known, stage: "due" };
  if (scope.state.questions[known.question ?? ""]) return { ...known, stage: "asked" };
  return known.repair && repairOf(scope) ? { ...known, stage: "repairing" } : undefined;
}

export function waitsForDayOne(turn: Turn, { work, task, base }: LaneWork): boolean {
  const scope = { ...turn, base: base ?? turn.state.tasks.get(task ?? "")?.base ?? turn.settings.Base };
  const stage = dayOneOf(scope)?.stage;
  return stage === "repairing" ? work === "work" && task !== repairOf(scope)?.id : stage !== undefined;
}

/** A runner that has found no test yet will be given some by the work. */
export function redAtStart<T extends CheckRun>(runs: readonly T[]): T[] {
  return failedRuns(runs).filter(({ flaw, tests }) => flaw !== "no-tests" && !(tests?.ran === 0 && tests.failed === 0));
}

export function redText(run: CheckRun): string {
  const { gate, command, tail = "" } = run;
  const [cause = lastLines(tail, 1, 200)] = run.flaw === "changed-files" ? tail.split(". Commit ") : causesIn(tail, 1);
  return `${gate ? `The gate ${gate}` : "The set-up"} (${commandLine(command, 100)}) ${outcomeOf(run)}${cause && `: ${oneLine(cause, 200)}`}`;
}

/** `red` are the runs that have just failed on the base, if any. */
export function decideExamined(turn: Turn, red: readonly CheckRun[]): TeamEvent[] {
  const { brief, question, red: before = [], stage } = dayOneOf(turn) ?? {};
  if (brief === undefined) return [];
  const names = red.map(({ gate = SET_UP }) => gate);
  if (stage === "asked" && names.join() === before.join()) return [];
  const withdrawn: TeamEvent[] =
    stage === "asked" && question
      ? [{ type: "question.withdrawn", question, reason: "The gates were run again." }]
      : [];
  if (red.length === 0) return [...withdrawn, { type: "base.examined", brief }];
  const mayGoWithout = !names.includes(SET_UP);
  const text = lines(
    `${turn.base} fails ${some(names)} before any work has begun. Should the team repair that${mayGoWithout ? ", or set it aside, which the report will say" : ""}?`,
    red.map((run) => `- ${redText(run)}\n${indent(cureOf(run))}`),
    names.length > 1 && `To set only some aside and have the rest repaired, answer "${SET_ASIDE} ${names[0]}".`,
    `If mending this is what you asked for, answer "${LEAVE}".`,
    "If you mend it yourself, `teamwork run` checks again, and needs no answer.",
  );
  const { id, events } = putQuestion(turn, { text, options: [REPAIR, ...(mayGoWithout ? [SET_ASIDE] : []), LEAVE] });
  return [...withdrawn, ...events, { type: "base.examined", brief, red: names, question: id }];
}

export function examinationAskedIn({ gates }: TeamState, id: string): Examination | undefined {
  return Object.values(gates.examined ?? {}).find(({ question }) => question === id);
}

export function dayOneAnswer({ state }: Turn, { brief, red = [], question }: Examination, typed: string): TeamEvent[] {
  const text = typed
    .trim()
    .toLowerCase()
    .replace(/[.!]+$/, "");
  if (/^(repair|fix)\b(?!.*\baside\b)/.test(text)) return [{ type: "base.examined", brief, repair: "wanted" }];
  if (/^leave\b/.test(text)) return [{ type: "base.examined", brief }];
  const [, before, after] = /^set[ -](.*?) ?aside\b(.*)$/.exec(text) ?? [];
  const words = `${before} ${after}`
    .split(/[\s,]+/)
    .filter((word) => !/^(|it|them|that|both|all|the|gates?|and)$/.test(word));
  const named = red.filter((name) => ` ${words.join(" ")} `.includes(` ${name} `));
  const aside = words.length === 0 ? red : named;
  if (
    before === undefined ||
    red.includes(SET_UP) ||
    aside.join(" ").split(" ").length < words.length ||
    aside.length === 0
  ) {
    const ways = red.includes(SET_UP)
      ? `"${REPAIR}"`
      : `"${REPAIR}", "${SET_ASIDE}", perhaps with some of ${some(red, 10)},`;
    throw cannotAnswer(
      "unknown-option",
      `The answer to ${question} must be ${ways} or "${LEAVE}".`,
      `Run \`teamwork answer ${question} "<one of those>"\`.`,
    );
  }
  const gone = state.gates.list.filter(({ name }) => aside.includes(name));
  return [
    ...gone.map(({ name }): TeamEvent => ({ type: "gate.removed", gate: name, aside: true })),
    ...(gone.length < state.gates.list.length
      ? []
      : [{ type: "gates.waived", reason: "You set each aside." } as const]),
    { type: "base.examined", brief, repair: aside.length < red.length ? "wanted" : undefined },
  ];
}
