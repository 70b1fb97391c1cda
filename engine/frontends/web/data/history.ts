import { isSupervised } from "../../../project/supervision.ts";
import { briefOfTask } from "../../../team/briefs/state.ts";
import type { Stamp } from "../../../team/events.ts";
import { capsLeft } from "../../../team/lanes/spending.ts";
import { LANE_RUNS, type LaneEnd } from "../../../team/lanes/state.ts";
import { type Total, totalOf } from "../../../team/lanes/usage.ts";
import { Subject } from "../../../team/subjects.ts";
import { replayTask } from "../../../team/tasks/lookup.ts";
import { oneLine } from "../../../text.ts";
import type { LiveTeam } from "../live.ts";

export const closings = (live: LiveTeam) => live.all("task.closed", Subject.closed);

export const laneEndings = (live: LiveTeam) => live.all("lane.ended", LANE_RUNS);

export function titleOf({ session: { state } }: LiveTeam, id: string | undefined): string | undefined {
  const task = id === undefined ? undefined : (state.tasks.get(id) ?? replayTask(state, id));
  return task && oneLine(task.title, 200);
}

/** The lane runs that have ended, summed under the name that each is given. */
export function totalsBy<Key>(live: LiveTeam, keyOf: (run: LaneEnd, stamp: Stamp) => Key): Map<Key, Total> {
  const groups = new Map<Key, LaneEnd[]>();
  for (const recorded of laneEndings(live)) {
    const { event } = recorded;
    const key = keyOf(event, recorded);
    const group = groups.get(key) ?? [];
    groups.set(key, group);
    group.push(event);
  }
  return new Map([...groups].map(([key, runs]) => [key, totalOf(runs)]));
}

export function grandTotal(live: LiveTeam): Total {
  return totalOf(laneEndings(live).map(({ event }) => event));
}

/** What the latest supervisor has used of its caps. */
export function capsOf(live: LiveTeam) {
  const { state, team } = live.session;
  const runs = laneEndings(live).flatMap(({ event, at, seq }) =>
    seq > state.allowance.seq ? { ...event, at, seq } : [],
  );
  return capsLeft(state, team.store.now(), isSupervised(team.paths), runs);
}

export function totalsByBrief(live: LiveTeam): Map<number | undefined, Total> {
  return totalsBy(live, (run, { seq }) => briefOfTask(live.session.state.briefs, run, seq)?.number);
}
