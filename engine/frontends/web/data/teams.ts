import { setTimeout as sleep } from "node:timers/promises";
import { asFailure } from "../../../failure.ts";
import { isRunAlive } from "../../../project/liveness.ts";
import { isSupervised } from "../../../project/supervision.ts";
import type { Reason } from "../../../team/loop/reason.ts";
import { oneLine } from "../../../text.ts";
import type { LiveTeam } from "../live.ts";
import type { ServedTeams } from "../teams.ts";
import { stepsOf } from "./overview.ts";
import { PAGE_ROWS } from "./paging.ts";
import { waitingOf } from "./waiting.ts";

/** One team whose database is away must not hold up the others. */
const PATIENCE_MS = 1500;

/** What an absent person wants to be told of. Each has a key that stays the same for as long as it is so. */
function alertsOf(live: LiveTeam, steps: readonly Reason[]) {
  const { briefs, allowance, lanes } = live.session.state;
  const { questions, redlines } = live.cached(waitingOf);
  const isStuck = allowance.outcome === "cap" || (allowance.outcome === "wait" && questions.length === 0);
  const isLost = Object.values(lanes.running).some((run) => !isRunAlive(live.session.team, run));
  return [
    ...questions.slice(0, PAGE_ROWS).map(({ id, text }) => ({ key: id, text })),
    ...redlines
      .slice(0, PAGE_ROWS)
      .map(({ id, lane, text }) => ({ key: id, text: `${lane} stops at a red line: ${text}` })),
    ...steps.slice(0, PAGE_ROWS).map(({ fix, message }) => ({ key: fix, text: message })),
    ...briefs.list
      .filter(({ finished, closed }) => finished && !closed)
      .slice(-PAGE_ROWS)
      .map(({ number, landings, text }) => ({ key: `STOP ${number} ${landings}`, text: `STOP: ${text}` })),
    ...(isStuck ? [{ key: `ended ${allowance.seq}`, text: allowance.note ?? "" }] : []),
    ...(isLost ? [{ key: `lost ${allowance.seq}`, text: "The supervisor has died during a run." }] : []),
  ].map(({ key, text }) => ({ key, text: oneLine(text, 200) }));
}

async function glanceAt(live: LiveTeam) {
  const steps = await stepsOf(live);
  const { state, team } = live.session;
  const brief = state.briefs.list.findLast(({ closed }) => !closed);
  return {
    waiting: live.cached(waitingOf).count + steps.length,
    alerts: alertsOf(live, steps),
    supervised: isSupervised(team.paths),
    paused: state.lanes.paused,
    running: Object.values(state.lanes.running).filter((run) => isRunAlive(team, run)).length,
    open: state.tasks.size,
    brief: brief && oneLine(brief.text, 200),
  };
}

type Glance = Partial<Awaited<ReturnType<typeof glanceAt>>> & { problem?: string };

/** Every open page asks every few seconds, so this must stay cheap. */
export async function allTeams(teams: ServedTeams) {
  const glance = async (id: string): Promise<Glance> => {
    const live = await teams.get(id);
    return live.read(() => glanceAt(live));
  };
  const late = sleep<Glance>(PATIENCE_MS, { problem: "It has not answered yet." }, { ref: false });
  const rows = teams.list().map(async (team) => ({
    ...team,
    ...(await Promise.race([glance(team.id).catch((error): Glance => ({ problem: asFailure(error).message })), late])),
  }));
  return { home: teams.home?.id, rows: await Promise.all(rows) };
}
