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
export function totalsBy<Key>(live: LiveTeam, keyOf: (run: LaneEnd, at: string) => Key): Map<Key, Total> {
  const groups = new Map<Key, LaneEnd[]>();
  for (const { event, at } of laneEndings(live)) {
    const key = keyOf(event, at);
    const group = groups.get(key) ?? [];
    groups.set(key, group);
    group.push(event);
  }
  return new Map([...groups].map(([key, runs]) => [key, totalOf(runs)]));
}

export function grandTotal(live: LiveTeam): Total {
  return totalOf(laneEndings(live).map(({ event }) => event));
}
