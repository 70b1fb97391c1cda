import { cannotAnswer, type Failure, refusal } from "../../failure.ts";
import { shownWord } from "../../text.ts";
import { forThePerson } from "../access.ts";
import type { TeamEvent } from "../events.ts";
import { lacksRight, overrule, requireRight, type Turn } from "../turn.ts";
import type { Gate, Gates } from "./state.ts";

export function findGate(gates: Gates, name: string): Gate {
  const gate = gates.list.find((each) => each.name === name);
  if (!gate) throw cannotAnswer("unknown-gate", `There is no gate named ${name}.`, "Run `teamwork gates list`.");
  return gate;
}

export function noGateToRun(): Failure {
  const hint = 'Run `teamwork gates add test --command "<command>"`.';
  return refusal("no-gate", "There is no gate, so nothing was checked.", hint);
}

/** Anyone may add a gate; only the CEO may change one, and as a lane only while it waits for its manifest. */
export function decideGate(turn: Turn, { name, command, awaits }: Gate, isLane = false): TeamEvent[] {
  const known = turn.state.gates.list.find((gate) => gate.name === name);
  if (known?.command === command) return [];
  if (isLane && turn.state.gates.aside?.some((gate) => gate.name === name || gate.command === command))
    throw forThePerson("bring back a gate that the person has set aside");
  if (isLane && known && !known.awaits) throw forThePerson(`change the gate ${name}`);
  return [
    ...overrule(turn, name, known && lacksRight(turn, "direct", `change the gate ${name}`)),
    { type: "gate.set", gate: name, command, awaits },
  ];
}

export function decideRemoveGate(turn: Turn, name: string, reason?: string): TeamEvent[] {
  findGate(turn.state.gates, name);
  return [
    ...overrule(turn, name, lacksRight(turn, "direct", "remove a gate")),
    { type: "gate.removed", gate: name, reason },
  ];
}

export function decideWaiveGates(turn: Turn, reason: string): TeamEvent[] {
  requireRight(turn, "direct", "go without gates");
  const [gate] = turn.state.gates.list;
  if (gate) {
    throw refusal(
      "has-gates",
      "The project has gates.",
      `The person must remove each first: \`teamwork gates rm ${shownWord(gate.name)}\`.`,
    );
  }
  return [{ type: "gates.waived", reason }];
}
