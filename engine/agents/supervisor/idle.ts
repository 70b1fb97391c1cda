import { refreshStale } from "../../delivery/checks/proofs.ts";
import { loopVerdict, quickVerdict } from "../../delivery/loop/verdict.ts";
import { Failure } from "../../failure.ts";
import {
  clearable,
  decideAskWhenStuck,
  decideOutdatedQuestions,
  nextTaskless,
  unplannedBriefs,
} from "../../team/lanes/taskless.ts";
import { isOfKind } from "../../team/loop/reason.ts";
import { type EndCause, endOnVerdict, endWhenIdle } from "../../team/supervisor/ending.ts";
import type { Supervisor } from "./supervisor.ts";

/** How long the lead may seem to do nothing about stale evidence before another supervisor runs it. */
const LEAD_SILENCE_MS = 60_000;

/** What a supervisor does while no task is ready or under way. */
export class IdleCheck {
  /** The fingerprint and record number after the last `verify`, which is not repeated until one of them changes. */
  private verified?: string;
  private staleSince?: { seq: number; at: number };

  private readonly stoppedBefore: string[];

  constructor(private readonly supervisor: Supervisor) {
    this.stoppedBefore = [...supervisor.session.state.lanes.stopped];
  }

  /** Stale evidence is run again, then each reason goes to who can clear it. Gives an outcome where the run ends. */
  async look(): Promise<EndCause | undefined> {
    const { session, waker, background, runningLanes, dispatcher, reporter, periodic, setup } = this.supervisor;
    const { peers, stay } = setup;
    const { seq } = session.team.head;
    if (!(await peers.isInStep())) return undefined;
    const { verdict, reasons, fingerprint } = await quickVerdict(session);
    if (session.team.head.seq !== seq) return void waker.ring();
    const workIsOpen = session.state.tasks.size > 0;
    const tried = this.verified === `${fingerprint} ${seq}`;
    if (reasons.some((reason) => isOfKind(reason, "stale")) && !tried && !workIsOpen) {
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
      this.supervisor.hasRoom() &&
      (await dispatcher.startOne((turn, idle) => nextTaskless(turn, "fix", open, dispatcher.forTaskless(turn, idle))))
    );
    await session.team.refresh();
    if (session.team.head.seq !== seq) return void waker.ring();

    if (verdict === "STOP" && reporter.isNews(fingerprint)) {
      if (!(await peers.isInStep({ fresh: true }))) return undefined;
      const end = endOnVerdict(await loopVerdict(session));
      if (end) return end.kind === "stop" && stay ? reporter.announceStop(fingerprint) : end;
    }
    const { machine, hasCompany } = peers;
    const [cap, isBusy, stoppedBefore] = [runningLanes.cap(), periodic.isBusy(), this.stoppedBefore];
    return endWhenIdle(session.turn(), { verdict, stay, cap, isBusy, stoppedBefore, machine, hasCompany });
  }

  private async verify(fingerprint: string | undefined): Promise<void> {
    try {
      await refreshStale(this.supervisor.session, {});
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      this.supervisor.notifier.say(`Stale evidence could not be run again: ${error.message}`);
    }
    this.verified = `${fingerprint} ${this.supervisor.session.team.head.seq}`;
  }
}
