import { HOST_NAMES } from "../../../agents/hosts/host.ts";
import { resolveOptions } from "../../../agents/supervisor/options.ts";
import { type BriefRow, briefRows } from "../../../commands/parts/brief-rows.ts";
import { isSupervised } from "../../../project/supervision.ts";
import { findProgram } from "../../../system/process/programs.ts";
import { findBrief } from "../../../team/briefs/lookup.ts";
import { briefOfTask } from "../../../team/briefs/state.ts";
import type { Task } from "../../../team/tasks/task.ts";
import { oneLine } from "../../../text.ts";
import type { LiveTeam } from "../live.ts";
import { closings, totalsByBrief } from "./history.ts";
import { pageOf, type Query } from "./paging.ts";
import { criteriaRows } from "./proofs.ts";
import { waitingOf } from "./waiting.ts";

const rowsOf = ({ session }: LiveTeam): Promise<BriefRow[]> => briefRows(session);

/** The open ones first, then those that have closed, the latest first. */
export function tasksOfBrief(live: LiveTeam, number: number): Task[] {
  const { tasks, briefs } = live.session.state;
  const closed = closings(live).filter(({ event, seq }) => briefOfTask(briefs, event, seq)?.number === number);
  return [
    ...tasks.filter((task) => briefOfTask(briefs, task)?.number === number),
    ...closed.reverse().map(({ event: { approval: _, ...event } }) => ({ ...event, id: event.task })),
  ];
}

/** Only a web address becomes a link. */
function shown({ pull, ...row }: BriefRow) {
  return { ...row, pull: pull && /^https?:\/\//.test(pull.url) ? { url: pull.url, number: pull.number } : undefined };
}

export async function briefs(live: LiveTeam, query: Query) {
  const rows = await live.cached(rowsOf);
  const { state } = live.session;
  const totals = totalsByBrief(live);
  return pageOf(rows.toReversed(), query, (row) => ({
    ...shown(row),
    text: oneLine(row.text, 200),
    open: row.closed ? 0 : state.tasks.count((task) => briefOfTask(state.briefs, task)?.number === row.number),
    total: totals.get(row.number),
  }));
}

export async function brief(live: LiveTeam, query: Query) {
  const { number, plan } = findBrief(live.session.state, Number(query.id) || 0);
  const row = (await live.cached(rowsOf))[number - 1] as BriefRow;
  return {
    ...shown(row),
    question: live.cached(waitingOf).questions.find((each) => each.plan === number),
    changes: plan?.changes,
    criteria: pageOf(await criteriaRows(live, number), { page: query.criteria }, (each) => each),
    tasks: pageOf(tasksOfBrief(live, number), query, ({ id, title, status, owner, role, deps }) => ({
      ...{ id, title: oneLine(title, 200), status, owner, role, deps: deps.slice(0, 5) },
    })),
    total: totalsByBrief(live).get(number),
  };
}

/** What the form for a new brief offers. A lane command is never shown or set here, only used again. */
export function start({ session: { team, settings, caller } }: LiveTeam) {
  const { options } = resolveOptions(team.paths, {});
  const isThere = (name: string) => (name === "command" ? options.host === name : findProgram(name, caller.env));
  const { host, model, lanes, laneMinutes, maxRuns, maxHours, maxUsd, maxTokens } = options;
  return {
    supervised: isSupervised(team.paths),
    base: settings.Base,
    remote: settings.Remote.Name,
    hosts: HOST_NAMES.filter(isThere),
    host,
    model,
    caps: { lanes, laneMinutes, maxRuns, maxHours, maxUsd, maxTokens },
  };
}
