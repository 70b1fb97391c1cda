import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { jobsFolder } from "../commands/jobs.ts";
import { loopVerdict, quickVerdict } from "../commands/loop.ts";
import { refreshStale } from "../evidence/proofs.ts";
import { asFailure, Failure, refusal } from "../failure.ts";
import { StaleCache } from "../ledger/stale-cache.ts";
import type { Session } from "../project/session.ts";
import { stopRequest } from "../project/supervision.ts";
import { capReached, capsText, type Reached } from "../team/lanes/caps.ts";
import { nextDelivery } from "../team/lanes/mail.ts";
import { nextResume } from "../team/lanes/pauses.ts";
import {
  clearable,
  decideEscalation,
  decideMootQuestions,
  isStale,
  nextTurn,
  unplannedBriefs,
} from "../team/lanes/turns.ts";
import { Alarm } from "./alarm.ts";
import { Chores } from "./chores.ts";
import { Crew } from "./crew.ts";
import { Dispatcher } from "./dispatcher.ts";
import { type Ending, Endings, type Outcome } from "./endings.ts";
import { Errands } from "./errands.ts";
import type { Fleet } from "./fleet.ts";
import { Lander } from "./lander.ts";
import type { Options } from "./options.ts";
import type { Outfit } from "./outfit.ts";
import { Person } from "./person.ts";
import type { Post } from "./post.ts";
import { Rounds } from "./rounds.ts";

/** Nothing tells the supervisor that a person has moved the base, so it looks now and then. */
const LONGEST_SLEEP_MS = 15_000;
/** How long the lead may seem to do nothing about stale evidence before another supervisor runs it. */
const LEAD_SILENCE_MS = 60_000;
const PARTING_MS = 2000;

export interface Charge {
  options: Options;
  outfit: Outfit;
  post: Post;
  fleet: Fleet;
  /** Go on waiting for work where a run would end. */
  stay: boolean;
}

/**
 * Keeps a team's lanes busy until `loop` says STOP. It holds no rules and no state that matters: every tick starts
 * from the ledger, reconciles it with what is running, and only then dispatches, so it can be killed at any moment.
 */
export class Supervisor {
  private readonly session: Session;
  private readonly charge: Charge;
  private readonly alarm = new Alarm();
  private readonly startedAt = Date.now();
  private readonly person: Person;
  private readonly errands: Errands;
  private readonly crew: Crew;
  private readonly dispatcher: Dispatcher;
  private readonly lander: Lander;
  private readonly chores: Chores;
  private readonly rounds: Rounds;
  private readonly endings: Endings;
  private interrupted = false;
  private trouble?: unknown;
  /** The code and the record at which stale evidence was last run again, so that it is not tried without end. */
  private verified?: string;
  private staleSince?: { seq: number; at: number };
  /** Whoever stops a lane while this runs may be about to start it again. One stopped before is not waited for. */
  private readonly stoppedBefore: string[];

  constructor(session: Session, charge: Charge) {
    this.session = session;
    this.charge = charge;
    this.stoppedBefore = [...session.state.lanes.stopped];
    const onEnd = (error?: unknown): void => {
      this.trouble ??= error;
      this.alarm.ring();
    };
    this.person = new Person(session);
    this.errands = new Errands(session);
    this.crew = new Crew(session, charge.outfit, charge.options, charge.fleet, {
      onEnd,
      whenQuiet: (lane) => this.errands.whenQuiet(lane),
    });
    this.dispatcher = new Dispatcher(session, this.crew, charge.outfit, charge.fleet);
    this.lander = new Lander(session, this.person);
    this.chores = new Chores(onEnd);
    this.rounds = new Rounds(session, this.chores, this.person, charge.fleet);
    this.endings = new Endings(session, this.person, charge.outfit, charge.fleet);
  }

  interrupt(): void {
    this.interrupted = true;
    this.alarm.ring();
  }

  async run(): Promise<Ending> {
    const { paths, store } = this.session.team;
    const unwatch = store.watch(this.alarm.ring);
    this.alarm.watch(paths.tree, /^Settings\.json$/);
    this.alarm.watch(paths.supervisor, /^Stop$/);
    this.alarm.watch(jobsFolder(paths), /\.errand$/);
    for (const note of [...this.charge.outfit.notes(), capsText(this.charge.options)]) this.person.say(note);
    try {
      await this.charge.fleet.enter({
        wake: this.alarm.ring,
        say: (line) => this.person.say(line),
        isEnding: () => this.isToldToStop() || this.charge.post.usurped,
      });
      let outcome: Outcome | undefined;
      while (!outcome) {
        outcome = await this.tick().catch((error) => this.recover(error));
        if (!outcome) await this.alarm.sleepUntil(this.nextWake());
      }
      await this.crew.stopAll();
      // A landing or a run that is still going is safe to abandon: the next supervisor starts it again.
      await Promise.race([this.chores.settled(), sleep(PARTING_MS, undefined, { ref: false })]);
      return await this.endings.conclude(outcome);
    } catch (error) {
      await this.crew.stopAll();
      await this.endings.lament(asFailure(error));
      throw error;
    } finally {
      await this.charge.fleet.leave();
      unwatch();
      this.alarm.close();
      this.person.close();
    }
  }

  private async recover(error: unknown): Promise<undefined> {
    if (!(error instanceof StaleCache)) throw error;
    await this.session.team.reload();
    this.alarm.ring();
  }

