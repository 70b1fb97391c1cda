import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { unlinkedEnvNotes } from "../../delivery/checks/linked-files.ts";
import { asFailure, refusal } from "../../failure.ts";
import { StaleCache } from "../../ledger/record.ts";
import type { Session } from "../../project/session.ts";
import { stopRequest } from "../../project/supervision.ts";
import { BackgroundWork } from "../../system/background-work.ts";
import { capsText } from "../../team/lanes/caps.ts";
import { nextDelivery } from "../../team/lanes/mail.ts";
import { nextResume } from "../../team/lanes/pauses.ts";
import { type EndCause, endAtOnce } from "../../team/supervisor/ending.ts";
import type { HostChoice } from "../hosts/choice.ts";
import { RunningLanes } from "../lanes/running.ts";
import type { LaneSandbox } from "../lanes/sandbox.ts";
import { Dispatcher } from "./dispatcher.ts";
import { Examiner } from "./examiner.ts";
import { Follower } from "./follower.ts";
import { IdleCheck } from "./idle.ts";
import { Lander } from "./lander.ts";
import type { SupervisorLock } from "./lock.ts";
import { Notifier } from "./notifier.ts";
import type { Options } from "./options.ts";
import type { Peers } from "./peers.ts";
import { PeriodicWork } from "./periodic.ts";
import { Reporter, type SupervisorResult } from "./reporter.ts";
import { Waker } from "./waker.ts";

/** Nothing tells the supervisor that a person has moved the base, so it looks now and then. */
const LONGEST_SLEEP_MS = 15_000;
const PARTING_MS = 2000;

/** What a supervisor is started with, and all of its parts share. */
export interface SupervisorSetup {
  options: Options;
  hostChoice: HostChoice;
  laneSandbox?: LaneSandbox;
  heldLock: SupervisorLock;
  peers: Peers;
  /** Go on waiting for work where a run would end. */
  stay: boolean;
  /** The label of the issues that become briefs. */
  issues?: string;
}

/**
 * Keeps a team's lanes busy until `loop` says STOP. It holds no rules and no state that matters: every tick starts
 * from the ledger, reconciles it with what is running, and only then dispatches, so it can be killed at any moment.
 */
export class Supervisor {
  readonly waker = new Waker();
  readonly notifier: Notifier;
  readonly runningLanes: RunningLanes;
  readonly dispatcher: Dispatcher;
  private readonly lander: Lander;
  readonly background: BackgroundWork;
  readonly examiner: Examiner;
  readonly periodic: PeriodicWork;
  readonly follower: Follower;
  readonly reporter: Reporter;
  private readonly idleCheck: IdleCheck;
  private interrupted = false;
  private trouble?: unknown;

  constructor(
    readonly session: Session,
    readonly setup: SupervisorSetup,
  ) {
    const onEnd = (error?: unknown): void => {
      this.trouble ??= error;
      this.waker.ring();
    };
    this.notifier = new Notifier(session);
    this.runningLanes = new RunningLanes(session, setup, onEnd);
    this.dispatcher = new Dispatcher(session, this.runningLanes, setup);
    this.lander = new Lander(session, this.notifier);
    this.background = new BackgroundWork(onEnd);
    this.examiner = new Examiner(session, this.background, this.notifier);
    this.periodic = new PeriodicWork(session, this.background, this.notifier, setup.peers, this.waker.ring);
    this.follower = new Follower(session, this.notifier, setup.issues);
    this.reporter = new Reporter(session, this.notifier, setup);
    this.idleCheck = new IdleCheck(this);
  }

  interrupt(): void {
    this.interrupted = true;
    this.waker.ring();
  }

