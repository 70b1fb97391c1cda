import { cannotAnswer, refusal } from "../../failure.ts";
import { lines, oneLine, some } from "../../text.ts";
import { disputeOver, MOST_FAILED_REVIEWS } from "../disputes/deadlock.ts";
import { opening } from "../disputes/rules.ts";
import type { TeamEvent } from "../events.ts";
import type { ReviewVerdict } from "../tasks/events.ts";
import { findOpenTask, findTask } from "../tasks/lookup.ts";
import { type Finding, openFindings, type Severity, type Task } from "../tasks/task.ts";
import type { Turn } from "../turn.ts";
import { decideReviewClaim } from "./claims.ts";

/** A structured review. The verdict is derived from it, never stated. */
export interface Report {
  acceptance: { point: number | string; met: boolean; note?: string }[];
  findings: { id?: string; severity?: Severity; text?: string; status?: "open" | "resolved" }[];
}

export type Opinion =
  { result: "fail"; findings: string[] } | { result: "pass"; resolve: string[] } | { report: Report };

/** Makes findings under ids that the task has never used, nor `reserved`. */
export function findingMaker(task: Task, by: string, reserved: readonly string[] = []): (text: string) => Finding {
  const taken = new Set([...(task.findings ?? []).map(({ id }) => id), ...reserved]);
  let number = taken.size;
  return (text) => {
    do number++;
    while (taken.has(`F${number}`));
    return { id: `F${number}`, severity: "major", text, by, round: task.round ?? 1, open: true };
  };
}

function isLastPass(task: Task): boolean {
  return (task.passes?.length ?? 0) + 1 >= (task.reviewers ?? 1);
}

/** Works out what an opinion means for the task, before any evidence is run. */
export function deriveVerdict(turn: Turn, id: string, opinion: Opinion): ReviewVerdict {
  const task = findTask(turn.state, id);
  const reviewer = turn.by;
  if ("report" in opinion) return fromReport(task, task.accept ?? [], reviewer, opinion.report);
  if (opinion.result === "fail")
    return { reviewer, result: "fail", findings: opinion.findings.map(findingMaker(task, reviewer)), resolved: [] };
  // A sole reviewer's pass closes every finding. One of several closes its own, and others only by naming them.
  for (const each of opinion.resolve) requireFinding(task, each);
  const closes = (finding: Finding): boolean =>
    (task.reviewers ?? 1) === 1 || finding.by === reviewer || opinion.resolve.includes(finding.id);
  const resolved = openFindings(task).flatMap((finding) => (closes(finding) ? finding.id : []));
  const left = openFindings(task).flatMap((finding) => (closes(finding) ? [] : finding.id));
  if (left.length === 0 || !isLastPass(task)) return { reviewer, result: "pass", findings: [], resolved };
  const hint = `Check each, then add --resolve ${left.join(",")} to the pass; or fail the review.`;
  throw refusal("findings-open", `${task.id} cannot be approved with findings open: ${some(left)}.`, hint);
}

/** A result that is given beside a report can only agree with it. */
export function requireAsStated(result: ReviewVerdict["result"], stated = result): void {
  const hint = "Correct the report, or leave out --result.";
  if (stated !== result) throw refusal("verdict-differs", `The report amounts to a ${result}, not a ${stated}.`, hint);
}

export function requireEvidence<T>(id: string, evidence: T | undefined): asserts evidence is T {
  const hint = "Add --evidence with a command that shows the work is right; the engine runs it.";
  if (!evidence) throw refusal("no-evidence", `A pass of ${id} needs evidence.`, hint);
}

function requireFinding(task: Task, id: string): Finding {
  const finding = task.findings?.find((each) => each.id === id);
  if (finding) return finding;
  const hint = `\`teamwork review ${task.id} --packet\` lists its findings. A new finding needs a text.`;
  throw cannotAnswer("unknown-finding", `${task.id} has no finding ${id}.`, hint);
}

function findingsIn(task: Task, reviewer: string, report: Report): Finding[] {
  const named = report.findings.flatMap(({ id }) => id ?? []);
  const twice = named.find((id, at) => named.indexOf(id) < at);
  if (twice) throw cannotAnswer("bad-report", `The report gives the finding ${twice} twice.`, "Keep one of them.");
  const make = findingMaker(task, reviewer, named);
  return report.findings.map(({ id, text, severity, status }) => {
    const known = task.findings?.find((each) => each.id === id);
    if (id === undefined && text === undefined)
      throw cannotAnswer("bad-report", "A finding in the report has neither an id nor a text.", "Give it a text.");
    const finding = known ?? (text === undefined ? requireFinding(task, id ?? "") : make(text));
    return {
      ...finding,
      id: id ?? finding.id,
      text: text ?? finding.text,
      severity: severity ?? finding.severity,
      open: status !== "resolved",
    };
  });
}

