import type { Session } from "../../project/session.ts";
import type { TeamEvent } from "../../team/events.ts";
import { decideGrowth, idleInstances, nextWork } from "../../team/lanes/next-work.ts";
import { decideEndlessReturns, decideLaneEnd, decideLaneStart } from "../../team/lanes/outcome.ts";
import { decideResumes, isPaused } from "../../team/lanes/pauses.ts";
import type { LaneStart } from "../../team/lanes/state.ts";
import { decideAskWhenStuck, nextUrgentTaskless, unplannedBriefs, urgentReasons } from "../../team/lanes/taskless.ts";
import type { LaneWork } from "../../team/lanes/work.ts";
import { backlogOf, leaseEnd } from "../../team/tasks/backlog.ts";
import type { Decide, Turn } from "../../team/turn.ts";
import type { HostChoice } from "../hosts/choice.ts";
import type { RunningLanes } from "../lanes/running.ts";
import type { Peers } from "./peers.ts";

type Choose = (turn: Turn, idle: string[]) => LaneWork | undefined;

/** Turns what the rules say should happen next into records and processes. */
export class Dispatcher {
  private readonly session: Session;
  private readonly runningLanes: RunningLanes;
  private readonly hostChoice: HostChoice;
  private readonly peers: Peers;

  constructor(session: Session, runningLanes: RunningLanes, hostChoice: HostChoice, peers: Peers) {
    this.session = session;
    this.runningLanes = runningLanes;
    this.hostChoice = hostChoice;
    this.peers = peers;
  }

  /** Asks first without the lock, so that a tick with nothing to record costs no write. */
  async record(decide: Decide): Promise<boolean> {
    return decide(this.session.turn()).length > 0 && (await this.session.commit(decide)).length > 0;
  }

  /** Makes the ledger agree with what is really running, and with the clock. */
  async reconcile(): Promise<void> {
    await this.record((turn) => this.lostRuns(turn));
    await this.record(decideEndlessReturns);
    await this.record((turn) => {
      const runs = Object.values(turn.state.lanes.running);
      const renewalMs = (turn.settings.SlotTtlMinutes * 60_000) / 2;
      const renewals = runs.filter(
        ({ instance, at }) => this.runningLanes.has(instance) && leaseEnd(turn, instance, at) - turn.now < renewalMs,
      );
      return [
        ...renewals.map(({ instance }): TeamEvent => ({ type: "lease.renewed", instance })),
        ...(renewals.length > 0 ? [] : backlogOf(turn).freed),
        ...decideResumes(turn),
        ...decideAskWhenStuck(turn, [...unplannedBriefs(turn), ...urgentReasons(turn)]),
      ];
    });
  }

  private lostRuns(turn: Turn): TeamEvent[] {
    return Object.values(turn.state.lanes.running).flatMap(({ at, ...run }) => {
      if (this.runningLanes.has(run.instance) || !this.peers.isLost(turn, { ...run, at })) return [];
      const since = turn.state.past(run.laneRun)[0]?.seq ?? 0;
      return decideLaneEnd(turn, { ...run, ending: "lost", ms: 0 }, { since, changed: false });
    });
  }

  private reachable(turn: Turn): (instance: string) => boolean {
    return (instance) => !isPaused(turn, this.hostChoice.of(turn.state, instance).provider);
  }

  private idle(turn: Turn): string[] {
    return idleInstances(turn, this.reachable(turn)).filter(
      (instance) => !this.runningLanes.has(instance) && this.peers.runs(instance),
    );
  }

  /** One machine at a time takes turns, since they commit on its base. */
  forTaskless({ state }: Turn, idle: string[]): string[] {
    const elsewhere = Object.values(state.lanes.running).some(
      ({ task, instance }) => !task && !this.runningLanes.has(instance),
    );
    return elsewhere ? [] : idle;
  }

  /** The claim and the start are one record, written before the process exists, so that a crash doubles no lane. */
  async startOne(choose: Choose): Promise<boolean> {
    const decide = (turn: Turn): { job?: LaneWork; start?: LaneStart; events: TeamEvent[] } => {
      const job = choose(turn, this.idle(turn));
      if (!job) return { events: [] };
      const { host, model } = this.hostChoice.of(turn.state, job.instance);
      return { job, ...decideLaneStart(turn, job, { host: host.name, model, machine: this.peers.machine }) };
    };
    if (!decide(this.session.turn()).job) return false;
    const { job, start } = await this.session.decide(decide);
    if (job && start) this.runningLanes.launch(start, job);
    return job !== undefined;
  }

  /** Starts the next pressing turn, review or task, adding an instance for it if that is all that it lacks. */
  async startWork(lanes: number): Promise<boolean> {
    const choose: Choose = (turn, idle) =>
      nextUrgentTaskless(turn, this.forTaskless(turn, idle)) ?? nextWork(turn, idle);
    if (await this.startOne(choose)) return true;
    return (
      this.peers.mayHire && this.record((turn) => decideGrowth(turn, this.idle(turn), lanes, this.reachable(turn)))
    );
  }
}
