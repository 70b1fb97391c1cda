import { runDueSchedules } from "../../automation/schedules/due.ts";
import { isShortOfSpares, restockOne } from "../../delivery/spares/restock.ts";
import { asFailure, Failure, failureText } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { BackgroundWork } from "../../system/background-work.ts";
import { lines } from "../../text.ts";
import { liveTasks, reportCollisions } from "../lanes/collisions.ts";
import type { Notifier } from "./notifier.ts";
import type { Peers } from "./peers.ts";
import { WorkflowKeeper } from "./workflows.ts";

const SHORTEST_LOOK_MS = 1000;
/** Schedules are defined on the base, which can move unannounced. */
const TIMETABLE_MS = 10_000;
const AFTER_TROUBLE_MS = 60_000;

type Duty = "collisions" | "schedules" | "workflows" | "spares";

/** The supervisor's duties besides dispatching and landing. Each runs in the background, so that none holds up a lane's start. */
export class PeriodicWork {
  private readonly dueAt: Record<Duty, number> = { collisions: 0, schedules: 0, workflows: 0, spares: 0 };
  /** Each gives the time before which it is not to be done again. */
  private readonly duties: Record<Duty, () => Promise<number>> = {
    collisions: () => this.lookForCollisions(),
    schedules: () => this.runSchedules(),
    workflows: () => this.continueWorkflows(),
    spares: () => this.makeSpare(),
  };
  private readonly schedules: BackgroundWork;
  private readonly workflows: WorkflowKeeper;
  private startup = true;

  constructor(
    private readonly session: Session,
    private readonly background: BackgroundWork,
    private readonly notifier: Notifier,
    private readonly peers: Peers,
    wake: () => void,
  ) {
    this.workflows = new WorkflowKeeper(session, notifier, peers);
    this.schedules = new BackgroundWork((error) => {
      if (error) this.complain("schedules", asFailure(error));
      wake();
    });
  }

  startDue(): void {
    const { background, notifier } = this;
    for (const duty of this.wanted().filter((each) => this.dueAt[each] <= Date.now()))
      background.start(duty, () => this.attempt(duty));
    const fresh = background.has("notify") ? [] : notifier.unannounced();
    if (fresh.length > 0)
      background.start("notify", () =>
        notifier.notify("question", lines(fresh.map(({ id, text, command }) => `${id}: ${text}\n${command}`))),
      );
    const question = notifier.nextToAsk();
    if (question) background.start("ask", () => notifier.ask(question));
  }

  isBusy(): boolean {
    this.startDue();
    const isUnderWay = ["ask", "notify", "schedules"].some((name) => this.background.has(name));
    return this.schedules.size > 0 || isUnderWay || this.hasWorkflows();
  }

  /** After trouble it is left for a minute, which is not waited out. */
  hasWorkflows(): boolean {
    const isSoon = this.dueAt.workflows <= Date.now() + SHORTEST_LOOK_MS;
    return this.background.has("workflows") || (isSoon && this.wanted().includes("workflows"));
  }

  nextDue(): number {
    return Math.min(...this.wanted().map((duty) => this.dueAt[duty]));
  }

  private wanted(): Duty[] {
    const { session, background, peers } = this;
    const wants: [Duty, boolean][] = [
      ["collisions", liveTasks(session).length > 1],
      ["schedules", peers.leads],
      ["workflows", peers.leads && this.workflows.hasWork()],
      ["spares", isShortOfSpares(session)],
    ];
    return wants.flatMap(([duty, wanted]) => (wanted && !background.has(duty) ? duty : []));
  }

  /** Trouble with one of these is no reason to end a night's work. */
  private async attempt(duty: Duty): Promise<void> {
    this.dueAt[duty] = await this.duties[duty]().catch((error) => {
      if (!(error instanceof Failure)) throw error;
      this.complain(duty, error);
      return Date.now() + AFTER_TROUBLE_MS;
    });
  }

  private complain(duty: Duty, failure: Failure): void {
    this.notifier.say(`Trouble with ${duty}: ${failureText(failure)}`);
  }

  /** In a large repository a look is slow, so it is given at most a twentieth of the time. */
  private async lookForCollisions(): Promise<number> {
    const started = Date.now();
    await reportCollisions(this.session);
    return Date.now() + Math.max(SHORTEST_LOOK_MS, 20 * (Date.now() - started));
  }

  private async runSchedules(): Promise<number> {
    const { startup } = this;
    this.startup = false;
    const next = await runDueSchedules(this.session, { startup, underWay: this.schedules });
    return Math.min(next ?? Infinity, Date.now() + TIMETABLE_MS);
  }

  /** One at a time, so that the end of a run waits for no more than that. */
  private async makeSpare(): Promise<number> {
    return Date.now() + ((await restockOne(this.session)) ? 0 : AFTER_TROUBLE_MS);
  }

  private async continueWorkflows(): Promise<number> {
    await this.workflows.tend();
    return Date.now() + SHORTEST_LOOK_MS;
  }
}