  private async tick(): Promise<Outcome | undefined> {
    const { session, crew, dispatcher, chores, charge } = this;
    const { trouble } = this;
    this.trouble = undefined;
    if (trouble) throw trouble;
    if (charge.post.usurped)
      throw refusal("supervisor-replaced", "Another supervisor has taken over.", "Run `teamwork status`.");
    if (this.isToldToStop()) return { kind: "stopped", why: "It was told to stop." };
    const kept = charge.post.undoEdits();
    if (kept)
      this.person.say(`Settings do not change under a supervisor, so an edit was undone; it is kept in ${kept}`);

    await session.team.refresh();
    await dispatcher.reconcile();
    await this.person.follow();
    this.errands.takeUp();
    crew.police();
    const refused = crew.ended.find(({ ending }) => ending === "login-failed");
    if (refused)
      return {
        kind: "wait",
        why: `${refused.host} could not log in: ${refused.message ?? "no reason given"} Log in to it, then run this again.`,
      };
    if (this.cap()?.hard) return { kind: "cap", why: this.cap()?.note ?? "" };

    const due = chores.has("land") || !charge.fleet.leads ? [] : await this.lander.due();
    if (due.length > 0) chores.start("land", () => this.lander.land(due));
    while (this.hasRoom() && (await dispatcher.startWork(charge.options.lanes)));
    const running = crew.size + Object.keys(session.state.lanes.running).length;
    const outcome = running > 0 || chores.has("land") || chores.has("verify") ? undefined : await this.atRest();
    await this.person.follow();
    if (!outcome) this.rounds.make();
    return outcome;
  }

  private isToldToStop(): boolean {
    return this.interrupted || existsSync(stopRequest(this.session.team.paths));
  }

  private cap(): Reached | undefined {
    return capReached(this.charge.options, this.crew.ended, this.crew.usage(), Date.now() - this.startedAt);
  }

  private hasRoom(): boolean {
    return (
      this.crew.size < this.charge.options.lanes && !this.cap() && !this.interrupted && this.charge.fleet.canWork()
    );
  }

  /** No task is ready or under way: stale evidence is run again, then each reason goes to who can clear it. */
  private async atRest(): Promise<Outcome | undefined> {
    const { session, dispatcher } = this;
    const { fleet } = this.charge;
    const { seq } = session.team.head;
    if (!(await fleet.isInStep())) return undefined;
    const { verdict, reasons, fingerprint } = await quickVerdict(session);
    if (session.team.head.seq !== seq) return void this.alarm.ring();
    const workIsOpen = Object.keys(session.state.tasks).length > 0;
    const tried = this.verified === `${fingerprint} ${seq}`;
    if (reasons.some(isStale) && !tried && !workIsOpen) {
      if (this.staleSince?.seq !== seq) this.staleSince = { seq, at: Date.now() };
      if (fleet.leads || Date.now() - this.staleSince.at > LEAD_SILENCE_MS)
        this.chores.start("verify", () => this.verify(fingerprint));
      return undefined;
    }

    const open = unplannedBriefs(session.turn()).length > 0 ? [] : clearable(session.turn(), reasons, fingerprint);
    await dispatcher.record((turn) => [
      ...decideMootQuestions(turn, reasons, fingerprint),
      ...decideEscalation(turn, open),
    ]);
    while (
      this.hasRoom() &&
      (await dispatcher.startOne((turn, idle) => nextTurn(turn, "fix", open, dispatcher.forTurns(turn, idle))))
    );
    await session.team.refresh();
    if (session.team.head.seq !== seq) return void this.alarm.ring();

    if (verdict === "STOP" && this.endings.isNews(fingerprint)) {
      if (!(await fleet.isInStep({ fresh: true }))) return undefined;
      const confirmed = await loopVerdict(session);
      if (confirmed.verdict === "STOP")
        return this.charge.stay
          ? this.endings.announceStop(fingerprint)
          : { kind: "stop", why: "Everything is proved." };
      const broken = confirmed.reasons.find(({ code }) => code === "ledger-broken");
      if (broken) return { kind: "wait", why: `${broken.message} Run \`teamwork ledger verify\`.` };
    }
    const cap = this.cap();
    if (cap) return { kind: "cap", why: cap.note };
    if (this.charge.stay || this.expectsChange() || (fleet.hasCompany && verdict !== "WAIT")) return undefined;
    const stopped = session.state.lanes.stopped.map((name) => ` ${name} is stopped, until teamwork start ${name}.`);
    return { kind: "wait", why: `Only a person can go on from here.${stopped.join("")}` };
  }

  private async verify(fingerprint: string | undefined): Promise<void> {
    try {
      await refreshStale(this.session, {});
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      this.person.say(`Stale evidence could not be run again: ${error.message}`);
    }
    this.verified = `${fingerprint} ${this.session.team.head.seq}`;
  }

  /** Whether something will move without this process being started again. */
  private expectsChange(): boolean {
    const { lanes, tasks } = this.session.state;
    const heldByPerson =
      lanes.stopped.some((name) => !this.stoppedBefore.includes(name)) && Object.keys(tasks).length > 0;
    return heldByPerson || nextResume(this.session.turn()) !== undefined || this.rounds.isBusy();
  }

  private nextWake(): number {
    const now = Date.now();
    const leaseCheck = now + (this.session.settings.SlotTtlMinutes * 60_000) / 4;
    const deadline = this.startedAt + this.charge.options.maxHours * 3_600_000;
    const skew = now - this.session.team.store.now();
    const retries = this.chores.has("land") || !this.charge.fleet.leads ? [] : this.lander.nextRetry();
    return Math.min(
      now + LONGEST_SLEEP_MS,
      leaseCheck,
      deadline,
      (nextResume(this.session.turn()) ?? Infinity) + skew,
      nextDelivery(this.session.turn()) + skew,
      this.rounds.nextDue(),
      ...retries,
    );
  }
}
