import { badInput, refusal } from "../../failure.ts";
import type { TeamEvent } from "../events.ts";
import { idNumber } from "../ids.ts";
import type { TeamState } from "../state.ts";
import { tasksOf } from "../tasks/lookup.ts";
import { lacksRight, overrule, type Turn } from "../turn.ts";
import { coverOf, instancesOf, isOnRoster, isStaffed, parseName } from "./names.ts";
import { ROLE_NAMES, ROLES, type Role, type RosterTier, roleOf, TIERS } from "./roles.ts";
import type { Roster } from "./state.ts";

export function tierInstances(tier: RosterTier): string[] {
  return ROLE_NAMES.filter((role) => TIERS.indexOf(ROLES[role].tier) <= TIERS.indexOf(tier)).flatMap((role) => {
    const { numbered } = ROLES[role];
    return numbered ? Array.from({ length: numbered }, (_, at) => `${role}-${at + 1}`) : [role];
  });
}

/** Gives each bare numbered role in a list the first number that the list leaves free. Every team has a CEO. */
export function listedInstances(typed: readonly string[]): string[] {
  const parsed = typed.map(parseName);
  const names = new Set(["ceo", ...parsed.flatMap(({ instance }) => instance ?? [])]);
  for (const { role } of parsed.filter(({ instance }) => instance === undefined)) {
    let number = 1;
    while (names.has(`${role}-${number}`)) number++;
    names.add(`${role}-${number}`);
  }
  return [...names];
}

/** `usual` is the tier for a new team. */
export function instancesAsked(
  { roster, agents }: { roster?: RosterTier; agents?: string[] },
  usual?: RosterTier,
): string[] {
  if (roster && agents) throw badInput("--agents is an exact list, in place of --roster.", "Give one of the two.");
  const tier = roster ?? usual;
  return agents ? listedInstances(agents) : tier ? tierInstances(tier) : [];
}

/** Adds those that are not on the roster yet, so that repeating it is safe. */
export function decideStaffing(roster: Roster, instances: readonly string[], provider?: string): TeamEvent[] {
  return instances
    .filter((instance) => !isOnRoster(roster, instance))
    .map((instance) => ({ type: "instance.joined", instance, role: roleOf(instance), provider }));
}

/** A bare numbered role gets a number that nobody has had. */
export function decideHire(turn: Turn, typed: readonly string[], provider?: string): TeamEvent[] {
  const { roster } = turn.state;
  const hired: string[] = [];
  for (const { role, instance } of typed.map(parseName)) {
    const taken = [...instancesOf(roster, role), ...roster.retired, ...hired].filter((name) => roleOf(name) === role);
    hired.push(instance ?? `${role}-${Math.max(0, ...taken.map(idNumber)) + 1}`);
  }
  return [
    ...overrule(turn, "roster", lacksRight(turn, "dispatch", "change the roster")),
    ...decideStaffing(roster, [...new Set(hired)], provider),
  ];
}

/** The instance's work goes back to the queue with its branch. What it has submitted stays in review. */
export function decideRetire(turn: Turn, instance: string): TeamEvent[] {
  if (instance === "ceo") throw refusal("ceo-stays", "A team needs its CEO.", "Retire another instance.");
  const events = overrule(turn, "roster", lacksRight(turn, "dispatch", "change the roster"));
  const reason = `${instance} retired`;
  for (const task of tasksOf(turn.state, instance)) {
    if (task.claim?.by === instance)
      events.push({ type: "review.released", task: task.id, reviewer: instance, reason });
    if (task.owner === instance && task.status !== "review" && task.status !== "blocked") {
      events.push({ type: "task.released", task: task.id, lane: instance, reason });
    }
  }
  return [...events, { type: "instance.retired", instance }];
}

/** Where each unstaffed role's work goes. */
export function vacancies(roster: Roster): { role: Role; coveredBy: Role }[] {
  return ROLE_NAMES.filter((role) => !isStaffed(roster, role)).map((role) => ({
    role,
    coveredBy: coverOf(roster, role),
  }));
}

export function rosterWarnings({ roster, origin }: TeamState): string[] {
  const reviewers = instancesOf(roster, "reviewer").length;
  const gaps: [Role, string | false][] = [
    ["developer", !isStaffed(roster, "developer") && "No developer: the CEO would have to write the code."],
    [
      "tester",
      !isStaffed(roster, "tester") && !origin.staffsOnDemand && "No tester: nobody owns the integration tests.",
    ],
    ["reviewer", reviewers === 0 && "No reviewer: nothing can land."],
    ["reviewer", reviewers === 1 && "No second reviewer: work that the only one has held cannot be reviewed."],
  ];
  return gaps.flatMap(([role, gap]) => (gap ? `${gap} Run \`teamwork roster add ${role}\`.` : []));
}

/** A team that began with the core roster staffs a role as it is first given a task. One that was retired stays so. */
export function decideStaffFor({ state }: Turn, roles: readonly Role[]): TeamEvent[] {
  const { roster, origin } = state;
  const isNew = (role: Role): boolean =>
    !isStaffed(roster, role) && !roster.retired.some((name) => roleOf(name) === role);
  const wanted = origin.staffsOnDemand ? [...new Set(roles)].filter(isNew) : [];
  return decideStaffing(roster, listedInstances(wanted));
}
