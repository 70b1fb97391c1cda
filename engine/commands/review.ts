import { parseEvidence } from "../delivery/checks/evidence.ts";
import { roundAbout } from "../delivery/checks/text.ts";
import type { Packet } from "../delivery/review/submission.ts";
import { packetText, type QueueRow, queueRow, queueText } from "../delivery/review/text.ts";
import { badInput } from "../failure.ts";
import type { Session } from "../project/session.ts";
import { detail, findingLine, type TaskDetail } from "../project/text/tasks.ts";
import { decideAcceptChanges } from "../team/bar/rules.ts";
import { disputeOver } from "../team/disputes/deadlock.ts";
import { USER } from "../team/person/state.ts";
import {
  admitAsReviewer,
  decideNextReview,
  decideReviewClaim,
  decideReviewRelease,
  reviewQueue,
} from "../team/review/claims.ts";
import type { Opinion } from "../team/review/verdict.ts";
import { backlogOf } from "../team/tasks/backlog.ts";
import { count, lines } from "../text.ts";
import { command, f, type InputOf } from "./core/command.ts";
import { ownTaskOf } from "./core/execute.ts";
import { type Delivered, deliver, deliveredText, landIfApproved } from "./parts/landing.ts";
import { checkWithScript } from "./parts/script.ts";

const input = () => ({
  task: f.optional(f.task("the deliverable (default: the one that you are reviewing)")),
  queue: f.flag("list what waits for a verdict"),
  next: f.flag("claim the next deliverable, and show its packet"),
  claim: f.flag("claim this deliverable"),
  release: f.flag("give the claim up"),
  packet: f.flag("show the goal, diff summary, runs and earlier findings"),
  result: f.optional(f.choice(["pass", "fail"], "the verdict; a pass lands the work")),
  evidence: f.optional(f.shell("for a pass: a command, run in a clean checkout of the pinned commit")),
  script: f.script(),
  acceptChange: f.optional(
    f.repeated(
      f.text(""),
      '"<path>: <reason>", for a change to the tests that lowers the bar; the CEO gives it without a verdict',
    ),
  ),
  findings: f.optional(f.repeated(f.text(""), "for a fail: what is wrong")),
  report: f.optional(f.file("a JSON review from which the verdict is derived, or - for standard input")),
  resolve: f.optional(
    f.list(f.text(""), "findings that you have seen fixed: other reviewers', or those that a report leaves out"),
  ),
  note: f.optional(f.text("anything else to record")),
  unverified: f.unverified(),
  comment: f.limited(
    { effect: "records", who: "person", from: "mcp" },
    f.optional(
      f.repeated(f.text(""), 'your own finding, best as "<path>:<line>: <text>"; for landed work, a new task gets it'),
    ),
  ),
  brief: f.brief("with --comment: the whole of this brief, in place of a task"),
  noMerge: f.flag("approve without landing"),
  limit: f.limit(),
  ...f.runFields(),
});

type ReviewInput = InputOf<ReturnType<typeof input>>;

type ReviewResult =
  | { queue: QueueRow[]; total: number }
  | { task: TaskDetail; packet?: Packet; accepted?: boolean; commented?: number }
  | (Delivered & { result: "pass" | "fail"; dispute?: string });

function misuse(message: string): Error {
  return badInput(message, "Run `teamwork review --help`.");
}

async function withPacket(session: Session, id: string): Promise<ReviewResult> {
  const { reviewPacket } = await import("../delivery/review/submission.ts");
  return { task: detail(session, id), packet: await reviewPacket(session, id) };
}

async function opinionOf(
  { report, result, findings = [], resolve = [] }: ReviewInput,
  session: Session,
): Promise<Opinion & { summary?: string }> {
  if (report !== undefined) {
    const { summary, ...read } = (await import("./parts/review-report.ts")).readReport(session.caller, report);
    const resolved = resolve.map((id) => ({ id, status: "resolved" as const }));
    return { report: { ...read, findings: [...read.findings, ...resolved] }, summary };
  }
  if (result === "pass") return { result, resolve };
  if (findings.length === 0) throw misuse("A fail needs --findings, which its author will read.");
  return { result: "fail", findings };
}