function fromReport(task: Task, points: readonly string[], reviewer: string, report: Report): ReviewVerdict {
  const acceptance = rulingsOn(task, points, report);
  const findings = findingsIn(task, reviewer, report);
  const blocks = ({ open, severity }: Finding): boolean =>
    open && ((task.reviewers ?? 1) > 1 || severity === "blocker" || severity === "major");
  if (findings.some(blocks) || acceptance.some(({ met }) => !met))
    return { reviewer, result: "fail", findings, resolved: [], acceptance };
  // A finding that the report leaves out stays open, and stops a pass unless its own reviewer is still to come.
  const left = openFindings(task)
    .filter((each) => blocks(each) && (each.by === reviewer || isLastPass(task)))
    .flatMap(({ id }) => (findings.some((each) => each.id === id) ? [] : id));
  if (left.length === 0) return { reviewer, result: "pass", findings, resolved: [], acceptance };
  // Refused, not failed: a failed tree cannot be submitted again, and this may only be an oversight.
  throw refusal(
    "findings-open",
    `The report would pass ${task.id}, but leaves out findings that are open: ${some(left)}.`,
    `Add each to its "findings", as {"id": "${left[0]}", "status": "resolved"}, or with "status": "open" to fail the review.`,
  );
}

function rulingsOn(task: Task, points: readonly string[], report: Report): NonNullable<ReviewVerdict["acceptance"]> {
  const hint = `Rule on each by its number; \`teamwork review ${task.id} --packet\` lists them.`;
  const rulings = report.acceptance.map(({ point, met, note }) => {
    const number = typeof point === "number" ? point : points.indexOf(point) + 1;
    if (points[number - 1] !== undefined) return { point: number, met, note };
    throw cannotAnswer("bad-report", `${task.id} has no acceptance point "${oneLine(String(point), 80)}".`, hint);
  });
  const missed = points.findIndex((_, at) => !rulings.some(({ point }) => point === at + 1));
  if (missed >= 0) throw cannotAnswer("bad-report", `The report leaves out acceptance point ${missed + 1}.`, hint);
  return rulings;
}

/** `round` is the submission that the reviewer looked at; a verdict on any other would prove nothing. */
export function decideVerdict(
  turn: Turn,
  id: string,
  round: number | undefined,
  opinion: Opinion,
  extra: Partial<ReviewVerdict>,
): TeamEvent[] {
  const claiming = decideReviewClaim(turn, id);
  const task = findOpenTask(turn.state, id);
  if (task.round !== round) {
    throw refusal(
      "resubmitted",
      `${id} was submitted again during the review.`,
      `Run \`teamwork review ${id} --packet\`.`,
    );
  }
  const verdict = { ...deriveVerdict(turn, id, opinion), ...extra };
  const events: TeamEvent[] = [...claiming, { type: "review.ruled", task: id, pr: task.pr, ...verdict }];
  if (verdict.result === "pass")
    return isLastPass(task) ? [...events, { type: "task.approved", task: id, pr: task.pr }] : events;

  const points = findTask(turn.state, id).accept ?? [];
  const unmet = (verdict.acceptance ?? []).filter(({ met }) => !met);
  const detail = [
    `${turn.by} failed round ${round}.`,
    ...unmet.map(({ point, note }) => `Not met: ${points[point - 1]}${note ? ` (${note})` : ""}`),
  ].join("\n");
  return [...events, ...sendBack(turn, task, verdict, detail)];
}

/** The third failed review, and each one after it, opens a dispute, unless the task has one open already. */
function sendBack(turn: Turn, task: Task, verdict: ReviewVerdict, detail: string): TeamEvent[] {
  const { id, owner = "ceo" } = task;
  const returned = (why: string): TeamEvent => ({ type: "task.returned", task: id, cause: "review", detail: why });
  const failures = (task.failedTrees?.length ?? 0) + 1;
  if (failures < MOST_FAILED_REVIEWS) return [returned(detail)];
  const findings = verdict.findings.filter(({ open }) => open).map((each) => `${each.id}: ${each.text}`);
  const known = disputeOver(turn.state, id);
  const dispute = known
    ? { id: known.id, events: [] }
    : opening(turn, {
        parties: [turn.by, owner],
        topic: `${id} has failed ${failures} reviews`,
        grounds: lines(detail, findings),
        task: id,
      });
  return [returned(`${detail}\nIt cannot be submitted again before the ruling on ${dispute.id}.`), ...dispute.events];
}
