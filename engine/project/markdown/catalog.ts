import { coverOf } from "../../team/roster/names.ts";
import { ROLE_NAMES, roleOf } from "../../team/roster/roles.ts";
import type { TeamState } from "../../team/state.ts";
import { memoryViews, workLogView } from "./memory.ts";
import { criteriaView, reviewsView, testPlanView, testsView } from "./proofs.ts";
import { roleView, skillsView, startHereView, teamMapView } from "./roster.ts";
import { disputesView, inboxView } from "./talk.ts";
import { taskQueueView } from "./task-queue.ts";
import type { View } from "./view.ts";

/** Every view that the team has now. A role that was once staffed keeps its folder. */
export function viewsOf(state: TeamState): View[] {
  const { roster } = state;
  const roles = new Set([...roster.instances.map(({ role }) => role), ...roster.retired.map(roleOf)]);
  const covers = ROLE_NAMES.map((role) => coverOf(roster, role));
  return [
    teamMapView,
    criteriaView,
    testsView,
    testPlanView,
    reviewsView,
    disputesView,
    ...roster.instances.map(({ name }) => inboxView(name)),
    skillsView,
    ...memoryViews("global"),
    ...[...roles].flatMap((role) => {
      const works = ROLE_NAMES.filter((_, at) => covers[at] === role);
      return [roleView(role, works), taskQueueView(role, works), ...memoryViews(role)];
    }),
    ...roster.instances.flatMap((instance) => [startHereView(instance), workLogView(instance.name)]),
  ];
}
