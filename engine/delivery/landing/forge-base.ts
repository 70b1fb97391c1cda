import { Failure, refusal } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { git, scratchIdentity, tryGit } from "../../system/git/git.ts";
import { isAncestor, mergeBase, type Revision } from "../../system/git/revisions.ts";
import type { CheckRun } from "../../team/checks/run.ts";
import { type Approved, preparingLandings, recordingLandings, type SquashedTask } from "../../team/landing/rules.ts";
import { shipCommand } from "../../team/remote/rules.ts";
import type { Pull } from "../../team/remote/state.ts";
import { findTask } from "../../team/tasks/lookup.ts";
import { syncCommand } from "../../team/tasks/next-step.ts";
import { lines, oneLine, short, shownWord, some } from "../../text.ts";
import { withCleanCheckout } from "../checks/clean-checkout.ts";
import { ForgeFailure, unlessHidden } from "../remote/forge/client.ts";
import { type ForgeAccess, openForge, propose, retirePushedBranches } from "../remote/pulls.ts";
import { Remote } from "../remote/remote.ts";
import { answerTaskThreads } from "../remote/threads.ts";
import type { Base } from "./base.ts";
import { blockedBy, type Move, moveBranch } from "./move-branch.ts";

const waits = (reason: string, detail?: string): Move => ({ outcome: "in-the-way", reason, detail });

/** Until the host is asked to merge, trouble only makes the task wait. */
function waitOn(error: unknown): Move {
  if (error instanceof Failure) return blockedBy(error);
  throw error;
}

/** One landing through the host's squash merge. `step` is the same squash made here, whose tree has passed `runs`. */
class ForgeLanding {
  private readonly root: string;
  private readonly base: string;
  private readonly task: Approved;

  constructor(
    private readonly session: Session,
    private readonly onto: Revision,
    private readonly step: SquashedTask,
    private readonly runs: readonly CheckRun[],
  ) {
    this.root = session.team.project.root;
    this.base = session.base.name;
    this.task = step.task;
  }

  async start(): Promise<Move | (() => Promise<Move>)> {
    const forgeAccess = await openForge(this.session);
    if (forgeAccess.tip !== this.onto.commit) return { outcome: "overtaken" };
    if (!(await this.mergesAlike()))
      return waits(
        `${forgeAccess.forge.name} would merge it into a tree that the gates have not seen. ${this.task.owner} runs \`${syncCommand(this.task)}\`, and submits it again.`,
      );
    const pull = await propose(this.session, forgeAccess, this.task);
    await answerTaskThreads(this.session, forgeAccess.forge, this.task.id);
    return () => this.merge(forgeAccess, pull);
  }

  /** The host merges from the merge base. For a branch that was cut from another task's, that can give another tree than our squash. */
  private async mergesAlike(): Promise<boolean> {
    const { from, commit = "" } = this.task.submission;
    if (from && (await mergeBase(this.root, this.onto.commit, commit)) === from) return true;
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
      `--grep=${this.task.approval.hash}`,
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
    await session.commit(preparingLandings([step], this.runs));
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
      const behind = task.submission.from !== this.onto.commit;
      return waits(
        `${forge.name} will not merge ${oneLine(pull.url)} yet. ${refused.what}${await this.openJobs(forgeAccess)}`,
        lines(
          refused.hint,
          behind &&
            `If it wants the branch up to date, ${task.owner} runs \`${syncCommand(task)}\`, and submits it again.`,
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
    const jobs = (await unlessHidden(forge.jobs(submission.commit ?? "", branch))) ?? [];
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
    await session.commit(preparingLandings(steps, this.runs));
    const move = await moveBranch(session.team.project, base, onto.commit, merged);
    if (move.outcome === "in-the-way")
      throw this.unfinished(
        `${forge.name} merged ${task.id} as ${short(merged)}, and ${base} here could not follow. ${move.reason}`,
      ).with({ detail: move.detail });
    if (move.outcome === "moved") await session.commit(recordingLandings(steps, merged));
    return move;
  }
}

/** The git host merges each task's pull request, which moves the base at once. `direct` is this clone's side of it. */
export function forgeBase(session: Session, direct: Base): Base {
  return {
    takesBatches: false,
    move: direct.move,
    async catchUp() {
      const move = await followForge(session).catch(waitOn);
      return move.outcome === "moved" ? direct.catchUp() : move;
    },
    async advance(onto, [step], runs) {
      const next = await new ForgeLanding(session, onto, step as SquashedTask, runs).start().catch(waitOn);
      return typeof next === "function" ? next() : next;
    },
    async afterLanding(id) {
      const remote = await Remote.open(session);
      await remote.track(session.base.name);
      await retirePushedBranches(session, remote, findTask(session.state, id).mergeCommit ?? "");
    },
  };
}

/** Brings this clone's base up to the host's. */
export async function followForge(session: Session): Promise<Move> {
  const { project } = session.team;
  const { base } = session;
  const { remote, tip } = await openForge(session);
  const { commit: ours } = await base.tip();
  if (ours === tip) return { outcome: "moved" };
  await remote.track(base.name);
  if (await isAncestor(project.root, ours, tip)) return moveBranch(project, base.name, ours, tip);
  const pull = (await isAncestor(project.root, tip, ours))
    ? ""
    : `\`git pull --no-rebase ${remote.name} ${shownWord(base.name)}\` and `;
  return waits(
    `${base.name} has commits that ${remote.name} lacks. Run ${pull}\`${shipCommand(session)}\`, or merge them there by a pull request.`,
  );
}
