import { sha256 } from "../../digest.ts";
import { type Answer, type Asking, earlierAnswer } from "../checks/reuse.ts";
import type { Turn } from "../turn.ts";
import { detectsSetup, givenSteps, isWaiting } from "./setup.ts";
import type { Gate } from "./state.ts";

export interface GateChoice extends Asking {
  only?: readonly Gate[];
}

export interface GateStep {
  gate: Gate;
  gateKey: string;
  earlier?: Answer;
}

/** All that decides how a checkout is set up, but for its tree. */
export function setupTerms({ state, settings }: Pick<Turn, "state" | "settings">): unknown[] {
  const { Rebuild, Symlinks } = settings.Worktree;
  return [givenSteps(settings, state.gates), detectsSetup(settings, state.gates), Rebuild, Symlinks];
}

/** A pass holds for its tree, its command, the set-up and the gates before it, whose output it may have used. */
export function gateSteps(
  { state, settings }: Pick<Turn, "state" | "settings">,
  tree: string,
  has: (manifest: string) => boolean,
  { only = state.gates.list, ...asking }: GateChoice,
): GateStep[] {
  const { list } = state.gates;
  const setup = setupTerms({ state, settings });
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
      const earlier = earlierAnswer(state, gateKey, asking);
      return { gate, gateKey, earlier: earlier && { ...earlier, purpose: "gate", gate: gate.name } };
    });
  // A gate that builds something is repeated for the sake of a later gate that must run.
  const lastToRun = steps.findLastIndex((step) => !step.earlier);
  return steps.map((step, at) => (at < lastToRun && step.earlier?.produced ? { ...step, earlier: undefined } : step));
}
