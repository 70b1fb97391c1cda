import { basename } from "node:path";
import type { Session } from "../../project/session.ts";
import type { Revision } from "../../system/git/revisions.ts";
import { type EntryChange, filesOf } from "../../system/git/trees.ts";
import { isRunnerSettings } from "../../team/bar/files.ts";
import { hasBarPart, isPackageJson } from "../../team/bar/parts.ts";
import { isRecipeFile, lacksRecipe, reachOf } from "../../team/bar/reach.ts";
import { isFlaky, runsLike, STEADY_PASSES } from "../../team/checks/flaky.ts";
import type { Asking } from "../../team/checks/reuse.ts";
import { type Check, type CheckRun, hasPassed } from "../../team/checks/run.ts";
import type { AtStart } from "../../team/criteria/state.ts";
import { type CleanCheckout, withCleanCheckout } from "../checks/clean-checkout.ts";
import { isLockfile, MANIFESTS } from "../checks/package-files.ts";
import { runOnce } from "../checks/run-once.ts";
import type { RunRequest } from "../checks/runner.ts";
import { requireSound } from "../checks/soundness.ts";
import { startOf } from "./brief-start.ts";
import { swapBar } from "./swap.ts";

interface StartTrial {
  brief: number;
  criterion?: string;
  /** The base's tip, whose tests are copied back, and the check's run there. */
  today: Revision;
  passing?: CheckRun;
  timeout?: number;
  since?: number;
}

function runUnprepared(session: Session, revision: Revision, request: RunRequest): Promise<CheckRun> {
  const run = async (checkout: CleanCheckout): Promise<CheckRun> => {
    await checkout.prepare();
    return checkout.run(request);
  };
  return withCleanCheckout(session, revision, run, { isEarlier: true });
}

/** Runs a check on the commit where its brief began, with today's tests, fixtures and scripts copied back. */
export async function tryAtStart(session: Session, check: Check, trial: StartTrial): Promise<AtStart> {
  const { root } = session.team.project;
  const { criterion, today, passing, timeout, since } = trial;
  const [start, reach] = await Promise.all([
    startOf(session, trial.brief),
    filesOf(root, today.tree).then((files) => reachOf(check.command, files)),
  ]);
  const compose = (withPackages: boolean, withRecipes = true): Promise<Revision> =>
    swapBar(root, { code: start, bar: today }, reach, ({ path, before }: EntryChange) => {
      if (!withRecipes && before && isRecipeFile(path)) return "leave";
      const isPackaging = isLockfile(path) || MANIFESTS.includes(basename(path));
      if (isPackaging && (withPackages || (!before && (reach.runsTests || reach.scripts.size > 0)))) return "take";
      // To a check that runs no test, a tool's settings may be the very work.
      const isSettings =
        isRunnerSettings(path) || (hasBarPart(path) && !(isPackageJson(path) && reach.scripts.size > 0));
      return isSettings && !reach.runsTests ? "leave" : undefined;
    });
  const request = { purpose: "start", criterion, ...check, timeout } as const;
  const runOn = async (revision: Revision, asking: Asking = { since }): Promise<CheckRun> => {
    const run = await runOnce(session, revision, request, { ...asking, isEarlier: true });
    // A set-up that fails there may be what the brief is to mend.
    if (run.purpose === "setup") return runUnprepared(session, revision, request);
    // One pass on that tree shows that it does not need the work.
    return hasPassed(run) ? run : (runsLike(session.state, run).find(hasPassed) ?? run);
  };
  const plain = await compose(false);
  let run = await runOn(plain);
  // A failure that ran no test may only be for want of the runner, which the brief brought.
  const equipped = passing?.tests && !run.tests && !hasPassed(run) && (await compose(true));
  if (equipped && equipped.tree !== plain.tree) run = await runOn(equipped);
  // A check that is known to be flaky may have failed by chance.
  const isUnsteady = passing && isFlaky(runsLike(session.state, passing));
  for (let again = 1; isUnsteady && again < STEADY_PASSES && !hasPassed(run); again++) run = await runOn(plain, {});
  // A Makefile builds the product too, so its change may be the work. A target that is only new shows none.
  const unmade = hasPassed(run) && (await compose(false, false));
  const asItWas = unmade && unmade.tree !== plain.tree && (await runOn(unmade));
  if (asItWas && !hasPassed(asItWas) && !lacksRecipe(asItWas))
    return { commit: start.commit, failed: true, run: asItWas.run };
  // On one and the same tree, a failure and then a pass show no work.
  return { commit: start.commit, failed: !hasPassed(run) && !(passing && plain.tree === today.tree), run: run.run };
}

/** For a criterion that is being added: refuses a hollow check, and says how it does where the brief began. */
export async function tryNewCheck(session: Session, check: Check, brief: number): Promise<AtStart | undefined> {
  await requireSound(session, check, { brief });
  const today = await session.base.findTip();
  // This only informs its author, so any earlier failure will do.
  return today && !session.caller.runsNothing ? tryAtStart(session, check, { brief, today, since: 0 }) : undefined;
}
