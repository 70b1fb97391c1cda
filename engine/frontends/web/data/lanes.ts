import { laneStatusesOf } from "../../../project/liveness.ts";
import type { LaneStatus } from "../../../team/lanes/status.ts";
import { PAGE_SIZE, pageSubject } from "../../../team/messages/state.ts";
import { USER } from "../../../team/person/state.ts";
import { redLineOn } from "../../../team/person/stops.ts";
import { findInstanceOrRetired } from "../../../team/roster/names.ts";
import type { TeamState } from "../../../team/state.ts";
import { oneLine } from "../../../text.ts";
import type { LiveTeam } from "../live.ts";
import { laneEndings, titleOf, totalsBy } from "./history.ts";
import type { Query } from "./paging.ts";

const MOST_RUNS = 30;
const MOST_MESSAGES = 10;

/** In the person's words: a lane that has nothing in hand is idle, however its last run went. */
function standingOf(state: TeamState, { agent, status, task }: LaneStatus): string {
  if (status === "running" || status === "lost") return status;
  if (redLineOn(state, agent)) return "red line";
  if (state.lanes.stopped.includes(agent)) return "stopped";
  return status === "done" || (status === "waiting" && !task) ? "idle" : status;
}

export function lanesOf(live: LiveTeam) {
  const { state, team } = live.session;
  const totals = totalsBy(live, ({ instance }) => instance);
  return laneStatusesOf(team).map((lane) => {
    const { agent, note } = lane;
    const stopped = state.lanes.stopped.includes(agent);
    const task = state.tasks.get(lane.task ?? "");
    const heldSince = task?.claim?.by === agent ? task.claim.since : task?.owner === agent && task.since;
    return {
      ...lane,
      standing: standingOf(state, lane),
      since: lane.since ?? (heldSince || undefined),
      note: stopped ? undefined : note && oneLine(note, 200),
      title: titleOf(live, lane.task),
      stopped,
      total: totals.get(agent),
    };
  });
}

/** The person's latest messages to it, of those among the team's latest. */
function messagesTo(state: TeamState, instance: string) {
  const { last, inboxes } = state.messages;
  return [last - PAGE_SIZE, last]
    .flatMap((number) => state.past(pageSubject(number)))
    .flatMap(({ event, by, at }) =>
      event.type === "message.sent" && by === USER && event.to.includes(instance)
        ? {
            number: event.message,
            at,
            text: oneLine(event.text, 300),
            read: !inboxes[instance]?.unread.includes(event.message),
          }
        : [],
    )
    .slice(-MOST_MESSAGES);
}

export function lane(live: LiveTeam, { id = "" }: Query) {
  const { state, team } = live.session;
  const name = id === "supervisor" ? id : findInstanceOrRetired(state.roster, id);
  const [running, last] = [state.lanes.running[name], state.lanes.last[name]];
  const { machine } = running ?? last ?? {};
  const ended = laneEndings(live).filter(({ event }) => event.instance === name);
  return {
    name,
    now: lanesOf(live).find(({ agent }) => agent === name),
    running,
    elsewhere: machine === team.machine?.name ? undefined : machine,
    runs: ended
      .slice(-MOST_RUNS)
      .reverse()
      .map(({ event: { laneRun, work, task, ending, ms, usd }, at }) => ({ laneRun, work, task, ending, ms, usd, at })),
    messages: messagesTo(state, name),
  };
}
