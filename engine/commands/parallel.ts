import { planPulse } from "../team/pulse/plan.ts";
import { capOf, leasesOf, providerOf } from "../team/pulse/slots.ts";
import { reviewQueue } from "../team/review/claims.ts";
import { instancesOf, staffedRoles } from "../team/roster/names.ts";
import { backlogOf, collision, isFree, placesIn, rank, taskAt } from "../team/tasks/backlog.ts";
import { isInProgress } from "../team/tasks/task.ts";
import type { Turn } from "../team/turn.ts";
import { lines, table } from "../text.ts";
import { command } from "./core/command.ts";
import { shortfallLines } from "./pulse.ts";

export function providers(turn: Turn) {
  const leases = leasesOf(turn, backlogOf(turn));
  const names = new Set([
    ...turn.state.roster.instances.map(({ name }) => providerOf(turn, name)),
    ...leases.map(({ provider }) => provider),
  ]);
  return [...names].map((provider) => {
    const used = leases.filter((lease) => lease.provider === provider).length;
    return { provider, cap: capOf(turn, provider), used, free: Math.max(0, capOf(turn, provider) - used) };
  });
}

export function providerLines(rows: ReturnType<typeof providers>): string[] {
  return rows.map(({ provider, used, cap }) => `Provider ${provider}: ${used} of ${cap} slots in use.`);
}

command({
  name: "parallel",
  summary: "Compare each role's free slots with its ready work",
  access: { effect: "reads", who: "anyone", from: "box" },
  run(_, session) {
    const turn = session.turn();
    const { roster } = turn.state;
    const backlog = backlogOf(turn);
    const rivals = backlog.held.filter((task) => isInProgress(task) && task.paths);
    const ready = rank(backlog, placesIn(backlog, isFree))
      .filter((place) => rivals.length === 0 || !collision(backlog.byId, taskAt(backlog, place), rivals))
      .map((place) => backlog.open.outlineAt(place));
    const room = (lane: string): number =>
      Math.max(0, turn.settings.LaneWip - backlog.held.filter(({ owner }) => owner === lane).length);
    const roles = staffedRoles(roster).map((role) => ({
      role,
      lanes: instancesOf(roster, role).length,
      free: instancesOf(roster, role).reduce((sum, lane) => sum + room(lane), 0),
      ready: ready.filter((task) => backlog.worker[task.role] === role).length,
    }));
    const queue = reviewQueue(backlog.held);
    const claimed = queue.filter((task) => task.claim).length;
    const reviews = { free: instancesOf(roster, "reviewer").length - claimed, ready: queue.length - claimed };
    return { roles, reviews, providers: providers(turn), shortfall: planPulse(turn).shortfall };
  },
  text: ({ roles, reviews, providers: rows, shortfall }) =>
    lines(
      table([
        ["role", "free", "ready"],
        ...[...roles, { role: "(reviews)", ...reviews }].map(({ role, free, ready }) => [
          role,
          String(free),
          String(ready),
        ]),
      ]),
      providerLines(rows),
      shortfallLines(shortfall),
    ),
});
