import { Failure, refusal } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { git, scratchIdentity, tryGit } from "../../system/git/git.ts";
import { baseTip, isAncestor, type Revision } from "../../system/git/revisions.ts";
import type { CheckRun } from "../../team/checks/run.ts";
import type { Approved } from "../../team/landing/rules.ts";
import { shipCommand } from "../../team/remote/rules.ts";
import type { Pull } from "../../team/remote/state.ts";
import { findTask } from "../../team/tasks/lookup.ts";
import { lines, oneLine, short, some } from "../../text.ts";
import { withCleanCheckout } from "../checks/clean-checkout.ts";
import { ForgeFailure, HIDDEN, unless } from "../remote/forge/client.ts";
import { type ForgeAccess, openForge, propose, retirePushedBranches } from "../remote/pulls.ts";
import { Remote } from "../remote/remote.ts";
import { type Move, moveBase } from "./move-branch.ts";
import { landed, preparing, type SquashedTask } from "./publish.ts";

const waits = (reason: string, detail?: string): Move => ({ outcome: "in-the-way", reason, detail });

/** Until the host is asked to merge, trouble only makes the task wait. */
function waitOn(error: unknown): Move {
  if (error instanceof Failure) return waits(`${error.message} ${error.hint}`, error.detail);
  throw error;
}

/** One landing through the host's squash merge. `step` is the same squash made here, whose tree has passed `runs`. */
class ForgeLanding {
  private readonly session: Session;
  private readonly root: string;
  private readonly base: string;
  private readonly onto: Revision;
  private readonly step: SquashedTask;
  private readonly task: Approved;
  private readonly runs: readonly CheckRun[];

  constructor(session: Session, onto: Revision, step: SquashedTask, runs: readonly CheckRun[]) {
    this.session = session;
    this.root = session.team.project.root;
    this.base = session.settings.Base;
    this.onto = onto;
    this.step = step;
    this.task = step.task;
    this.runs = runs;
  }

  async start(): Promise<Move | (() => Promise<Move>)> {
    const forgeAccess = await openForge(this.session);
    if (forgeAccess.tip !== this.onto.commit) return { outcome: "overtaken" };
    if (!(await this.mergesAlike()))
      return waits(
        `${forgeAccess.forge.name} would merge it into a tree that the gates have not seen. Run \`teamwork branch sync ${this.task.id}\`, and submit it again.`,
      );
    const pull = await propose(this.session, forgeAccess, this.task);
    return () => this.merge(forgeAccess, pull);
  }

  /** The host merges from the merge base. A branch that was cut from another task's is measured from elsewhere here. */
  private async mergesAlike(): Promise<boolean> {
    const { from, commit = "" } = this.task.submission;
    if ((await tryGit(this.root, ["merge-base", this.onto.commit, commit])).stdout.trim() === from) return true;
    return withCleanCheckout(this.session, this.onto, async ({ path }) => {
      const merged = await tryGit(
        path,
        ["-c", "rerere.enabled=false", "merge", "--squash", "--ff", "--no-verify-signatures", commit],
        { env: scratchIdentity() },
      );
      const alike = merged.ok && (await git(path, ["write-tree"])) === (await this.gatedTree());
      await git(path, ["reset", "--hard", "--quiet"]);
      return alike;
    });
  }

  private gatedTree(): Promise<string> {
    return git(this.root, ["rev-parse", `${this.step.commit}^{tree}`]);
  }

  /** The commit in the host's base that cites this approval. */
  private async mergedIn(tip: string | undefined): Promise<Revision | undefined> {
    if (tip === undefined) return undefined;
    const search = [
      "log",
      "-1",
      "--no-show-signature",
      "--first-parent",
      "--format=%H %T",
      "-F",
      `--grep=sha256:${this.task.approval.hash}`,
    ];
    const [commit, tree] = (await git(this.root, [...search, tip, `^${this.onto.commit}`, "--"])).split(" ");
    return commit && tree ? { commit, tree } : undefined;
  }

