import { refusal } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { PATIENT_MS, withLock } from "../../system/files/lock.ts";
import { closingBriefs } from "../../team/briefs/closing.ts";
import { branchOn } from "../../team/briefs/scope.ts";
import type { Brief } from "../../team/briefs/state.ts";
import type { TeamEvent } from "../../team/events.ts";
import type { Account } from "../../team/tracker/feedback.ts";
import {
  decideIssueEdited,
  type Issue,
  issueNumber,
  openBriefOf,
  termsOfIssue,
  textOfIssue,
  wasTaken,
} from "../../team/tracker/issues.ts";
import { approvalOf, decideUnheld } from "../../team/tracker/trust.ts";
import { ENGINE, type Turn } from "../../team/turn.ts";
import { addBrief, type NewBrief, requireFreeName } from "../briefs/add.ts";
import { closeBriefs } from "../briefs/close.ts";
import { unless } from "./forge/client.ts";
import type { Forge } from "./forge/forge.ts";
import { admit } from "./threads.ts";
import { openUpstream } from "./upstream.ts";

type Wishes = Pick<NewBrief, "branch" | "needsApproval">;

/** `labeller` is left out where the person has named the issue. */
async function takeIssue(
  session: Session,
  forge: Forge,
  issue: Issue,
  wishes: Wishes,
  labeller?: () => Promise<Account | undefined>,
): Promise<void> {
  const outside = textOfIssue(issue);
  const behind = async () => [issue.author, ...(labeller ? [await labeller()] : [])];
  if (!(await admit(session, forge, outside, behind))) return;
  // A `run --issue` and the live supervisor may both come here.
  await withLock([session.team.paths.lock("Issues")], PATIENT_MS, async () => {
    await session.team.refresh();
    if (!openBriefOf(session.state, issue.number))
      await addBrief(session.as("ceo"), { ...termsOfIssue(issue), wantsPull: true, ...wishes });
  });
}

/** An edit is a changed requirement. An issue that is closed before it has a pull request is no longer wanted. */
async function followIssue(
  session: Session,
  forge: Forge,
  { number, base, digest }: Brief,
  issue: Issue,
): Promise<void> {
  const own = session.on(base);
  if (!issue.isOpen) {
    const end = { how: "dropped", reason: `Issue ${issue.number} was closed.` } as const;
    if (!branchOn(own.turn())?.pushed) await closeBriefs(own, (turn) => closingBriefs(turn, [number], end), ENGINE);
  } else if (
    termsOfIssue(issue).digest !== digest &&
    (await admit(session, forge, textOfIssue(issue), async () => [issue.author]))
  )
    await own.commit((turn) => decideIssueEdited(turn, issue), ENGINE);
}

/** For `run --issue`. Gives its number, once that is a brief or waits for the person's approval. */
export async function wantIssue(session: Session, typed: string, wishes: Wishes): Promise<number> {
  const { forge } = await openUpstream(session, session.settings.Base);
  const number = issueNumber(typed, forge.repository);
  if (openBriefOf(session.state, number)) return number;
  const issue = await unless([404, 410], forge.tracker.issue(number));
  if (!issue?.isOpen)
    throw refusal("no-issue", `${forge.repository} has no open issue ${number}.`, "Check its number, or reopen it.");
  if (wishes.branch !== undefined) await requireFreeName(session, wishes.branch);
  await session.commit(
    () => [{ type: "issue.wanted", issue: number, base: wishes.branch, needsApproval: wishes.needsApproval }],
    ENGINE,
  );
  await takeIssue(session, forge, issue, wishes);
  return number;
}

/** Makes a brief of each issue that was named or has the label, as far as its text may be trusted. */
export async function takeIssues(session: Session, forge: Forge, label: string | undefined): Promise<void> {
  const { tracker } = forge;
  const taken = session.state.briefs.list.filter(({ issue, closed }) => issue && !closed);
  for (const brief of taken) {
    const issue = await unless([404, 410], tracker.issue(brief.issue ?? 0));
    if (issue) await followIssue(session, forge, brief, issue);
  }
  const named = [...session.state.tracker.wanted];
  for (const { issue: number, base: branch, needsApproval } of named) {
    const issue = await unless([404, 410], tracker.issue(number));
    const reason = !issue?.isOpen
      ? "It is no longer open."
      : approvalOf(session.state, textOfIssue(issue)) === "no" && "You turned it down.";
    if (reason)
      await session.commit(
        (turn) => [{ type: "issue.passed", issue: number, reason }, ...withdrawing(turn, number)],
        ENGINE,
      );
    else if (issue) await takeIssue(session, forge, issue, { branch, needsApproval });
  }
  if (label === undefined) return;
  const labelled = await tracker.issues(label);
  for (const issue of labelled)
    if (!wasTaken(session.state, issue.number) && !named.some((each) => each.issue === issue.number))
      await takeIssue(session, forge, issue, {}, () => tracker.labeller(issue.number, label));
  const standing = [...labelled.map(({ number }) => number), ...[...named, ...taken].map(({ issue }) => issue)];
  await session.commitIfAny(
    (turn) =>
      decideUnheld(
        turn,
        "issue ",
        standing.map((number) => `issue ${number}`),
      ),
    ENGINE,
  );
}

function withdrawing(turn: Turn, number: number): TeamEvent[] {
  return decideUnheld(
    turn,
    "issue ",
    Object.keys(turn.state.tracker.held).filter((source) => source !== `issue ${number}`),
  );
}
