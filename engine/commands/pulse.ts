import { presenceIn } from "../agents/hosts/presence.ts";
import { Exit } from "../failure.ts";
import type { Session } from "../project/session.ts";
import { changeSettings } from "../project/settings-file.ts";
import { acceptanceReasons } from "../team/briefs/acceptance.ts";
import { basesInPlay } from "../team/briefs/scope.ts";
import { workInHand } from "../team/lanes/leading.ts";
import { VERIFY } from "../team/loop/reason.ts";
import { type Dispatch, type PulsePlan, planPulse } from "../team/pulse/plan.ts";
import { hasRight } from "../team/roster/roles.ts";
import { startCommand } from "../team/tasks/next-step.ts";
import { isAssigned, isBeingWorked } from "../team/tasks/task.ts";
import type { Turn } from "../team/turn.ts";
import { lines, some, table } from "../text.ts";
import { command, f } from "./core/command.ts";

export function shortfallLines(shortfall: PulsePlan["shortfall"]): string[] {
  return shortfall.map(({ message, fix }) => `Shortfall: ${message} Try \`${fix}\`.`);
}

/** With nothing new to give out: who has yet to begin, or who accepts the brief, and what proves it. */
function stepInstead(turn: Turn): string | undefined {
  const { tasks, landed } = turn.state;
  const busy = tasks.filter((task) => isBeingWorked(task)).map(({ owner }) => owner);
  const idle = new Set(
    tasks.filter((task) => isAssigned(task) && !busy.includes(task.owner)).flatMap(({ owner }) => owner ?? []),
  );
  if (idle.size > 0)
    return `${some([...idle])} can begin what they were given, with \`${startCommand("<instance>")}\`.`;
  if (tasks.size > 0 || landed.count === 0) return undefined;
  const [lane] = basesInPlay(turn).flatMap((base) => acceptanceReasons({ ...turn, base }).map((each) => each.lane));
  const accepting =
    lane && hasRight(lane, "review") ? `${lane} accepts the brief, with \`${startCommand(lane)}\`. After that, ` : "";
  return `every task is closed. ${accepting}\`${VERIFY}\` runs the proofs, and says what is left.`;
}

async function runPulse(session: Session, commit: boolean) {
  const applied = (turn: Turn): PulsePlan => {
    const plan = planPulse(turn);
    return { ...plan, events: [...plan.freed, ...plan.events] };
  };
  const { shortfall, freed, ...plan } = commit ? await session.decide(applied) : planPulse(session.turn());
  const { busy, gone } = presenceIn(session.team);
  const named = new Set(plan.assignments.map(({ agent }) => agent));
  const assignments: (Dispatch & { resumed?: boolean; busy?: boolean })[] = [
    ...(gone.size > 0 ? workInHand(session.turn()) : [])
      .filter(({ agent }) => gone.has(agent) && agent !== "ceo" && !named.has(agent))
      .map((each) => ({ ...each, resumed: true })),
    ...plan.assignments.map((each) => (busy.has(each.agent) && each.agent !== "ceo" ? { ...each, busy: true } : each)),
  ];
  const leases = freed.flatMap((event) => ("task" in event ? (event.task ?? []) : []));
  const instead = assignments.length === 0 ? stepInstead(session.turn()) : undefined;
  return {
    assignments,
    shortfall,
    instead,
    freed: leases,
    committed: commit,
    pulseMinutes: session.settings.PulseMinutes,
  };
}

type PulseResult = Awaited<ReturnType<typeof runPulse>> & { stored?: boolean };

function pulseText({ assignments, shortfall, instead, freed, committed, pulseMinutes, stored }: PulseResult): string {
  return lines(
    stored && `PulseMinutes is ${pulseMinutes}.`,
    freed.length > 0 && `${committed ? "Freed" : "Would free"} the dead leases on ${freed.join(", ")}.`,
    table(
      assignments.map(({ agent, kind, task, from, returned, resumed, busy }) => [
        agent,
        kind,
        task,
        from ? `moved from ${from}` : returned ? "came back" : resumed ? "nobody is at work on it" : "",
        busy ? "(still at work; start it once it has ended)" : "",
      ]),
    ),
    shortfallLines(shortfall),
    assignments.length === 0
      ? `${instead ? "No task is left to give out" : "Nothing to dispatch"}; ${instead ?? "`teamwork loop` says what is left."}`
      : committed
        ? `Each begins with \`${startCommand("<instance>")}\`.`
        : "This is only the plan; `teamwork pulse --commit` applies it.",
  );
}

const timer = () => import("./parts/pulse-timer.ts");

command({
  name: "pulse",
  summary: "Plan who takes what next; with --commit, apply the plan and free dead leases",
  access: { effect: "records", who: "anyone", from: "box" },
  mcpTool: "destructive",
  input: () => ({
    commit: f.flag("apply the plan"),
    interval: f.limited(
      { who: "person" },
      f.optional(f.whole("store PulseMinutes, for whoever schedules the pulse", 1, 43_200)),
    ),
    tend: f.limited(
      { who: "person", effect: "runs" },
      f.flag("first run the schedules that are due, and move waiting workflow runs on"),
    ),
    every: f.limited(
      { who: "person", effect: "runs", from: "terminal" },
      f.optional(f.title("repeat --commit --tend at this interval, such as 5m, until interrupted")),
    ),
    printCron: f.limited(
      { from: "mcp" },
      f.flag("print a crontab line that does the same, every PulseMinutes or --every"),
    ),
  }),
  async run({ commit = false, interval, tend, every, printCron }, session): Promise<PulseResult | { cron: string }> {
    const seconds = every === undefined ? undefined : (await timer()).intervalOf(every);
    if (interval !== undefined) {
      changeSettings(session.team.paths, session.team.settingsFile, { PulseMinutes: interval });
      await session.commit(() => []);
    }
    if (printCron) return { cron: (await timer()).crontabLine(session, seconds ?? session.settings.PulseMinutes * 60) };
    if (seconds)
      return (await timer()).keepPulsing(session, seconds, async () => pulseText(await runPulse(session, true)));
    if (tend) await (await timer()).runDue(session);
    return { ...(await runPulse(session, commit)), stored: interval !== undefined };
  },
  exit: (result) =>
    "cron" in result || result.assignments.length > 0 || (result.stored && !result.committed) ? Exit.yes : Exit.idle,
  text: (result) => ("cron" in result ? result.cron : pulseText(result)),
});
