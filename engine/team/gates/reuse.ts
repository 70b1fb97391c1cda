import { sha256 } from "../../digest.ts";
import type { CheckRun } from "../checks/run.ts";
import { Subject } from "../subjects.ts";
import type { Turn } from "../turn.ts";
import { detectsSetup, givenSteps, isWaiting } from "./setup.ts";
import type { Gate } from "./state.ts";

export type GateRun = CheckRun & { cached?: boolean };

export interface GateChoice {
  /** Runs a gate even where it has passed on this tree. */
  fresh?: boolean;
  only?: readonly Gate[];
}

export interface GateStep {
  gate: Gate;
  gateKey: string;
  earlierPass?: GateRun;
}

/** A pass holds for its tree, its command, the set-up and the gates before it, whose output it may have used. */
export function gateSteps(
  { state, settings }: Pick<Turn, "state" | "settings">,
  tree: string,
  has: (manifest: string) => boolean,
  { fresh, only = state.gates.list }: GateChoice,
): GateStep[] {
  const { Rebuild, Symlinks } = settings.Worktree;
  const { list } = state.gates;
  const setup = [givenSteps(settings, state.gates), detectsSetup(settings, state.gates), Rebuild, Symlinks];
  const steps = only
    .filter((gate) => !isWaiting(gate, has))
    .map((gate): GateStep => {
      const before = list
        .slice(
          0,
          list.findIndex(({ name }) => name === gate.name),
        )
        .map(({ command }) => command);
      const gateKey = sha256(JSON.stringify([tree, gate.command, setup, before]));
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
