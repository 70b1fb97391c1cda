import type { TeamEvent } from "../events.ts";
import { findRole, parseName } from "../roster/names.ts";
import { roleOf } from "../roster/roles.ts";
import type { Roster } from "../roster/state.ts";
import type { TeamState } from "../state.ts";
import { requireRight, type Turn } from "../turn.ts";
import type { ModelChoice } from "./state.ts";

/** A role, staffed or not, or an instance on the roster. */
export function findTarget(roster: Roster, typed: string): string {
  const role = findRole(roster, typed);
  return parseName(typed).instance ?? role;
}

/** An instance's own choice, then its role's. The role's model is not carried over to another host, which would not know it. */
export function modelOf(state: TeamState, instance: string): ModelChoice {
  const own = state.models[instance] ?? {};
  const shared = state.models[roleOf(instance)] ?? {};
  const elsewhere = own.host !== undefined && shared.host !== undefined && own.host !== shared.host;
  return { model: own.model ?? (elsewhere ? undefined : shared.model), host: own.host ?? shared.host };
}

function chosen(turn: Turn, target: string, choice: ModelChoice): TeamEvent[] {
  requireRight(turn, "dispatch", "choose models");
  const known = turn.state.models[target] ?? {};
  if (known.model === choice.model && known.host === choice.host) return [];
  return [{ type: "model.chosen", target, ...choice }];
}

/** A field that is not given stays as it is. */
export function decideModel(turn: Turn, target: string, { model, host }: ModelChoice): TeamEvent[] {
  const known = turn.state.models[target] ?? {};
  return chosen(turn, target, { model: model ?? known.model, host: host ?? known.host });
}

export function decideClearModel(turn: Turn, target: string): TeamEvent[] {
  return chosen(turn, target, {});
}
