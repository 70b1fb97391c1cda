import { lstatSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../digest.ts";
import type { Session } from "../../project/session.ts";
import { withAccessTo } from "../../system/files/write.ts";
import { type StatusEntry, statusOf } from "../../system/git/changes.ts";
import { git } from "../../system/git/git.ts";
import type { Revision } from "../../system/git/revisions.ts";
import { isSteadyPass, runsUnder } from "../../team/checks/flaky.ts";
import type { Answer, Asking } from "../../team/checks/reuse.ts";
import { type CheckRun, failedRuns } from "../../team/checks/run.ts";
import { type GateChoice, type GateStep, gateSteps } from "../../team/gates/reuse.ts";
import { oneLine, short, some } from "../../text.ts";
import { type CheckoutKind, type CleanCheckout, withCleanCheckout } from "./clean-checkout.ts";
import { manifestsIn } from "./manifests.ts";
import { unlessKnown } from "./turns.ts";

export interface GateOptions extends GateChoice, CheckoutKind {
  /** Where they run on other code than is to land. */
  purpose?: "start" | "bar";
  task?: string;
  timeout?: number;
}

export function toolsOf({ caller }: Session): string {
  return short(sha256(caller.env.PATH ?? ""));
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
  let last: Tidied | undefined;
  for (const { gate, gateKey, earlier } of await planGates(session, checkout.place.tree ?? "", options)) {
    if (earlier) {
      runs.push(earlier);
      continue;
    }
    const failedSetup = await checkout.prepare(task);
    if (failedSetup) return [failedSetup];
    const before = last ?? (await tidy(checkout.path));
    const afterwards = async (passed: boolean): Promise<Partial<CheckRun>> => {
      last = await tidy(checkout.path);
      const changed = passed ? last.undone.filter((path) => !before.differing.includes(path)) : [];
      const tail = `It changed ${oneLine(some(changed, 10))}. Commit what it writes, or give the gate a form that only checks.`;
      return {
        produced: last.untracked !== before.untracked || undefined,
        ...(changed.length > 0 && { flaw: "changed-files", tail }),
      };
    };
    runs.push(
      await checkout.run({
        purpose,
        gate: gate.name,
        command: gate.command,
        gateKey,
        tools: toolsOf(session),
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

interface Tidied {
  undone: string[];
  /** Tracked files that git calls changed even so, as where one was committed with other line endings than it asks for. */
  differing: string[];
  /** Describes the other files. */
  untracked: string;
}

/** Undoes a command's edits to tracked files, which the next gate must not see. */
async function tidy(checkout: string): Promise<Tidied> {
  const entries = await statusOf(checkout, ["--ignored"]);
  const statOf = (path: string) => lstatSync(join(checkout, path), { throwIfNoEntry: false });
  const isTracked = ({ state }: StatusEntry): boolean => state !== "??" && state !== "!!";
  // A submodule counts as changed for any file that is left in it.
  const undone = entries.flatMap((entry) => (isTracked(entry) && !statOf(entry.path)?.isDirectory() ? entry.path : []));
  if (entries.some(isTracked)) await withAccessTo(checkout, () => git(checkout, ["reset", "--hard", "--quiet"]));
  const differing = undone.length > 0 ? await statusOf(checkout, ["--untracked-files=no"]) : [];
  const untracked = entries
    .filter((entry) => !isTracked(entry))
    .map(({ path }) => `${path} ${path.endsWith("node_modules/") || statOf(path)?.mtimeMs}`);
  return { undone, differing: differing.map(({ path }) => path), untracked: untracked.join("\n") };
}
