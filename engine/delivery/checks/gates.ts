import { lstatSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../digest.ts";
import type { Session } from "../../project/session.ts";
import { statusOf } from "../../system/git/changes.ts";
import { git } from "../../system/git/git.ts";
import type { Revision } from "../../system/git/revisions.ts";
import type { CheckRun } from "../../team/checks/run.ts";
import { detectsSetup, givenSteps, isWaiting } from "../../team/gates/setup.ts";
import type { Gate } from "../../team/gates/state.ts";
import { Subject } from "../../team/subjects.ts";
import { type CleanCheckout, withCleanCheckout } from "./clean-checkout.ts";
import { manifestsIn } from "./detected.ts";

export interface GateOptions {
  task?: string;
  /** Runs a gate even where it has passed on this tree. */
  fresh?: boolean;
  only?: readonly Gate[];
  timeout?: number;
}

export type GateRun = CheckRun & { cached?: boolean };

interface Step {
  gate: Gate;
  gateKey: string;
  earlierPass?: GateRun;
}

async function planGates(
  { state, settings, team }: Session,
  tree: string,
  { fresh, only }: GateOptions,
): Promise<Step[]> {
  const { Rebuild, Symlinks } = settings.Worktree;
  const wanted = only ?? state.gates.list;
  const has = wanted.some(({ awaits }) => awaits) ? (await manifestsIn(team.project.root, tree)).has : () => true;
  const setup = [givenSteps(settings, state.gates), detectsSetup(settings, state.gates)];
  const steps = wanted
    .filter((gate) => !isWaiting(gate, has))
    .map((gate): Step => {
      const gateKey = sha256(JSON.stringify([tree, gate.command, setup, Rebuild, Symlinks]));
      const last = fresh ? undefined : state.past(Subject.gateRuns(gateKey)).at(-1)?.event;
      const passed = last?.type === "run.recorded" && last.exit === 0;
      return { gate, gateKey, earlierPass: passed ? { ...last, gate: gate.name, cached: true } : undefined };
    });
  // A gate that builds something is repeated for the sake of a later gate that must run.
  const lastToRun = steps.findLastIndex((step) => !step.earlierPass);
  return steps.map((step, at) =>
    at < lastToRun && step.earlierPass?.produced ? { ...step, earlierPass: undefined } : step,
  );
}

/** Runs every gate, even after one fails, on the checkout's tree. A failed set-up comes back as the only run. */
export async function runGatesIn(session: Session, checkout: CleanCheckout, options: GateOptions): Promise<GateRun[]> {
  const { task, timeout } = options;
  const runs: GateRun[] = [];
  let litter: string | undefined;
  for (const { gate, gateKey, earlierPass } of await planGates(session, checkout.place.tree ?? "", options)) {
    if (earlierPass) {
      runs.push(earlierPass);
      continue;
    }
    const failedSetup = await checkout.prepare(task);
    if (failedSetup) return [failedSetup];
    const before = litter ?? (await tidy(checkout.path));
    const afterwards = async (): Promise<Partial<CheckRun>> => {
      litter = await tidy(checkout.path);
      return { produced: litter !== before || undefined };
    };
    runs.push(
      await checkout.run({
        purpose: "gate",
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
export async function runGates(session: Session, revision: Revision, options: GateOptions): Promise<GateRun[]> {
  const steps = await planGates(session, revision.tree, options);
  const passes = steps.flatMap((step) => step.earlierPass ?? []);
  if (passes.length === steps.length) return passes;
  return withCleanCheckout(session, revision, (checkout) => runGatesIn(session, checkout, options));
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
