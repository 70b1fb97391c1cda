import { rmSync } from "node:fs";
import { join } from "node:path";
import { refusal } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { addWorktree, checkoutsFolder, isUsableWorktree } from "../../project/worktrees.ts";
import { PATIENT_MS, withLock } from "../../system/files/lock.ts";
import { removeTree, withAccessTo } from "../../system/files/write.ts";
import { ignorePattern } from "../../system/git/changes.ts";
import { checkOut, isWhole } from "../../system/git/checkout.ts";
import { git } from "../../system/git/git.ts";
import { gitDirOf } from "../../system/git/locate.ts";
import { findRevision, type Revision } from "../../system/git/revisions.ts";
import type { CheckRun } from "../../team/checks/run.ts";
import { isInstalled, setUpNeeded } from "../../team/gates/installed.ts";
import { setUpAndKeep } from "../spares/setup.ts";
import { stampOf } from "./installed.ts";
import { type CheckPlace, type RunRequest, runAndRecord, runFailure } from "./runner.ts";
import { fillIn, notePreparation, planSetup, preparationOf, rebuild, setUp, untrackedIn } from "./setup.ts";

/** One of the engine's own checkouts. It holds a commit, what the set-up made, and nothing else. */
export class CleanCheckout {
  private revision?: Revision;
  private ready = false;
  /** It was just made, and nothing has run in it that could have a hand in its install. */
  private isUnused = false;

  constructor(
    private readonly session: Session,
    readonly path: string,
    /** It is set up from nothing for its tree, and its checks run where no other can answer for them. */
    private readonly isolated = false,
  ) {}

  get place(): CheckPlace {
    return { path: this.path, ...this.revision };
  }

  /** Puts the commit's files in place. The set-up waits for `prepare`, which may not be needed at all. */
  async switchTo(revision: Revision): Promise<void> {
    const { team } = this.session;
    const switching = ["checkout", "--quiet", "--force", "--detach", "--no-recurse-submodules", revision.commit];
    const reused =
      (await isUsableWorktree(team, this.path)) &&
      isWhole(gitDirOf(this.path) ?? "") &&
      (await checkOut(this.path, switching).then(
        () => true,
        () => false,
      ));
    if (!reused) {
      // It holds nobody's work, so whatever a killed command left here is simply replaced.
      await removeTree(this.path);
      await addWorktree(team, this.path, revision.commit);
    }
    this.assume(revision);
    this.isUnused = !reused;
  }

  /** Says what the files now are, after the caller has changed them. */
  assume(revision: Revision, ready = false): void {
    this.revision = revision;
    this.ready = ready;
    this.isUnused = false;
  }

  /** Undoes whatever has run here, for another run on the same commit. */
  async reset(): Promise<void> {
    if (this.revision) await this.switchTo(this.revision);
  }

  /** Clears what earlier runs left, and installs. Returns the set-up's run if that failed. */
  async prepare(task?: string): Promise<CheckRun | undefined> {
    if (this.ready) return undefined;
    const { session, path, place, isolated: fromNothing } = this;
    const plan = await planSetup(session.team, place.tree);
    const known = preparationOf(path);
    const made = known?.key === plan.key ? known.made : [];
    const found = await withAccessTo(path, async () => stampOf(path, made));
    const wanted = { key: plan.key, tree: place.tree, canRebuild: plan.rebuild.length > 0, fromNothing };
    let needed = setUpNeeded(known, found.digest === known?.stamp?.digest, wanted);
    let failed: CheckRun | undefined;
    if (needed !== "all") {
      await this.clean(needed === "none" ? made : made.filter(isInstalled));
      for (const cache of found.caches) if (!known?.stamp?.caches.includes(cache)) await removeTree(join(path, cache));
    }
    if (needed === "rebuild") {
      const rebuilt = await rebuild(session, place, plan, made, task);
      failed = rebuilt.failed;
      if (!rebuilt.isEnough) needed = "all";
    }
    if (needed === "all") {
      await this.clean([]);
      failed = await (this.isUnused ? setUpAndKeep : setUp)(session, place, plan, task);
    }
    const now = needed !== "none" && !failed && preparationOf(path);
    if (now) notePreparation(path, { ...now, stamp: await withAccessTo(path, async () => stampOf(path, now.made)) });
    this.ready = failed === undefined;
    this.isUnused = false;
    return failed;
  }

  private async clean(kept: readonly string[]): Promise<void> {
    if ((await untrackedIn(this.path)).some((each) => !kept.includes(each)))
      await withAccessTo(this.path, () =>
        git(this.path, ["clean", "-ffdxq", ...kept.map((made) => `--exclude=${ignorePattern(made)}`)]),
      );
    await fillIn(this.session.team, this.path, "wipe");
  }

  async requirePrepared(task?: string): Promise<void> {
    const failed = await this.prepare(task);
    if (failed) throw setupFailure(failed);
  }

  /** Runs here, and refuses the result if another process took the checkout over meanwhile. */
  run(request: RunRequest, more: Pick<CheckPlace, "env" | "writable"> = {}): Promise<CheckRun> {
    const afterwards = async (passed: boolean): Promise<Partial<CheckRun>> => {
      if ((await findRevision(this.path, "HEAD"))?.commit !== this.revision?.commit) {
        const hint = "Run it again. A check must not commit or switch branches.";
        throw refusal(
          "checkout-moved",
          "The clean checkout left its commit during a run, so the run proves nothing.",
          hint,
        );
      }
      return (await request.afterwards?.(passed)) ?? {};
    };
    return runAndRecord(
      this.session,
      { ...this.place, ...more },
      { ...request, isolated: this.isolated || undefined, afterwards },
    );
  }
}

export function setupFailure(run: CheckRun): Error {
  return runFailure(
    "setup-failed",
    "The checkout could not be set up.",
    'Fix the cause, then run this again. If the step itself is wrong, the CEO runs `teamwork gates setup --replace "<step>"`.',
    [run],
  );
}

export interface CheckoutKind {
  isolated?: boolean;
  /** For code that is not the base's or a task's, so that its packages do not take the place of theirs. */
  isEarlier?: boolean;
}

/** Lends a clean checkout at a revision. The first free one is taken, so that few are ever made and set up. */
export function withCleanCheckout<T>(
  session: Session,
  revision: Revision,
  use: (checkout: CleanCheckout) => Promise<T>,
  { isolated, isEarlier }: CheckoutKind = {},
): Promise<T> {
  const pool = { name: isEarlier ? "Earlier" : "Clean", most: session.settings.MaxParallelRuns, isolated };
  return withCheckoutOf(session, pool, revision, use);
}

export function withCheckoutOf<T>(
  session: Session,
  pool: { name: string; most: number; isolated?: boolean },
  revision: Revision,
  use: (checkout: CleanCheckout) => Promise<T>,
): Promise<T> {
  const folder = checkoutsFolder(session.team);
  const paths = Array.from({ length: pool.most }, (_, at) => join(folder, `${pool.name}${at + 1}`));
  const locks = paths.map((path) => `${path}.lock`);
  return withLock(locks, PATIENT_MS, async (index) => {
    const checkout = new CleanCheckout(session, paths[index] ?? "", pool.isolated);
    const own = gitDirOf(checkout.path);
    if (own) rmSync(join(own, "index.lock"), { force: true });
    await checkout.switchTo(revision);
    return use(checkout);
  });
}