  async run(): Promise<SupervisorResult> {
    const { paths, store } = this.session.team;
    const unwatch = store.watch(this.waker.ring);
    this.waker.watch(paths.tree, /^Settings\.json$/);
    this.waker.watch(paths.supervisor, /^Stop$/);
    const { hostChoice, laneSandbox, options } = this.setup;
    const unlinked = await unlinkedEnvNotes(this.session.team);
    for (const note of [...hostChoice.notes(), ...(laneSandbox?.notes() ?? []), ...unlinked, capsText(options)])
      this.notifier.say(note);
    try {
      laneSandbox?.lendLogins([...hostChoice.hosts.values()], options.model, (text) => this.notifier.say(text));
      await this.setup.peers.enter({
        wake: this.waker.ring,
        say: (line) => this.notifier.say(line),
        tell: (text) => this.background.start(`tell ${text}`, () => this.notifier.notify("wait", text)),
        isEnding: () => this.isToldToStop() || this.setup.heldLock.replaced,
      });
      let outcome: EndCause | undefined;
      while (!outcome) {
        outcome = await this.tick().catch((error) => this.recover(error));
        if (!outcome) await this.waker.sleepUntil(this.nextWake());
      }
      await this.runningLanes.stopAll();
      // A landing or a run that is still going is safe to abandon: the next supervisor starts it again.
      await Promise.race([this.background.settled(), sleep(PARTING_MS, undefined, { ref: false })]);
      return await this.reporter.conclude(outcome, this.follower.leftAlone);
    } catch (error) {
      await this.runningLanes.stopAll();
      await this.reporter.reportError(asFailure(error));
      throw error;
    } finally {
      await this.setup.peers.leave();
      unwatch();
      this.waker.close();
      this.notifier.close();
    }
  }

  private async recover(error: unknown): Promise<undefined> {
    if (asFailure(error).code === "no-base" && (await this.setup.peers.mayFetchBases())) return;
    if (!(error instanceof StaleCache)) throw error;
    await this.session.team.reload();
    this.waker.ring();
  }

  private async tick(): Promise<EndCause | undefined> {
    const { session, runningLanes, dispatcher, background, setup } = this;
    const { trouble } = this;
    this.trouble = undefined;
    if (trouble) throw trouble;
    if (setup.heldLock.replaced)
      throw refusal("supervisor-replaced", "Another supervisor has taken over.", "Run `teamwork status`.");
    if (this.isToldToStop()) return { kind: "stopped", why: "It was told to stop." };
    const kept = setup.heldLock.undoEdits();
    if (kept)
      this.notifier.say(`Settings do not change under a supervisor, so an edit was undone; it is kept in ${kept}`);

    await session.team.refresh();
    await dispatcher.reconcile();
    await this.notifier.follow();
    runningLanes.stopOverdue();
    runningLanes.postNotices();
    const end = endAtOnce(session.turn(), runningLanes.ended, {
      cap: runningLanes.cap(),
      machine: setup.peers.machine,
    });
    if (end) return end;

    if (setup.peers.leads) await this.examiner.startDue();
    const due = background.has("land") || !setup.peers.leads ? [] : await this.lander.due();
    if (due.length > 0) background.start("land", () => this.lander.land(due));
    while (this.hasRoom() && (await dispatcher.startWork(setup.options.lanes)));
    await setup.peers.standIn();
    this.followIfDue();
    const outcome = setup.peers.leads && this.lander.isGathering ? undefined : await this.idleCheck.look();
    await this.notifier.follow();
    if (!outcome) this.periodic.startDue();
    return outcome;
  }

  followIfDue(isEnding = false): void {
    const { follower, background, setup } = this;
    if (setup.peers.leads && follower.nextLook(isEnding) <= Date.now())
      background.start("follow", () => follower.look());
  }

  private isToldToStop(): boolean {
    return this.interrupted || existsSync(stopRequest(this.session.team.paths));
  }

  hasRoom(): boolean {
    return this.runningLanes.hasRoom() && !this.interrupted && this.setup.peers.canWork();
  }

  private nextWake(): number {
    const now = Date.now();
    const leaseCheck = now + (this.session.settings.SlotTtlMinutes * 60_000) / 4;
    const skew = now - this.session.team.store.now();
    const retries = this.background.has("land") || !this.setup.peers.leads ? [] : this.lander.nextRetry();
    return Math.min(
      now + LONGEST_SLEEP_MS,
      leaseCheck,
      this.runningLanes.startedAt + this.setup.options.maxHours * 3_600_000,
      (nextResume(this.session.turn()) ?? Infinity) + skew,
      nextDelivery(this.session.turn()) + skew,
      this.periodic.nextDue(),
      ...retries,
      this.background.has("follow") || !this.setup.peers.leads ? Infinity : this.follower.nextLook(),
    );
  }
}
