import type { TeamState } from "../state.ts";
import { Subject } from "../subjects.ts";

/** Checks that share the machine's network could answer for each other, or fail each other, as through a fixed port. */

interface Machine {
  /** Each check has a network to itself. */
  keepsApart: boolean;
  canWatchPorts: boolean;
}

/** `watched` runs beside others, and is run again alone if that may have decided it. */
export function companyFor(
  state: TeamState,
  { command, isolated }: { command: string; isolated?: boolean },
  machine: Machine,
): "any" | "watched" | "none" {
  if (machine.keepsApart) return "any";
  return isolated || !machine.canWatchPorts || state.countPast(Subject.listened(command)) > 0 ? "none" : "watched";
}

export function isInDoubt(seen: { passed: boolean; hadCompany: boolean; otherListened: boolean }): boolean {
  return seen.hadCompany && (!seen.passed || seen.otherListened);
}
