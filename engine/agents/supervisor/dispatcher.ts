import type { Session } from "../../project/session.ts";
import type { TeamEvent } from "../../team/events.ts";
import { decideGrowth, idleInstances, nextJob } from "../../team/lanes/next-work.ts";
import { decideLaneEnd, decideLaneStart, decideTreadmills } from "../../team/lanes/outcome.ts";
import { decideResumes, isPaused } from "../../team/lanes/pauses.ts";
import type { LaneStart } from "../../team/lanes/state.ts";
import { decideEscalation, nextPressingTurn, pressingReasons, unplannedBriefs } from "../../team/lanes/taskless.ts";
import type { Job } from "../../team/lanes/work.ts";
import { backlogOf, leaseEnd } from "../../team/tasks/backlog.ts";
import type { Decide, Turn } from "../../team/turn.ts";
import type { Outfit } from "../hosts/choice.ts";
import type { Crew } from "../lanes/running.ts";
import type { Fleet } from "./peers.ts";

type Choose = (turn: Turn, idle: string[]) => Job | undefined;

/** Turns what the rules say should happen next into records and processes. */
export class Dispatcher {
  private readonly session: Session;
  private readonly crew: Crew;
  private readonly outfit: Outfit;
  private readonly fleet: Fleet;

  constructor(session: Session, crew: Crew, outfit: Outfit, fleet: Fleet) {
    this.session = session;
    this.crew = crew;
    this.outfit = outfit;
    this.fleet = fleet;
  }

  /** Asks first without the lock, so that a tick with nothing to record costs no write. */
  async record(decide: Decide): Promise<boolean> {
    return decide(this.session.turn()).length > 0 && (await this.session.commit(decide)).length > 0;
  }

  /** Makes the ledger agree with what is really running, and with the clock. */
  async reconcile(): Promise<void> {
    await this.record((turn) => this.lostRuns(turn));
    await this.record(decideTreadmills);
    await this.record((turn) => {
      const runs = Object.values(turn.state.lanes.running);
      const renewalMs = (turn.settings.SlotTtlMinutes * 60_000) / 2;
      const renewals = runs.filter(
        ({ instance, at }) => this.crew.has(instance) && leaseEnd(turn, instance, at) - turn.now < renewalMs,
      );
      return [
        ...renewals.map(({ instance }): TeamEvent => ({ type: "lease.renewed", instance })),
        ...(renewals.length > 0 ? [] : backlogOf(turn).freed),
        ...decideResumes(turn),
        ...decideEscalation(turn, [...unplannedBriefs(turn), ...pressingReasons(turn)]),
      ];
    });
  }

  private lostRuns(turn: Turn): TeamEvent[] {
    return Object.values(turn.state.lanes.running).flatMap(({ at, ...run }) => {
      if (this.crew.has(run.instance) || !this.fleet.isLost(turn, { ...run, at })) return [];
      const since = turn.state.past(run.laneRun)[0]?.seq ?? 0;
      return decideLaneEnd(turn, { ...run, ending: "lost", ms: 0 }, { since, changed: false });
    });
  }

  private reachable(turn: Turn): (instance: string) => boolean {
    return (instance) => !isPaused(turn, this.outfit.of(turn.state, instance).provider);
  }

  private idle(turn: Turn): string[] {
    return idleInstances(turn, this.reachable(turn)).filter(
      (instance) => !this.crew.has(instance) && this.fleet.runs(instance),
    );
  }

  /** One machine at a time takes turns, since they commit on its base. */
  forTurns({ state }: Turn, idle: string[]): string[] {
    const elsewhere = Object.values(state.lanes.running).some(
      ({ task, instance }) => !task && !this.crew.has(instance),
    );
    return elsewhere ? [] : idle;
  }

  /** The claim and the start are one record, written before the process exists, so that a crash doubles no lane. */
  async startOne(choose: Choose): Promise<boolean> {
    const decide = (turn: Turn): { job?: Job; start?: LaneStart; events: TeamEvent[] } => {
      const job = choose(turn, this.idle(turn));
      if (!job) return { events: [] };
      const { host, model } = this.outfit.of(turn.state, job.instance);
      return { job, ...decideLaneStart(turn, job, { host: host.name, model, machine: this.fleet.machine }) };
    };
    if (!decide(this.session.turn()).job) return false;
    const { job, start } = await this.session.decide(decide);
    if (job && start) this.crew.launch(start, job);
    return job !== undefined;
  }

  /** Starts the next pressing turn, review or task, adding an instance for it if that is all that it lacks. */
  async startWork(lanes: number): Promise<boolean> {
    const choose: Choose = (turn, idle) => nextPressingTurn(turn, this.forTurns(turn, idle)) ?? nextJob(turn, idle);
    if (await this.startOne(choose)) return true;
    return (
      this.fleet.mayHire && this.record((turn) => decideGrowth(turn, this.idle(turn), lanes, this.reachable(turn)))
    );
  }
}