  /** Whatever the host answers, or fails to, only its branch says whether the merge happened. */
  private async merge(forgeAccess: ForgeAccess, pull: Pull): Promise<Move> {
    const { session, step, task } = this;
    const { forge, remote } = forgeAccess;
    const [subject = "", body = ""] = (
      await git(this.root, ["log", "-1", "--no-show-signature", "--format=%s%x00%b", step.commit])
    ).split("\0");
    await session.commit(preparing([step], this.runs));
    // No host's merge can be pinned to a base, so the base is read again as late as can be, before each try.
    const isWanted = async (): Promise<boolean> => (await remote.fetch(this.base)) === this.onto.commit;
    const refused = await forge
      .squashMerge(pull, { commit: task.submission.commit ?? "", subject, body: body.trim(), isWanted })
      .catch((error) => {
        if (error instanceof ForgeFailure) return error;
        throw error;
      });
    const tip = await remote.fetch(this.base);
    const merged = await this.mergedIn(tip);
    if (merged?.tree === (await this.gatedTree()) && (await isAncestor(this.root, this.onto.commit, merged.commit)))
      return this.finish(forgeAccess, merged.commit);
    // Merged or not, it is the host's new base that the gates must see next.
    if (tip !== this.onto.commit) return { outcome: "overtaken" };
    if (refused && refused.status >= 400 && refused.status < 500) {
      const why = refused.message.replace(/^unreadable: /, "");
      const behind = task.submission.from !== this.onto.commit;
      return waits(
        `${forge.name} will not merge ${oneLine(pull.url)} yet. ${why}${await this.openJobs(forgeAccess)}`,
        lines(
          refused.hint,
          behind && `If it wants the branch up to date, run \`teamwork branch sync ${task.id}\`, and submit it again.`,
        ),
      );
    }
    throw this.unfinished(
      `${forge.name} was asked to merge ${pull.url}, and its ${this.base} does not show that yet.`,
    ).with({ detail: refused?.message });
  }

  /** A host says that checks are missing, and not which. */
  private async openJobs({ forge }: ForgeAccess): Promise<string> {
    const { submission, branch = "" } = this.task;
    const jobs = (await unless(HIDDEN, forge.jobs(submission.commit ?? "", branch))) ?? [];
    const open = jobs.flatMap(({ name, result }) =>
      result === "failed" || result === "pending" ? `${oneLine(name, 60)} ${result}` : [],
    );
    return open.length > 0 ? ` CI: ${some(open)}.` : "";
  }

  /** The record of the attempt stays, so that the task is settled however the local base comes to hold the merge. */
  private unfinished(message: string): Failure {
    return refusal(
      "landing-unfinished",
      message,
      `Once that is cleared, run \`teamwork pr merge --pr ${this.task.pr}\`.`,
    );
  }

  private async finish({ forge }: ForgeAccess, merged: string): Promise<Move> {
    const { session, task, onto, base } = this;
    const steps = [{ task, commit: merged }];
    await session.commit(preparing(steps, this.runs));
    const move = await moveBase(session.team.project, base, onto.commit, merged);
    if (move.outcome === "in-the-way")
      throw this.unfinished(
        `${forge.name} merged ${task.id} as ${short(merged)}, and ${base} here could not follow. ${move.reason}`,
      ).with({ detail: move.detail });
    if (move.outcome === "moved") await session.commit(landed(steps, merged));
    return move;
  }
}

export async function landOnForge(
  session: Session,
  onto: Revision,
  step: SquashedTask,
  runs: readonly CheckRun[],
): Promise<Move> {
  const next = await new ForgeLanding(session, onto, step, runs).start().catch(waitOn);
  return typeof next === "function" ? next() : next;
}

/** The gates must see the host's base, so the local one follows it first. */
export function followForge(session: Session): Promise<Move> {
  return catchUp(session).catch(waitOn);
}

async function catchUp(session: Session): Promise<Move> {
  const { project } = session.team;
  const { Base } = session.settings;
  const { remote, tip } = await openForge(session);
  const { commit: ours } = await baseTip(project.root, Base);
  if (ours === tip) return { outcome: "moved" };
  if (await isAncestor(project.root, ours, tip)) return moveBase(project, Base, ours, tip);
  const pull = (await isAncestor(project.root, tip, ours))
    ? ""
    : `\`git pull --no-rebase ${remote.name} ${Base}\` and `;
  return waits(
    `${Base} has commits that ${remote.name} lacks. Run ${pull}\`${shipCommand(session)}\`, or merge them there by a pull request.`,
  );
}

/** Deletes the pushed branch of a task that has landed on the host. */
export async function tidyForge(session: Session, id: string): Promise<void> {
  await retirePushedBranches(session, await Remote.open(session), findTask(session.state, id).mergeCommit ?? "");
}
