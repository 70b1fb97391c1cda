import { cannotAnswer, type Failure } from "../../failure.ts";
import { oneLine, some } from "../../text.ts";
import { isRole, ROLE_NAMES, ROLES, type Role, roleOf } from "./roles.ts";
import type { Roster } from "./state.ts";

/** Reads `Developer` or `developer-2`, whether or not it is staffed. */
export function parseName(typed: string): { role: Role; instance?: string } {
  const name = typed.toLowerCase();
  const role = name.replace(/-[1-9]\d{0,3}$/, "");
  if (!isRole(role) || (role !== name && !ROLES[role].numbered)) {
    const message = `"${oneLine(typed, 80)}" is not a role or an instance.`;
    throw cannotAnswer("unknown-name", message, `The roles are ${ROLE_NAMES.join(", ")}.`);
  }
  return { role, instance: role !== name || !ROLES[role].numbered ? name : undefined };
}

export function instancesOf(roster: Roster, role: Role): string[] {
  return roster.instances.filter((member) => member.role === role).map((member) => member.name);
}

export function isOnRoster(roster: Roster, instance: string): boolean {
  return roster.instances.some(({ name }) => name === instance);
}

export function isStaffed(roster: Roster, role: Role): boolean {
  return roster.instances.some((member) => member.role === role);
}

export function staffedRoles(roster: Roster): Role[] {
  return ROLE_NAMES.filter((role) => isStaffed(roster, role));
}

/** Names match in any letter case, and a bare role stands for its only instance. */
export function findInstance(roster: Roster, typed: string): string {
  const { role, instance } = parseName(typed);
  const [only, ...others] = instancesOf(roster, role).filter((name) => name === (instance ?? name));
  if (only === undefined) throw notOnRoster(instance ?? role);
  if (others.length > 0) {
    const message = `There are ${others.length + 1} instances of ${role}.`;
    throw cannotAnswer("ambiguous-name", message, `Name one: ${some([only, ...others])}.`);
  }
  return only;
}

/** For what outlasts an instance: its log, its handoffs and its verdicts. */
export function findInstanceOrRetired(roster: Roster, typed: string): string {
  return roster.retired.find((name) => name === typed.toLowerCase()) ?? findInstance(roster, typed);
}

/** A role, given as itself or as one of its instances. */
export function findRole(roster: Roster, typed: string): Role {
  const { role, instance } = parseName(typed);
  if (instance && instance !== role && !instancesOf(roster, role).includes(instance)) throw notOnRoster(instance);
  return role;
}

export const ADD_REVIEWER = "teamwork roster add reviewer --by ceo";

function notOnRoster(name: string): Failure {
  const hint = `Pick a name from \`teamwork roster list\`, or have the CEO run \`teamwork roster add ${name}\`.`;
  return cannotAnswer("not-on-roster", `${name} is not on the roster.`, hint);
}

/** The staffed role that does this role's work: itself, or the nearest cover. */
export function coverOf(roster: Roster, role: Role): Role {
  const cover = ROLES[role].cover;
  return cover === undefined || isStaffed(roster, role) ? role : coverOf(roster, cover);
}

/** The instances that do this role's work. */
export function lanesFor(roster: Roster, role: Role): string[] {
  return instancesOf(roster, coverOf(roster, role));
}

/** An instance to name in a hint for work that falls to this role. */
export function laneFor(roster: Roster, role: Role): string {
  return lanesFor(roster, role)[0] ?? "ceo";
}

/** The instance's manager, or the CEO if that role is vacant. The CEO reports to the user. */
export function managerOf(roster: Roster, instance: string): string {
  const parent = ROLES[roleOf(instance)].parent;
  if (parent === undefined) return "user";
  return isStaffed(roster, parent) ? parent : "ceo";
}
