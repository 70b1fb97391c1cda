import { recordMerges } from "../../delivery/briefs/close.ts";
import { loopVerdict, quickVerdict } from "../../delivery/loop/verdict.ts";
import { verifyBase } from "../../delivery/loop/verify.ts";
import { Failure, failureText } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { decideHireAcceptor } from "../../team/briefs/acceptance.ts";
import { basesInPlay, hasOpenTasks, isOn } from "../../team/briefs/scope.ts";
import { stalenessOf } from "../../team/checks/outdated.ts";
import { dayOneOf } from "../../team/gates/day-one.ts";
import {
  clearable,
  decideAskWhenStuck,
  decideOutdatedQuestions,
  nextTaskless,
  unplannedBriefs,
} from "../../team/lanes/taskless.ts";
import { personSteps } from "../../team/loop/person-reasons.ts";
import { isForEngine, READ_CI, type Reason } from "../../team/loop/reason.ts";
import { judgeAll, type LoopVerdict } from "../../team/loop/verdict.ts";
import {
  type EndCause,
  endAtRest,
  endOnVerdict,
  endWhenBehindHost,
  endWhenIdle,
  isLeftAlone,
} from "../../team/supervisor/ending.ts";
import { isStopWanted } from "../../team/workflows/supervised.ts";
import { lines } from "../../text.ts";
import type { Supervisor } from "./supervisor.ts";

/** How long the lead may seem to do nothing about stale evidence before another supervisor runs it. */
const LEAD_SILENCE_MS = 60_000;

/** What a supervisor does on a base where no lane is at work, and whether it ends once that is so on all. */
export class IdleCheck {
  /** By base: how things stood at its last `verify`, which is not repeated until that changes. */
  private readonly verified = new Map<string, string>();
  private staleSince?: { seq: number; at: number };
  private readonly stoppedBefore: string[];
  private told: string[] = [];

  constructor(private readonly supervisor: Supervisor) {
    this.stoppedBefore = [...supervisor.session.state.lanes.stopped];
  }

  /** Gives an outcome where the run ends. */
  async look(): Promise<EndCause | undefined> {
    const { session, waker, background, runningLanes, periodic, follower, examiner, setup } = this.supervisor;
    const { peers, stay } = setup;
    const running = Object.values(session.state.lanes.running);
    const bases = basesInPlay(session).map((base) => session.on(base));
    const isQuiet = running.length + runningLanes.size === 0;
    const idle = bases.filter(
      (own) =>
        !background.has(`verify ${own.base.name}`) &&
        !examiner.isAt(own.base.name) &&
        (isQuiet || (bases.length > 1 && !running.some((run) => isOn(own.turn(), run)))),
    );
    if (idle.length === 0 || background.has("land") || (peers.leads && !follower.hasLooked)) return undefined;
    // A workflow that is between two steps may be about to add a task, so nothing is proved or declared done yet.
    if (periodic.hasWorkflows() && !hasOpenTasks(session.turn()) && !stay && isStopWanted(session.state))
      return undefined;
    const { seq } = session.team.head;
    if (!(await peers.isInStep())) return undefined;
    await recordMerges(session);
    const verdicts: LoopVerdict[] = [];
    for (const own of idle) {
      const found = session.team.head.seq === seq ? await this.lookAt(own) : undefined;
      if (found && "kind" in found) return found;
      if (found) verdicts.push(found);
    }
    await session.team.refresh();
    if (session.team.head.seq !== seq) return void waker.ring();
    if (!isQuiet || verdicts.length < bases.length || background.has("follow")) return undefined;

    const { verdict, reasons } = judgeAll(verdicts);
    if (stay && peers.leads) this.tellPerson(reasons);
    if (!stay && peers.leads && !follower.isSettled) return void this.supervisor.followIfDue(true);
    const unfinished = stay
      ? undefined
      : (endWhenBehindHost(session.state, follower.trouble) ?? endAtRest(session.turn()));
    if (unfinished) return unfinished;
    if (verdict === "STOP" && !stay && session.state.tracker.wanted.length === 0) {
      if (!(await peers.isInStep({ fresh: true }))) return undefined;
      const end = endOnVerdict(await loopVerdict(session));
      if (end) return end;
    }
    const { machine, hasCompany } = peers;
    const [cap, isBusy, stoppedBefore] = [runningLanes.cap(), periodic.isBusy(), this.stoppedBefore];
    return endWhenIdle(session.turn(), { verdict, stay, cap, isBusy, stoppedBefore, machine, hasCompany });
  }

