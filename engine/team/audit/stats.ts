import type { Stamp, TeamEvent } from "../events.ts";
import type { Slice } from "../slice.ts";

/** In seconds. What was not measured is null. */
export interface Spread {
  count: number;
  median: number | null;
  p90: number | null;
  mean: number | null;
}

interface LaneUse {
  lane: string;
  done: number;
  reviews: number;
  busySeconds: number;
  /** The share of its time on the roster in which it held work or a review. */
  use: number;
}

interface Stats {
  tasks: { open: number; done: number; dropped: number };
  /** From added to done. */
  leadTime: Spread;
  /** From submitted to a reviewer's claim or verdict. */
  reviewWait: Spread;
  /** The share of reviewed tasks that failed a review. */
  reworkRate: number | null;
  reviewed: number;
  reworked: number;
  lanes: LaneUse[];
}

function spreadOf(milliseconds: readonly number[]): Spread {
  const sorted = Float64Array.from(milliseconds).sort();
  const count = sorted.length;
  if (count === 0) return { count, median: null, p90: null, mean: null };
  const at = (index: number): number => (sorted[index] ?? 0) / 1000;
  return {
    count,
    median: (at(Math.floor((count - 1) / 2)) + at(Math.floor(count / 2))) / 2,
    p90: at(Math.ceil(count * 0.9) - 1),
    mean: Math.round(sorted.reduce((sum, each) => sum + each, 0) / count) / 1000,
  };
}

/** The time during which at least one thing was going on. */
interface Stopwatch {
  going: number;
  since: number;
  total: number;
}

const newStopwatch = (): Stopwatch => ({ going: 0, since: 0, total: 0 });

function start(watch: Stopwatch, time: number): void {
  if (watch.going++ === 0) watch.since = time;
}

function stop(watch: Stopwatch, time: number): void {
  if (--watch.going === 0) watch.total += time - watch.since;
}

function elapsed({ going, since, total }: Stopwatch, now: number): number {
  return total + (going > 0 ? now - since : 0);
}

interface LaneTally {
  present: Stopwatch;
  busy: Stopwatch;
  done: number;
  reviews: number;
}

interface OpenTaskTally {
  added: number;
  owner?: string;
  /** The lane that is at it now: its owner, or a reviewer. */
  active?: string;
  waitingSince?: number;
  verdict?: "passed" | "failed";
}

/** Takes the records in order, and holds only the open tasks and one number for each measurement. */
export class Tally {
  private readonly open = new Map<string, OpenTaskTally>();
  private readonly lanes = new Map<string, LaneTally>();
  private readonly leadTimes: number[] = [];
  private readonly waits: number[] = [];
  private readonly counts = { dropped: 0, reviewed: 0, reworked: 0 };
  private time = 0;

  /** Carries on from where the tally that gave this text stood. */
  static unpack(text: string): Tally {
    const { open, lanes, ...rest } = JSON.parse(text);
    return Object.assign(new Tally(), rest, { open: new Map(open), lanes: new Map(lanes) });
  }

  pack(): string {
    return JSON.stringify({ ...this, open: [...this.open], lanes: [...this.lanes] });
  }

  add({ at, events }: Pick<Stamp, "at"> & { events: readonly TeamEvent[] }): void {
    // A clock that was set back must not make a time negative.
    this.time = Math.max(this.time, Date.parse(at));
    for (const event of events) {
      if (event.type === "instance.joined") start(this.lane(event.instance).present, this.time);
      else if (event.type === "instance.retired") stop(this.lane(event.instance).present, this.time);
      else if (event.type === "task.added") this.open.set(event.task, { added: this.time });
      else {
        const task = "task" in event && typeof event.task === "string" && this.open.get(event.task);
        if (task) this.follow(task, event);
      }
    }
  }

  /** With no task open the clocks stop at the last record, so that a finished team's figures stay as they were. */
  read(now: number): Stats {
    const end = this.open.size > 0 ? Math.max(now, this.time) : this.time;
    const { dropped, reviewed, reworked } = this.counts;
    return {
      tasks: { open: this.open.size, done: this.leadTimes.length, dropped },
      leadTime: spreadOf(this.leadTimes),
      reviewWait: spreadOf(this.waits),
      reworkRate: reviewed > 0 ? reworked / reviewed : null,
      reviewed,
      reworked,
      lanes: [...this.lanes].map(([lane, { present, busy, done, reviews }]) => {
        const use = Math.min(1, elapsed(busy, end) / Math.max(1, elapsed(present, end)));
        return { lane, done, reviews, busySeconds: elapsed(busy, end) / 1000, use };
      }),
    };
  }

  private lane(name: string): LaneTally {
    const lane = this.lanes.get(name) ?? { present: newStopwatch(), busy: newStopwatch(), done: 0, reviews: 0 };
    this.lanes.set(name, lane);
    return lane;
  }

  private hand(task: OpenTaskTally, to?: string): void {
    if (task.active) stop(this.lane(task.active).busy, this.time);
    if (to) start(this.lane(to).busy, this.time);
    task.active = to;
  }

  private endWait(task: OpenTaskTally): void {
    if (task.waitingSince !== undefined) this.waits.push(this.time - task.waitingSince);
    task.waitingSince = undefined;
  }

  private follow(task: OpenTaskTally, event: TeamEvent): void {
    switch (event.type) {
      case "task.claimed":
        task.owner = event.lane;
        this.hand(task, task.owner);
        break;
      case "task.checking":
      case "task.returned":
        this.hand(task, task.owner);
        break;
      case "task.submitted":
        task.waitingSince = this.time;
        this.hand(task);
        break;
      case "task.released":
      case "task.blocked":
      case "review.released":
        this.hand(task);
        break;
      case "review.claimed":
        this.endWait(task);
        this.hand(task, event.reviewer);
        break;
      case "review.ruled":
        this.endWait(task);
        this.hand(task);
        this.lane(event.reviewer).reviews++;
        if (task.verdict === undefined) this.counts.reviewed++;
        if (event.result === "fail" && task.verdict !== "failed") this.counts.reworked++;
        if (task.verdict !== "failed") task.verdict = event.result === "fail" ? "failed" : "passed";
        break;
      case "task.closed":
        this.hand(task);
        this.open.delete(event.task);
        if (event.how === "imported") break;
        if (event.status === "dropped") this.counts.dropped++;
        else this.leadTimes.push(this.time - task.added);
        if (event.status === "done" && event.owner) this.lane(event.owner).done++;
    }
  }
}

/** Not a part of the team's state, since it grows with history and only `stats` reads it. */
export const tally: Slice<Tally> = {
  initial: () => new Tally(),
  packing: { pack: (state) => state.pack(), unpack: Tally.unpack },
  on: {},
  onRecord: (state, record) => state.add(record),
};
