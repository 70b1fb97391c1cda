import { leadSteps } from "../../engine/team/lanes/leading.ts";
import { decideGrowth, idleInstances, landable, nextWork } from "../../engine/team/lanes/next-work.ts";
import { clearable, nextTaskless, nextUrgentTaskless } from "../../engine/team/lanes/taskless.ts";
import { isForEngine } from "../../engine/team/loop/reason.ts";
import { decideUpkeep } from "../../engine/team/supervisor/upkeep.ts";
import { findCycle } from "../../engine/team/tasks/graph.ts";
import { depId, isInProgress, workerOn } from "../../engine/team/tasks/task.ts";
import { MINUTE } from "../support/memory-team.ts";

/** Holds a `World` to the design's promises. It keeps books of its own from the records, and trusts no slice for them. */
export class Referee {
  read = 0;
  tasks = new Map();
  overrides = new Set();
  retired = new Set();
  lastHeard = new Map();
  provedAt = -1;
  landedAt = 0;
  /** An approved task that waits for another to land may give up its room in the lane. */
  waited = new Set();

  /** `seen` counts each kind of event, to show that a run was not idle. */
  constructor(world, seen) {
    this.seen = seen;
    this.world = world;
  }

  /** The promises that the records since the last call, or the state after them, do not keep. */
  broken() {
    const promises = [];
    for (const line of this.world.ledger.slice(this.read)) {
      const record = JSON.parse(line);
      this.read++;
      for (const event of record.events) {
        const kind = event.reason === "its lease ended" ? "lease.ended" : (event.how ?? event.type);
        this.seen[kind] = (this.seen[kind] ?? 0) + 1;
        promises.push(this.ofEvent(event, record));
        this.enter(event, record);
      }
      this.lastHeard.set(record.by, record.now);
    }
    return [...promises, this.ofState()].flatMap((each) => Object.keys(each).filter((promise) => !each[promise]));
  }

  ofEvent(event, { by, now, events }) {
    const task = this.tasks.get(event.task);
    const isOpen = (dep) => this.tasks.get(depId(dep))?.closed === undefined;
    const leaseIsOver = (lane, since) =>
      this.retired.has(lane) || now >= Math.max(since, this.lastHeard.get(lane) ?? since) + this.leaseMs;
    const lapsed = event.reason === "its lease ended";
    switch (event.type) {
      case "task.added":
        return { "no id is given twice": task === undefined };
      case "task.assigned":
      case "task.claimed":
        return {
          "a closed task stays closed": !task.closed,
          "one claim has one winner": !task.working || task.holder === event.lane || event.reason !== undefined,
        };
      case "task.released":
        return {
          "a release affects only the holder that it names": event.lane === task.holder,
          "no lease ends early": !lapsed || leaseIsOver(task.holder, task.since),
        };
      case "task.submitted":
        return { "only the holder submits": by === task.holder };
      case "review.claimed":
        return { "one review has one reviewer": task.commit !== undefined && task.reviewer === undefined };
      case "review.released":
        return { "no lease ends early": !lapsed || leaseIsOver(task.reviewer, task.claimedAt) };
      case "review.ruled":
        return {
          "nobody reviews their own work": !task.authors.has(by),
          "a verdict is the claimant's, on the commit that it saw": by === task.reviewer && event.note === task.commit,
        };
      case "task.closed":
        return {
          "a task closes once": !task.closed,
          "done is proved: that commit, by enough others, after its dependencies":
            event.how !== "landed" ||
            (event.mergeCommit === task.commit &&
              task.passes.size >= (task.reviewers ?? 1) &&
              task.deps.every((dep) => dep.endsWith("@started") || !isOpen(dep))),
          "what is done unproved is an override on record":
            event.status !== "done" || event.how === "landed" || events[0].type === "override.recorded",
        };
      default:
        return {};
    }
  }