async function recordVerdict(task: string, given: ReviewInput, session: Session): Promise<ReviewResult> {
  const { giveVerdict } = await import("../delivery/review/verdict.ts");
  const opinion = await opinionOf(given, session);
  const typed = given.evidence === undefined ? undefined : parseEvidence(given.evidence);
  const evidence = typed && { ...typed, ...(await checkWithScript(session, typed.command, given.script)) };
  // Findings given with a pass, and evidence given with a fail, decide nothing and are kept as remarks.
  const remarks = given.result === "fail" ? given.evidence : given.findings;
  const note = lines(given.note, opinion.summary, remarks) || undefined;
  let result: "pass" | "fail" = "fail";
  const delivered = await deliver(session, task, async () => {
    const verdict = await giveVerdict(session, { ...given, task, opinion, evidence, note, stated: given.result });
    result = verdict.result;
    return landIfApproved(session, task, verdict.runs, given);
  });
  return { ...delivered, result, dispute: disputeOver(session.state, task)?.id };
}

async function recordComments(given: ReviewInput, comments: string[], session: Session): Promise<ReviewResult> {
  const { task, brief } = given;
  const { decideBriefComments, decideComments } = await import("../team/review/comments.ts");
  if ((task === undefined) === (brief === undefined)) throw misuse("--comment is on a task, or on a --brief.");
  const commented = await session.decide((turn) =>
    task ? decideComments(turn, task, comments) : decideBriefComments(turn, brief ?? 0, comments),
  );
  return { task: detail(session, commented.task), commented: comments.length };
}

command({
  name: "review",
  summary: "List, claim, read or rule on submitted work; a pass lands it",
  access: { effect: "runs", who: "anyone", from: "box" },
  onBoard: ["task", "brief", "comment"],
  asPerson: true,
  forcible: true,
  args: ["task"],
  input,
  onlyRecords: ({ result, report }) => result !== "pass" && report === undefined,
  about: roundAbout,
  async run(given, session): Promise<ReviewResult> {
    const { queue, next, claim, release, packet, result, report, comment } = given;
    const verdict = result !== undefined || report !== undefined;
    if ([queue, next, claim, release, packet, verdict, comment?.length].filter(Boolean).length > 1) {
      throw misuse("Give one of --queue, --next, --claim, --release, --packet, --comment, or a verdict.");
    }
    if (comment?.length) return recordComments(given, comment, session);
    if (given.brief !== undefined || session.by === USER) throw misuse("The person reviews with --comment.");
    if (next) return withPacket(session, (await session.decide(decideNextReview)).task.id);
    if (queue || (given.task === undefined && !(claim || release || packet || verdict))) {
      const waiting = reviewQueue(backlogOf(session.turn()).held);
      return { queue: f.paged(waiting, given.limit).map(queueRow), total: waiting.length };
    }
    const task = given.task ?? ownTaskOf(session);
    const { acceptChange = [] } = given;
    if (claim || (verdict && result !== "fail") || acceptChange.length > 0) {
      const signs = (await import("../agents/hosts/signs.ts")).signsOf(session);
      await session.commit((turn) => admitAsReviewer(turn, task, signs));
    }
    if (verdict) return recordVerdict(task, given, session);
    if (acceptChange.length > 0 && given.evidence === undefined) {
      await session.commit((turn) => decideAcceptChanges(turn, task, acceptChange));
      return { task: detail(session, task), accepted: true };
    }
    if (given.evidence ?? given.findings) throw misuse("Give the verdict too: --result pass or --result fail.");
    if (!claim && !release) return withPacket(session, task);
    await session.commit((turn) => (claim ? decideReviewClaim : decideReviewRelease)(turn, task));
    return { task: detail(session, task) };
  },
  text: (result) => {
    if ("queue" in result) return queueText(result.queue, result.total);
    if ("result" in result) {
      const { id, owner, findings } = result.task;
      return result.result === "pass"
        ? deliveredText(result)
        : lines(
            `${id} failed review, and is back with ${owner}.`,
            findings.map(findingLine),
            result.dispute &&
              `It cannot be submitted again before the ruling on ${result.dispute}: teamwork dispute show ${result.dispute}`,
          );
    }
    const { task, packet } = result;
    if (result.commented) return `${task.id} has your ${count(result.commented, "comment")} as findings.`;
    if (result.accepted)
      return lines(`Recorded that you accept those changes of ${task.id}.`, task.next && `Next: ${task.next}`);
    if (packet) return packetText(task, packet);
    return task.claimedBy
      ? lines(`${task.claimedBy} is reviewing ${task.id}.`, `Next: teamwork review ${task.id} --packet`)
      : `${task.id} is unclaimed.`;
  },
});
