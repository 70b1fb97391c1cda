import type { Session } from "../../project/session.ts";
import { basesInPlay } from "../../team/briefs/scope.ts";
import type { TeamEvent } from "../../team/events.ts";
import { waitsForDayOne } from "../../team/gates/day-one.ts";
import { runsForPlan } from "../../team/lanes/caps.ts";
import { decideGrowth, idleInstances, nextWork } from "../../team/lanes/next-work.ts";
import { decideEndlessReturns, decideLaneStart } from "../../team/lanes/outcome.ts";
import { isPaused } from "../../team/lanes/pauses.ts";
import type { LaneStart } from "../../team/lanes/state.ts";
import { nextUrgentTaskless } from "../../team/lanes/taskless.ts";
import type { LaneWork } from "../../team/lanes/work.ts";
import { decideLostRuns, decideUpkeep, decideUrgentQuestion } from "../../team/supervisor/upkeep.ts";
import type { Turn } from "../../team/turn.ts";
import type { RunningLanes } from "../lanes/running.ts";
import type { SupervisorSetup } from "./supervisor.ts";

type Choose = (turn: Turn, idle: string[]) => LaneWork | undefined;

/** Turns what the rules say should happen next into records and processes. */
export class Dispatcher {
  private readonly planned = new Map<number | undefined, number>();

  constructor(
    private readonly session: Session,
    private readonly runningLanes: RunningLanes,
    private readonly setup: SupervisorSetup,
  ) {}

  /** Makes the ledger agree with what is really running, and with the clock. */
  async reconcile(): Promise<void> {
    const runsHere = (instance: string): boolean => this.runningLanes.has(instance);
    const { peers, heldLock } = this.setup;
    const before = { lastAlive: heldLock.lastAlive, machine: peers.machine };
    await this.session.commitIfAny((turn) =>
      decideLostRuns(turn, (run) => !runsHere(run.instance) && peers.isLost(run), before),
    );
    await this.growCap();
    await this.session.commitIfAny(decideEndlessReturns);
    await this.session.commitIfAny((turn) => decideUpkeep(turn, runsHere));
    for (const base of basesInPlay(this.session)) await this.session.on(base).commitIfAny(decideUrgentQuestion);
  }

  private async growCap(): Promise<void> {
    const { options } = this.setup;
    const maxRuns = options.runsFollowPlan ? runsForPlan(this.session.state, this.planned) : 0;
    if (maxRuns <= options.maxRuns) return;
    options.maxRuns = maxRuns;
    await this.session.commit(() => [{ type: "cap.raised", maxRuns }]);
  }

  private reachable(turn: Turn): (instance: string) => boolean {
    return (instance) => !isPaused(turn, this.setup.hostChoice.of(turn.state, instance).provider);
  }

  private idle(turn: Turn): string[] {
    return idleInstances(turn, this.reachable(turn)).filter(
      (instance) => !this.runningLanes.has(instance) && this.setup.peers.runs(instance),
    );
  }

  /** One machine at a time starts runs without a task, since they commit on its base. */
  forTaskless({ state }: Turn, idle: string[]): string[] {
    const elsewhere = Object.values(state.lanes.running).some(
      ({ task, instance }) => !task && !this.runningLanes.has(instance),
    );
    return elsewhere ? [] : idle;
  }

  /** The claim and the start are one record, written before the process exists, so that a crash doubles no lane. */
  async startOne(choose: Choose): Promise<boolean> {
    const decide = (turn: Turn): { chosen?: LaneWork; start?: LaneStart; events: TeamEvent[] } => {
      const chosen = choose(turn, this.idle(turn));
      if (!chosen || waitsForDayOne(turn, chosen)) return { events: [] };
      const { host, model } = this.setup.hostChoice.of(turn.state, chosen.instance);
      return {
        chosen,
        ...decideLaneStart(turn, chosen, { host: host.name, model, machine: this.setup.peers.machine }),
      };
    };
    if (!decide(this.session.turn()).chosen) return false;
    const { chosen, start } = await this.session.decide(decide);
    if (chosen && start) this.runningLanes.launch(start, chosen);
    return chosen !== undefined;
  }

  /** Starts the next urgent run without a task, review or task, adding an instance for it if that is all that it lacks. */
  async startWork(lanes: number): Promise<boolean> {
    const choose: Choose = (turn, idle) => {
      const urgent = nextUrgentTaskless(turn, this.forTaskless(turn, idle));
      return urgent && !waitsForDayOne(turn, urgent) ? urgent : nextWork(turn, idle);
    };
    if (await this.startOne(choose)) return true;
    return (
      this.setup.peers.mayHire &&
      this.session.commitIfAny((turn) => decideGrowth(turn, this.idle(turn), lanes, this.reachable(turn)))
    );
  }
}