  enter(event, { by, now }) {
    const task = this.tasks.get(event.task);
    const outOfReview = { commit: undefined, reviewer: undefined, passes: new Set() };
    const held = { ...outOfReview, holder: event.lane, since: now };
    const changes = {
      "task.changed": event.changes,
      "task.assigned": { ...held, working: false },
      "task.claimed": { ...held, working: true },
      "task.released": { ...held, holder: undefined, working: false },
      "task.blocked": { ...outOfReview, working: false },
      "task.checking": outOfReview,
      "task.returned": { ...outOfReview, since: now },
      "task.submitted": { ...outOfReview, commit: event.commit },
      "review.claimed": { reviewer: event.reviewer, claimedAt: now },
      "review.released": { reviewer: undefined },
      "review.ruled": { reviewer: undefined },
      "task.closed": { closed: event.how },
    }[event.type];
    if (changes) Object.assign(task, changes);
    if (event.type === "task.added") this.tasks.set(event.task, { ...event, ...outOfReview, authors: new Set() });
    if (event.type === "task.claimed") task.authors.add(event.lane);
    if (event.type === "review.ruled" && event.result === "pass" && by.startsWith("reviewer")) task.passes.add(by);
    if (event.type === "override.recorded") this.overrides.add(event.override);
    if (event.type === "override.cleared") this.overrides.delete(event.override);
    if (event.type === "instance.retired") this.retired.add(event.instance);
    if (event.type === "instance.joined") this.retired.delete(event.instance);
    if (event.type === "criterion.checked") this.provedAt = this.read;
    if (event.how === "landed") this.landedAt = this.read;
  }

  ofState() {
    const { open, state, settings } = this.world;
    const { verdict, reasons } = this.world.loop();
    const unclosed = [...this.tasks.values()].filter(({ closed }) => !closed);
    for (const task of open)
      if (task.approval && task.deps.some((dep) => state.tasks.get(depId(dep)))) this.waited.add(task.id);
    const taking = open.filter((task) => isInProgress(task) && !this.waited.has(task.id));
    const claims = open.flatMap(({ claim }) => claim?.by ?? []);
    return {
      ...this.ofStandstill(verdict, reasons),
      "the state is what the records say":
        unclosed.length === open.length && unclosed.every(({ task, holder }) => state.tasks.get(task).owner === holder),
      "work in progress has a holder": open.filter(isInProgress).every(({ owner, holders }) => holders.includes(owner)),
      "a lane keeps to its limit": taking.every(
        ({ owner }) => taking.filter((task) => task.owner === owner).length <= settings.LaneWip,
      ),
      "a reviewer has one claim, on what is in review":
        new Set(claims).size === claims.length && open.every(({ claim, status }) => !claim || status === "review"),
      "no task waits for itself": !findCycle(
        state.tasks.all().map(({ id }) => id),
        (id) => state.tasks.get(id)?.deps ?? [],
      ),
      "every reason has a fix": reasons.every(({ fix, message }) => fix && !/undefined/.test(fix + message)),
      "STOP means nothing open, no override, and proof since the last landing":
        verdict !== "STOP" || (unclosed.length + this.overrides.size === 0 && this.provedAt > this.landedAt),
    };
  }

  /** Whenever work cannot move, something is running that will move it, or the person has been told what to do. */
  ofStandstill(verdict, reasons) {
    const { world } = this;
    const turn = world.turn("engine");
    const idle = idleInstances(turn, () => true);
    const isTold = reasons.some(({ lane }) => lane === "user");
    const isWanted = world.open.length > 0 || (verdict !== "STOP" && world.state.criteria.byId["AC-1"]);
    const steps = leadSteps(turn, reasons, new Set());
    const moves = () =>
      nextWork(turn, idle) ??
      nextUrgentTaskless(turn, idle) ??
      nextTaskless(turn, "fix", clearable(turn, reasons, world.fingerprint), idle) ??
      [landable(turn), decideGrowth(turn, idle, 4, () => true), decideUpkeep(turn, () => false)].flat()[0] ??
      (world.open.length === 0 && reasons.some(isForEngine));
    const busy = new Set(world.open.flatMap((task) => workerOn(task) ?? []));
    return {
      "a supervisor has something to start, or the person something to do": !isWanted || isTold || moves(),
      "a CEO with no lane at work has a step, or the person has": verdict === "STOP" || isTold || steps.length > 0,
      "a CEO is handed no other's command, and starts no lane that is at work": leadSteps(turn, reasons, busy).every(
        ({ next }) => !/--(by|agent) (?!ceo)/.test(next) && !busy.has(/You are ([\w-]+)/.exec(next)?.[1]),
      ),
    };
  }

  get leaseMs() {
    return this.world.settings.SlotTtlMinutes * MINUTE;
  }
}
