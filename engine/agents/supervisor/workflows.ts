import { noticeOfEnded, noticeOfOpen, noticeText, runsInPlay } from "../../automation/workflows/attention.ts";
import { continueWaitingRuns, otherMachine } from "../../automation/workflows/drivers.ts";
import { workflowRow } from "../../automation/workflows/rows.ts";
import { Failure, failureText } from "../../failure.ts";
import { Session } from "../../project/session.ts";
import { endedRun, wokenRuns } from "../../team/workflows/lookup.ts";
import type { WorkflowRun } from "../../team/workflows/state.ts";
import { isSafeToRepeat } from "../../team/workflows/supervised.ts";
import type { Notifier } from "./notifier.ts";
import type { Peers } from "./peers.ts";

/** Moves workflow runs on, and tells the person of each that ends, or that is cut off where only they may repeat it. */
export class WorkflowKeeper {
  private toldEnded: readonly string[];
  /** The drivers whose death the person has heard of. */
  private readonly toldLost = new Set<string | undefined>();

  constructor(
    private readonly session: Session,
    private readonly notifier: Notifier,
    private readonly peers: Peers,
  ) {
    this.toldEnded = session.state.workflows.recent;
  }

  /** Whether a run is moving, is about to, or has news. More tasks may come of it, so the supervisor stays. */
  hasWork(): boolean {
    return wokenRuns(this.session.state).length + this.driven().length + this.untold().length > 0;
  }

  async tend(): Promise<void> {
    const { team, caller } = this.session;
    const session = new Session(team, caller, { actor: "ceo" });
    await continueWaitingRuns(session);
    for (const run of this.driven().filter((each) => workflowRow(session, each).status === "lost")) {
      const { runId, driver } = run;
      // A driver that has paused or ended its run takes its heartbeat away, perhaps since the last read.
      await team.refresh();
      if (team.state.workflows.open[runId]?.driver !== driver) continue;
      await (isSafeToRepeat(team.state, runId) ? this.takeOver(session, run) : this.tellLost(run));
    }
    const ended = this.untold().flatMap((runId) => endedRun(team.state, runId) ?? []);
    this.toldEnded = team.state.workflows.recent;
    for (const run of ended.filter(({ runId, root }) => runId === root))
      await this.notifier.notify("workflow", noticeText(noticeOfEnded(run)));
  }

  private async takeOver(session: Session, run: WorkflowRun): Promise<void> {
    const { runId, driver } = run;
    const wasElsewhere = otherMachine(session, run) !== undefined;
    if (wasElsewhere) this.notifier.say(`${runId} has lost its driver, and goes on here.`);
    try {
      await (await import("../../automation/workflows/drive.ts")).continueRun(session, runId, "background");
    } catch (error) {
      if (!(wasElsewhere && error instanceof Failure)) throw error;
      const text = `${runId} could not go on: ${failureText(error)} Then run \`teamwork workflow continue ${runId} --take-over\`.`;
      this.toldLost.add(driver);
      this.notifier.say(text);
      await this.notifier.notify("wait", text);
    }
  }

  private async tellLost(run: WorkflowRun): Promise<void> {
    const notice = noticeOfOpen(this.session, run);
    this.toldLost.add(run.driver);
    this.notifier.say(notice.message);
    this.notifier.say(`Next: ${notice.fix}`);
    await this.notifier.notify("workflow", noticeText(notice));
  }

  /** Those that a process on this machine has taken, or whose driver on another is lost. */
  private driven(): WorkflowRun[] {
    return runsInPlay(this.session).filter(
      (run) =>
        run.driver !== undefined &&
        !this.toldLost.has(run.driver) &&
        (!otherMachine(this.session, run) || this.peers.findsDriverLost(run)),
    );
  }

  private untold(): string[] {
    return this.session.state.workflows.recent.filter((runId) => !this.toldEnded.includes(runId));
  }
}
