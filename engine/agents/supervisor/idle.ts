import { refreshStale } from "../../delivery/checks/proofs.ts";
import { loopVerdict, quickVerdict } from "../../delivery/loop/verdict.ts";
import { Failure } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import type { BackgroundWork } from "../../system/background-work.ts";
import { hostTrouble } from "../../team/lanes/false-starts.ts";
import { nextResume } from "../../team/lanes/pauses.ts";
import {
  clearable,
  decideAskWhenStuck,
  decideOutdatedQuestions,
  isStale,
  nextTaskless,
  unplannedBriefs,
} from "../../team/lanes/taskless.ts";
import type { RunningLanes } from "../lanes/running.ts";
import type { Dispatcher } from "./dispatcher.ts";
import type { Notifier } from "./notifier.ts";
import type { Peers } from "./peers.ts";
import type { PeriodicWork } from "./periodic.ts";
import type { EndCause, Reporter } from "./reporter.ts";
import type { Waker } from "./waker.ts";

/** How long the lead may seem to do nothing about stale evidence before another supervisor runs it. */
const LEAD_SILENCE_MS = 60_000;

interface Parts {
  waker: Waker;
  background: BackgroundWork;
  runningLanes: RunningLanes;
  dispatcher: Dispatcher;
  reporter: Reporter;
  peers: Peers;
  notifier: Notifier;
  periodic: PeriodicWork;
  stay: boolean;
  hasRoom(): boolean;
}

/** What a supervisor does while no task is ready or under way. */
export class IdleCheck {
  private readonly session: Session;
  private readonly parts: Parts;
  /** The code and the record at which stale evidence was last run again, so that it is not tried without end. */
  private verified?: string;
  private staleSince?: { seq: number; at: number };
  /** Whoever stops a lane while this runs may be about to start it again. One stopped before is not waited for. */
  private readonly stoppedBefore: string[];

  constructor(session: Session, parts: Parts) {
    this.session = session;
    this.parts = parts;
    this.stoppedBefore = [...session.state.lanes.stopped];
  }

  /** Stale evidence is run again, then each reason goes to who can clear it. Gives an outcome where the run ends. */
  async look(): Promise<EndCause | undefined> {
    const { session } = this;
    const { waker, background, runningLanes, dispatcher, reporter, peers, hasRoom, stay } = this.parts;
    const { seq } = session.team.head;
    if (!(await peers.isInStep())) return undefined;
    const { verdict, reasons, fingerprint } = await quickVerdict(session);
    if (session.team.head.seq !== seq) return void waker.ring();
    const workIsOpen = session.state.tasks.size > 0;
    const tried = this.verified === `${fingerprint} ${seq}`;
    if (reasons.some(isStale) && !tried && !workIsOpen) {
      if (this.staleSince?.seq !== seq) this.staleSince = { seq, at: Date.now() };
      if (peers.leads || Date.now() - this.staleSince.at > LEAD_SILENCE_MS)
        background.start("verify", () => this.verify(fingerprint));
      return undefined;
    }

    const open = unplannedBriefs(session.turn()).length > 0 ? [] : clearable(session.turn(), reasons, fingerprint);
    await dispatcher.record((turn) => [
      ...decideOutdatedQuestions(turn, reasons, fingerprint),
      ...decideAskWhenStuck(turn, open),
    ]);
    while (
      hasRoom() &&
      (await dispatcher.startOne((turn, idle) => nextTaskless(turn, "fix", open, dispatcher.forTaskless(turn, idle))))
    );
    await session.team.refresh();
    if (session.team.head.seq !== seq) return void waker.ring();

    if (verdict === "STOP" && reporter.isNews(fingerprint)) {
      if (!(await peers.isInStep({ fresh: true }))) return undefined;
      const confirmed = await loopVerdict(session);
      if (confirmed.verdict === "STOP")
        return stay ? reporter.announceStop(fingerprint) : { kind: "stop", why: "Everything is proved." };
      const broken = confirmed.reasons.find(({ code }) => code === "ledger-broken");
      if (broken) return { kind: "wait", why: `${broken.message} Run \`teamwork ledger verify\`.` };
    }
    const cap = runningLanes.cap();
    if (cap) return { kind: "cap", why: cap.note };
    const why = this.expectsChange() ? undefined : hostTrouble(session.state, [], peers.machine, true);
    if (why) return { kind: "wait", why };
    if (stay || this.expectsChange() || (peers.hasCompany && verdict !== "WAIT")) return undefined;
    const stopped = session.state.lanes.stopped.map((name) => ` ${name} is stopped, until teamwork start ${name}.`);
    return { kind: "wait", why: `Only a person can go on from here.${stopped.join("")}` };
  }

  private async verify(fingerprint: string | undefined): Promise<void> {
    try {
      await refreshStale(this.session, {});
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      this.parts.notifier.say(`Stale evidence could not be run again: ${error.message}`);
    }
    this.verified = `${fingerprint} ${this.session.team.head.seq}`;
  }

  /** Whether something will move without this process being started again. */
  private expectsChange(): boolean {
    const { lanes, tasks } = this.session.state;
    const heldByPerson = lanes.stopped.some((name) => !this.stoppedBefore.includes(name)) && tasks.size > 0;
    return heldByPerson || nextResume(this.session.turn()) !== undefined || this.parts.periodic.isBusy();
  }
}
