import { rmSync } from "node:fs";
import { join } from "node:path";
import { refusal } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { addWorktree, isUsableWorktree, worktreeRoot } from "../../project/worktrees.ts";
import { PATIENT_MS, withLock } from "../../system/files/lock.ts";
import { ignorePattern } from "../../system/git/changes.ts";
import { git, tryGit } from "../../system/git/git.ts";
import { gitDirOf } from "../../system/git/locate.ts";
import { findRevision, type Revision } from "../../system/git/revisions.ts";
import type { CheckRun } from "../../team/checks/run.ts";
import { type CheckPlace, type RunRequest, runAndRecord, runFailure } from "./runner.ts";
import { fillIn, notePreparation, planSetup, preparationOf, runSteps, setUp, untrackedIn } from "./setup.ts";

/** One of the engine's own checkouts. It holds a commit, what the set-up made, and nothing else. */
export class CleanCheckout {
  private revision?: Revision;
  private ready = false;

  constructor(
    private readonly session: Session,
    readonly path: string,
  ) {}

  get place(): CheckPlace {
    return { path: this.path, ...this.revision };
  }

  /** Puts the commit's files in place. The set-up waits for `prepare`, which may not be needed at all. */
  async switchTo(revision: Revision): Promise<void> {
    const { team } = this.session;
    const switching = ["checkout", "--quiet", "--force", "--detach", "--no-recurse-submodules", revision.commit];
    const reused = (await isUsableWorktree(team, this.path)) && (await tryGit(this.path, switching)).ok;
    if (!reused) {
      // It holds nobody's work, so whatever a killed command left here is simply replaced.
      rmSync(this.path, { recursive: true, force: true });
      await addWorktree(team, this.path, revision.commit);
    }
    this.assume(revision);
  }

  /** Says what the files now are, after the caller has changed them. */
  assume(revision: Revision, ready = false): void {
    this.revision = revision;
    this.ready = ready;
  }

  /** Clears what earlier runs left, and installs. Returns the set-up's run if that failed. */
  async prepare(task?: string): Promise<CheckRun | undefined> {
    if (this.ready) return undefined;
    const { session, path, place } = this;
    const [plan, untracked] = await Promise.all([planSetup(session.team, place.tree), untrackedIn(path)]);
    const known = preparationOf(path);
    const current =
      known?.key === plan.key &&
      known.made.every((made) => untracked.some((each) => made.startsWith(each) || each.startsWith(made)));
    const kept = current ? known.made : [];
    if (untracked.some((each) => !kept.includes(each))) {
      await git(path, ["clean", "-ffdxq", ...kept.map((made) => `--exclude=${ignorePattern(made)}`)]);
    }
    await fillIn(session.team, path, "wipe");
    let failed: CheckRun | undefined;
    if (!current) failed = await setUp(session, place, plan, task);
    else if (plan.rebuild.length > 0 && known.tree !== place.tree) {
      notePreparation(path, { ...known, tree: undefined });
      failed = await runSteps(session, place, plan.rebuild, task);
      if (!failed) notePreparation(path, { ...known, tree: place.tree });
    }
    this.ready = failed === undefined;
    return failed;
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
    return runAndRecord(this.session, { ...this.place, ...more }, { ...request, afterwards });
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

/** Lends a clean checkout at a revision. The first free one is taken, so that few are ever made and set up. */
export function withCleanCheckout<T>(
  session: Session,
  revision: Revision,
  use: (checkout: CleanCheckout) => Promise<T>,
): Promise<T> {
  return withCheckoutOf(session, { name: "Clean", most: session.settings.MaxParallelRuns }, revision, use);
}

export function withCheckoutOf<T>(
  session: Session,
  pool: { name: string; most: number },
  revision: Revision,
  use: (checkout: CleanCheckout) => Promise<T>,
): Promise<T> {
  const folder = join(worktreeRoot(session.team), "Checkouts");
  const paths = Array.from({ length: pool.most }, (_, at) => join(folder, `${pool.name}${at + 1}`));
  const locks = paths.map((path) => `${path}.lock`);
  return withLock(locks, PATIENT_MS, async (index) => {
    const checkout = new CleanCheckout(session, paths[index] ?? "");
    const own = gitDirOf(checkout.path);
    if (own) rmSync(join(own, "index.lock"), { force: true });
    await checkout.switchTo(revision);
    return use(checkout);
  });
}
