import { retireBranch } from "../delivery/branches.ts";
import { preparing, type Step } from "../delivery/publish.ts";
import { withCleanCheckout } from "../evidence/clean-checkout.ts";
import { runGates } from "../evidence/gates.ts";
import { describeFailures, failedRuns, runFailure } from "../evidence/runner.ts";
import { Failure, refusal } from "../failure.ts";
import { HIDDEN, HostFailure, unless } from "../forge/client.ts";
import { git, scratchIdentity, tryGit } from "../git/git.ts";
import { type Move, moveBase } from "../git/move-base.ts";
import { isAncestor, type Revision } from "../git/revisions.ts";
import type { Session } from "../project/session.ts";
import { type Approved, decideLanded, decideRedBase } from "../team/review/landing.ts";
import type { Run } from "../team/runs/run.ts";
import { shipCommand } from "../team/shipping/rules.ts";
import type { Pull } from "../team/shipping/state.ts";
import { oneLine, short, some } from "../text.ts";
import { type Hosting, openHosting, propose, retirePushedBranches } from "./pulls.ts";

const waits = (reason: string, detail?: string): Move => ({ outcome: "in-the-way", reason, detail });

/** One landing through the host's squash merge. `step` is the same squash made here, whose tree has passed `runs`. */
class HostLanding {
  private readonly session: Session;
  private readonly root: string;
  private readonly base: string;
  private readonly onto: Revision;
  private readonly step: Step;
  private readonly task: Approved;
  private readonly runs: readonly Run[];

  constructor(session: Session, onto: Revision, step: Step, runs: readonly Run[]) {
    this.session = session;
    this.root = session.team.project.root;
    this.base = session.settings.Base;
    this.onto = onto;
    this.step = step;
    this.task = step.task;
    this.runs = runs;
  }

  /** Until the host is asked to merge, trouble only makes the task wait. */
  async start(): Promise<Move | (() => Promise<Move>)> {
    const hosting = await openHosting(this.session);
    const earlier = await this.mergedIn(hosting.tip);
    if (earlier) return () => this.finish(hosting, earlier);
    if (hosting.tip !== this.onto.commit) return this.catchUp(hosting);
    if (!(await this.mergesAlike()))
      return waits(
        `${hosting.forge.name} would merge it into a tree that the gates have not seen. Run \`teamwork branch sync ${this.task.id}\`, and submit it again.`,
      );
    const pull = await propose(this.session, hosting, this.task);
    return () => this.merge(hosting, pull);
  }

  /** The gates must see the host's base, so the local one follows it and the landing starts over. */
  private async catchUp({ remote, tip }: Hosting): Promise<Move> {
    const { root, base, onto, session } = this;
    if (await isAncestor(root, onto.commit, tip)) {
      const move = await moveBase(session.team.project, base, onto.commit, tip);
      return move.outcome === "moved" ? { outcome: "overtaken" } : move;
    }
    const pull = (await isAncestor(root, tip, onto.commit))
      ? ""
      : `\`git pull --no-rebase ${remote.name} ${base}\` and `;
    return waits(
      `${base} has commits that ${remote.name} lacks. Run ${pull}\`${shipCommand(session)}\`, or merge them there by a pull request.`,
    );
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
  private async merge(hosting: Hosting, pull: Pull): Promise<Move> {
    const { session, step, task } = this;
    const { forge, remote } = hosting;
    const [subject = "", body = ""] = (
      await git(this.root, ["log", "-1", "--no-show-signature", "--format=%s%x00%b", step.commit])
    ).split("\0");
    await session.commit(preparing([step], this.runs));
    const refused = await forge
      .squashMerge(pull, task.submission.commit ?? "", { subject, body: body.trim() })
      .catch((error) => {
        if (error instanceof HostFailure) return error;
        throw error;
      });
    const merged = await this.mergedIn(await remote.fetch(this.base));
    if (merged) return this.finish(hosting, merged);
    if (refused && refused.status >= 400 && refused.status < 500) {
      const why = refused.message.replace(/^unreadable: /, "");
      return waits(
        `${forge.name} will not merge ${oneLine(pull.url)} yet. ${why}${await this.openJobs(hosting)}`,
        refused.hint,
      );
    }
    throw this.unfinished(
      `${forge.name} was asked to merge ${pull.url}, and its ${this.base} does not show that yet.`,
    ).with({ detail: refused?.message });
  }

  /** A host says that checks are missing, and not which. */
  private async openJobs({ forge }: Hosting): Promise<string> {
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

  /** No host lets a merge be pinned to a base, so someone else's push can slip in ahead. That tree is gated afresh. */
  private async finish({ remote, forge }: Hosting, merged: Revision): Promise<Move> {
    const { session, task, onto, base } = this;
    const runs =
      merged.tree === (await this.gatedTree()) ? this.runs : await runGates(session, merged, { task: task.id });
    await session.commit(preparing([{ task, commit: merged.commit }], runs));
    const move = (await isAncestor(this.root, onto.commit, merged.commit))
      ? await moveBase(session.team.project, base, onto.commit, merged.commit)
      : waits(`${base} has commits that ${remote.name} lacks; run \`git pull --no-rebase ${remote.name} ${base}\`.`);
    if (move.outcome === "overtaken") return move;
    if (move.outcome === "in-the-way")
      throw this.unfinished(
        `${forge.name} merged ${task.id} as ${short(merged.commit)}, and ${base} here could not follow. ${move.reason}`,
      ).with({ detail: move.detail });

    const red = failedRuns(runs);
    await session.commit((turn) => [
      ...decideLanded(turn, task.id, merged.commit),
      ...(red.length > 0 ? decideRedBase(turn, merged.commit, describeFailures(red)) : []),
    ]);
    await retirePushedBranches(session, remote, merged.commit);
    if (red.length === 0) return move;
    await retireBranch(session.team, task.id, task.submission.commit ?? "");
    const message = `${forge.name} merged ${task.id} with a change that arrived meanwhile, and the result fails the gates.`;
    throw runFailure("merged-red", message, "A P0 task is open to repair it: `teamwork task list`.", runs);
  }
}

export async function landOnHost(
  session: Session,
  onto: Revision,
  steps: readonly Step[],
  runs: readonly Run[],
): Promise<Move> {
  const [step, ...others] = steps;
  // Each merge there moves the base at once, and of a batch only the last tree has passed the gates.
  if (!step || others.length > 0) return waits("Tasks land on the host one at a time.");
  const next = await new HostLanding(session, onto, step, runs).start().catch((error) => {
    if (error instanceof Failure) return waits(`${error.message} ${error.hint}`, error.detail);
    throw error;
  });
  return typeof next === "function" ? next() : next;
}
