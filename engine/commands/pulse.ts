import { Exit } from "../failure.ts";
import type { Session } from "../project/session.ts";
import { changeSettings } from "../project/settings-file.ts";
import { type Plan, planPulse } from "../team/pulse/plan.ts";
import { capOf, decideAcquire, decideReleaseSlots, decideRenew, leasesOf, providerOf } from "../team/pulse/slots.ts";
import { reviewQueue } from "../team/review/claims.ts";
import { findInstance, instancesOf, staffedRoles } from "../team/roster/names.ts";
import { backlogOf, collision, isFree, placesIn, rank, taskAt } from "../team/tasks/backlog.ts";
import { isInProgress } from "../team/tasks/task.ts";
import type { Turn } from "../team/turn.ts";
import { lines, table } from "../text.ts";
import { command } from "./core/command.ts";
import * as f from "./core/fields.ts";

function shortfallLines(shortfall: Plan["shortfall"]): string[] {
  return shortfall.map(({ message, fix }) => `Shortfall: ${message} Try \`${fix}\`.`);
}

async function beat(session: Session, commit: boolean) {
  const applied = (turn: Turn): Plan => {
    const plan = planPulse(turn);
    return { ...plan, events: [...plan.freed, ...plan.events] };
  };
  const { assignments, shortfall, freed } = commit ? await session.decide(applied) : planPulse(session.turn());
  const leases = freed.flatMap((event) => ("task" in event ? (event.task ?? []) : []));
  return { assignments, shortfall, freed: leases, committed: commit, pulseMinutes: session.settings.PulseMinutes };
}

type Beat = Awaited<ReturnType<typeof beat>> & { stored?: boolean };

function beatText({ assignments, shortfall, freed, committed, pulseMinutes, stored }: Beat): string {
  return lines(
    stored && `PulseMinutes is ${pulseMinutes}.`,
    freed.length > 0 && `${committed ? "Freed" : "Would free"} the dead leases on ${freed.join(", ")}.`,
    table(
      assignments.map(({ agent, kind, task, from, returned }) => [
        agent,
        kind,
        task,
        from ? `moved from ${from}` : returned ? "came back" : "",
      ]),
    ),
    shortfallLines(shortfall),
    assignments.length === 0
      ? "Nothing to dispatch; `teamwork loop` says what is left."
      : !committed && "This is only the plan; `teamwork pulse --commit` applies it.",
  );
}

const timer = () => import("./parts/pulse-timer.ts");

const pulse = command({
  name: "pulse",
  summary: "Plan who takes what next; with --commit, apply the plan and free dead leases",
  effect: "writes",
  input: () => ({
    commit: f.flag("apply the plan"),
    interval: f.optional(f.whole("store PulseMinutes, for whoever schedules the pulse", 1, 43_200)),
    tend: f.flag("first run the schedules that are due, and move waiting workflow runs on"),
    every: f.optional(f.title("repeat --commit --tend at this interval, such as 5m, until interrupted")),
    printCron: f.flag("print a crontab line that does the same, every PulseMinutes or --every"),
  }),
  async run({ commit = false, interval, tend, every, printCron }, session): Promise<Beat | { cron: string }> {
    const seconds = every === undefined ? undefined : (await timer()).intervalOf(every);
    if (interval !== undefined) {
      changeSettings(session.team.paths, session.team.settingsFile, { PulseMinutes: interval });
      await session.commit(() => []);
    }
    if (printCron) return { cron: (await timer()).crontabLine(session, seconds ?? session.settings.PulseMinutes * 60) };
    if (seconds) return (await timer()).keepPulsing(session, seconds, async () => beatText(await beat(session, true)));
    if (tend) await (await timer()).tend(session);
    return { ...(await beat(session, commit)), stored: interval !== undefined };
  },
  exit: (result) =>
    "cron" in result || result.assignments.length > 0 || (result.stored && !result.committed) ? Exit.yes : Exit.idle,
  text: (result) => ("cron" in result ? result.cron : beatText(result)),
});

function providers(turn: Turn) {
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

function providerLines(rows: ReturnType<typeof providers>): string[] {
  return rows.map(({ provider, used, cap }) => `Provider ${provider}: ${used} of ${cap} slots in use.`);
}

const parallel = command({
  name: "parallel",
  summary: "Compare each role's free slots with its ready work",
  effect: "reads",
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

const slotFields = () => ({
  agent: f.optional(f.name("the lane")),
  provider: f.optional(f.label("the provider (default: the lane's)")),
  task: f.optional(f.task()),
});

function laneOf(session: Session, agent: string | undefined): string {
  return agent === undefined ? session.by : findInstance(session.state.roster, agent);
}

function slotsOf(session: Session, lane?: string, provider?: string, task?: string) {
  const turn = session.turn();
  const slots = leasesOf(turn, backlogOf(turn)).filter(
    (lease) =>
      lease.agent === (lane ?? lease.agent) &&
      lease.provider === (provider ?? lease.provider) &&
      lease.task === (task ?? lease.task),
  );
  return { slots, providers: providers(turn) };
}

function slotsText({ slots, providers: rows }: ReturnType<typeof slotsOf>): string {
  return lines(
    table(
      slots.map(({ agent, provider, kind, task = "", endsAt }) => [agent, provider, kind, task, `until ${endsAt}`]),
    ),
    providerLines(rows),
  );
}

function slotCommand(verb: string, summary: string, decide: typeof decideAcquire) {
  return command({
    name: `slot ${verb}`,
    summary,
    effect: "writes",
    args: ["agent"],
    doer: "agent",
    input: slotFields,
    async run({ agent, provider, task }, session) {
      const lane = laneOf(session, agent);
      await session.commit((turn) => decide(turn, lane, provider, task));
      return slotsOf(session, lane);
    },
    text: slotsText,
  });
}

const slotList = command({
  name: "slot list",
  summary: "List every lease: claims, and slots taken by hand",
  effect: "reads",
  input: slotFields,
  run: ({ agent, provider, task }, session) => slotsOf(session, agent && laneOf(session, agent), provider, task),
  text: slotsText,
});

export const commands = [
  pulse,
  parallel,
  slotCommand("acquire", "Take a slot under a provider's cap; the lane then counts as that provider's", decideAcquire),
  slotCommand("renew", "Renew all of a lane's leases", (turn, lane) => decideRenew(turn, lane)),
  slotCommand("release", "Give back the slots that a lane took by hand", (turn, lane, _, task) =>
    decideReleaseSlots(turn, lane, task),
  ),
  slotList,
];
