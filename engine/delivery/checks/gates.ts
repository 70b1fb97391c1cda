import { lstatSync } from "node:fs";
import { join } from "node:path";
import type { Session } from "../../project/session.ts";
import { statusOf } from "../../system/git/changes.ts";
import { git } from "../../system/git/git.ts";
import type { Revision } from "../../system/git/revisions.ts";
import { isSteadyPass, runsUnder } from "../../team/checks/flaky.ts";
import type { Answer, Asking } from "../../team/checks/reuse.ts";
import { type CheckRun, failedRuns } from "../../team/checks/run.ts";
import { type GateChoice, type GateStep, gateSteps } from "../../team/gates/reuse.ts";
import { type CheckoutKind, type CleanCheckout, withCleanCheckout } from "./clean-checkout.ts";
import { manifestsIn } from "./manifests.ts";
import { unlessKnown } from "./turns.ts";

export interface GateOptions extends GateChoice, CheckoutKind {
  /** Where they run on other code than is to land. */
  purpose?: "start" | "bar";
  task?: string;
  timeout?: number;
}

async function planGates(session: Session, tree: string, options: GateOptions): Promise<GateStep[]> {
  const waits = (options.only ?? session.state.gates.list).some(({ awaits }) => awaits);
  const has = waits ? (await manifestsIn(session.team.project.root, tree)).has : () => true;
  return gateSteps(session, tree, has, { ...options, boxed: session.caller.sandbox !== undefined });
}

/**
 * Runs every gate, even after one fails, on the checkout's tree. A failed set-up comes back as the only run. A gate
 * that has failed on this tree before is run again, from a clean checkout, until its pass can be trusted.
 */
export async function runGatesIn(session: Session, checkout: CleanCheckout, options: GateOptions): Promise<Answer[]> {
  let runs = await runGatesOnce(session, checkout, options);
  const isUnsteady = ({ gateKey = "" }: Answer): boolean => !isSteadyPass(runsUnder(session.state, gateKey));
  while (failedRuns(runs).length === 0 && runs.some(isUnsteady)) {
    await checkout.reset();
    const again = await runGatesOnce(session, checkout, { ...options, fresh: false });
    runs = again.map((run) => runs.find((each) => each.run === run.run) ?? run);
  }
  return runs;
}

async function runGatesOnce(session: Session, checkout: CleanCheckout, options: GateOptions): Promise<Answer[]> {
  const { task, timeout, purpose = "gate" } = options;
  const runs: Answer[] = [];
  let untracked: string | undefined;
  for (const { gate, gateKey, earlier } of await planGates(session, checkout.place.tree ?? "", options)) {
    if (earlier) {
      runs.push(earlier);
      continue;
    }
    const failedSetup = await checkout.prepare(task);
    if (failedSetup) return [failedSetup];
    const before = untracked ?? (await tidy(checkout.path));
    const afterwards = async (): Promise<Partial<CheckRun>> => {
      untracked = await tidy(checkout.path);
      return { produced: untracked !== before || undefined };
    };
    runs.push(
      await checkout.run({
        purpose,
        gate: gate.name,
        command: gate.command,
        gateKey,
        task,
        timeout,
        afterwards,
      }),
    );
  }
  return runs;
}

/** Gates always run in a clean checkout, so that a pass depends on the tree alone and can be trusted later. */
export async function runGates(session: Session, revision: Revision, options: GateOptions): Promise<Answer[]> {
  const [first] = await planGates(session, revision.tree, options);
  if (!first) return [];
  const known = async (asking: Asking): Promise<Answer[] | undefined> => {
    const steps = await planGates(session, revision.tree, { ...options, ...asking });
    return steps.every(({ earlier }) => earlier) ? steps.flatMap(({ earlier }) => earlier ?? []) : undefined;
  };
  return unlessKnown(session, first.gateKey, options, known, (asking) =>
    withCleanCheckout(
      session,
      revision,
      (checkout) => runGatesIn(session, checkout, { ...options, ...asking }),
      options,
    ),
  );
}

/** Undoes a command's edits to tracked files, which the next gate must not see, and describes the untracked ones. */
async function tidy(checkout: string): Promise<string> {
  const entries = await statusOf(checkout, ["--ignored"]);
  const untracked = entries.filter(({ state }) => state === "??" || state === "!!");
  if (untracked.length < entries.length) await git(checkout, ["reset", "--hard", "--quiet"]);
  const changedAt = (path: string): number | undefined =>
    lstatSync(join(checkout, path), { throwIfNoEntry: false })?.mtimeMs;
  return untracked.map(({ path }) => `${path} ${path.endsWith("node_modules/") || changedAt(path)}`).join("\n");
}