  /** The engine clears what it can, then each reason goes to who can clear it. Gives the verdict where nothing was started. */
  private async lookAt(session: Session): Promise<LoopVerdict | EndCause | undefined> {
    const { background, dispatcher, reporter, setup } = this.supervisor;
    const { peers, stay } = setup;
    const base = session.base.name;
    if (isLeftAlone(session.turn(), setup.issues !== undefined)) return { verdict: "STOP", reasons: [] };
    const { seq } = session.team.head;
    const quick = await quickVerdict(session, { base });
    const { verdict, reasons, fingerprint } = quick;
    if (session.team.head.seq !== seq) return undefined;
    const { stage } = dayOneOf(session.turn()) ?? {};
    if (stage === "due") return undefined;
    if (stage === "asked") return { verdict: "WAIT", reasons };
    const stale = reasons.filter(isForEngine);
    const mark = stalenessOf(session.turn(), quick.commit, stale);
    if (stale.length === 0) this.verified.delete(base);
    if (stale.length > 0 && this.verified.get(base) !== mark && !hasOpenTasks(session.turn())) {
      if (this.staleSince?.seq !== seq) this.staleSince = { seq, at: Date.now() };
      if (peers.leads || Date.now() - this.staleSince.at > LEAD_SILENCE_MS)
        background.start(`verify ${base}`, () => this.verify(session, stale, mark));
      return undefined;
    }
    const open = unplannedBriefs(session.turn()).length > 0 ? [] : clearable(session.turn(), reasons, fingerprint);
    if (peers.mayHire && (await session.commitIfAny(decideHireAcceptor))) return undefined;
    await session.commitIfAny((turn) => [
      ...decideOutdatedQuestions(turn, reasons, fingerprint),
      ...decideAskWhenStuck(turn, open),
    ]);
    while (
      this.supervisor.hasRoom() &&
      (await dispatcher.startOne((turn, idle) =>
        nextTaskless({ ...turn, base }, "fix", open, dispatcher.forTaskless(turn, idle)),
      ))
    );

    // A run on one base reports as it ends. Any other STOP is reported as it comes.
    const isAlone = !stay && session.state.briefBranches.length === 0;
    if (verdict !== "STOP" || isAlone || !reporter.isNews(session, quick)) return quick;
    if (!(await peers.isInStep({ fresh: true }))) return undefined;
    const proved = await loopVerdict(session, { base });
    const end = endOnVerdict(proved);
    if (end?.kind !== "stop") return end ?? proved;
    await reporter.announceStop(session, proved);
    return proved;
  }

  /** A supervisor that stays writes no closing note, so it says once what only the person can do. */
  private tellPerson(reasons: readonly Reason[]): void {
    const { notifier, background } = this.supervisor;
    const steps = personSteps(reasons);
    const fresh = steps.filter(({ fix }) => !this.told.includes(fix));
    this.told = steps.map(({ fix }) => fix);
    if (fresh.length === 0) return;
    for (const { message, fix } of fresh) for (const line of [message, `Next: ${fix}`]) notifier.say(line);
    const text = lines(fresh.map(({ message, fix }) => `${message}\n${fix}`));
    background.start(`tell ${text}`, () => notifier.notify("wait", text));
  }

  private async verify(session: Session, due: readonly Reason[], mark: string): Promise<void> {
    try {
      await verifyBase(session, {});
      if (due.some(({ fix }) => fix === READ_CI))
        await (await import("../../delivery/remote/ci.ts")).readCi(
          session,
          session.settings.RunTimeoutMinutes * 60_000,
        );
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      this.supervisor.notifier.say(`The checks could not be run: ${failureText(error)}`);
    }
    this.verified.set(session.base.name, mark);
  }
}
