import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { asFailure, refusal } from "../../failure.ts";
import { StaleCache } from "../../ledger/stale-cache.ts";
import type { Session } from "../../project/session.ts";
import { stopRequest } from "../../project/supervision.ts";
import { Chores } from "../../system/background-work.ts";
import { capsText } from "../../team/lanes/caps.ts";
import { hostTrouble } from "../../team/lanes/false-starts.ts";
import { nextDelivery } from "../../team/lanes/mail.ts";
import { nextResume } from "../../team/lanes/pauses.ts";
import type { Outfit } from "../hosts/choice.ts";
import { Crew } from "../lanes/running.ts";
import type { Confinement } from "../lanes/sandbox.ts";
import { Dispatcher } from "./dispatcher.ts";
import { Lull } from "./idle.ts";
import { Lander } from "./lander.ts";
import type { Post } from "./lock.ts";
import { Person } from "./notifier.ts";
import type { Options } from "./options.ts";
import type { Fleet } from "./peers.ts";
import { Rounds } from "./periodic.ts";
import { type Ending, Endings, type Outcome } from "./reporter.ts";
import { Alarm } from "./waker.ts";

/** Nothing tells the supervisor that a person has moved the base, so it looks now and then. */
const LONGEST_SLEEP_MS = 15_000;
const PARTING_MS = 2000;

export interface Charge {
  options: Options;
  outfit: Outfit;
  confinement?: Confinement;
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
  private readonly person: Person;
  private readonly crew: Crew;
  private readonly dispatcher: Dispatcher;
  private readonly lander: Lander;
  private readonly chores: Chores;
  private readonly rounds: Rounds;
  private readonly endings: Endings;
  private readonly lull: Lull;
  private interrupted = false;
  private trouble?: unknown;

  constructor(session: Session, charge: Charge) {
    this.session = session;
    this.charge = charge;
    const onEnd = (error?: unknown): void => {
      this.trouble ??= error;
      this.alarm.ring();
    };
    this.person = new Person(session);
    this.crew = new Crew(session, charge, onEnd);
    this.dispatcher = new Dispatcher(session, this.crew, charge.outfit, charge.fleet);
    this.lander = new Lander(session, this.person);
    this.chores = new Chores(onEnd);
    this.rounds = new Rounds(session, this.chores, this.person, charge.fleet, this.alarm.ring);
    this.endings = new Endings(session, this.person, charge.outfit, charge.fleet);
    const { alarm, chores, crew, dispatcher, endings, person, rounds } = this;
    const parts = { alarm, chores, crew, dispatcher, endings, person, rounds };
    this.lull = new Lull(session, { ...parts, ...charge, hasRoom: () => this.hasRoom() });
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
    const { outfit, confinement, options } = this.charge;
    for (const note of [...outfit.notes(), ...(confinement?.notes() ?? []), capsText(options)]) this.person.say(note);
    try {
      confinement?.lendLogins([...outfit.hosts.values()], options.model, (text) => this.person.say(text));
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
    crew.police();
    const why = hostTrouble(session.state, crew.ended, charge.fleet.machine);
    if (why) return { kind: "wait", why };
    const cap = crew.cap();
    if (cap?.hard) return { kind: "cap", why: cap.note };

    const due = chores.has("land") || !charge.fleet.leads ? [] : await this.lander.due();
    if (due.length > 0) chores.start("land", () => this.lander.land(due));
    while (this.hasRoom() && (await dispatcher.startWork(charge.options.lanes)));
    const running = crew.size + Object.keys(session.state.lanes.running).length;
    const outcome = running > 0 || chores.has("land") || chores.has("verify") ? undefined : await this.lull.look();
    await this.person.follow();
    if (!outcome) this.rounds.make();
    return outcome;
  }

  private isToldToStop(): boolean {
    return this.interrupted || existsSync(stopRequest(this.session.team.paths));
  }

  private hasRoom(): boolean {
    return this.crew.hasRoom() && !this.interrupted && this.charge.fleet.canWork();
  }

  private nextWake(): number {
    const now = Date.now();
    const leaseCheck = now + (this.session.settings.SlotTtlMinutes * 60_000) / 4;
    const skew = now - this.session.team.store.now();
    const retries = this.chores.has("land") || !this.charge.fleet.leads ? [] : this.lander.nextRetry();
    return Math.min(
      now + LONGEST_SLEEP_MS,
      leaseCheck,
      this.crew.startedAt + this.charge.options.maxHours * 3_600_000,
      (nextResume(this.session.turn()) ?? Infinity) + skew,
      nextDelivery(this.session.turn()) + skew,
      this.rounds.nextDue(),
      ...retries,
    );
  }
}
