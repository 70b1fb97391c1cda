import { quickVerdict } from "../../delivery/loop/verdict.ts";
import { Failure } from "../../failure.ts";
import { hasLostDriver } from "../../project/liveness.ts";
import type { Session } from "../../project/session.ts";
import { type Heartbeats, isDriverLost, lostPeers } from "../../team/shared/machines.ts";
import { unservedInstances, unservedWork } from "../../team/shared/unserved.ts";
import { openRun } from "../../team/workflows/lookup.ts";
import type { PeerHooks } from "./peers.ts";
import type { Troubles } from "./troubles.ts";

/** What the lead of a shared team does about work that no machine is moving. The dispatcher sees to a lost machine's lanes. */
export class StandIn {
  private lost: string[] = [];
  /** The drivers whose runs it has tried to go on with. */
  private readonly tried = new Set<string | undefined>();
  private lookedAt?: string;

  constructor(
    private readonly session: Session,
    private readonly hooks: PeerHooks,
    private readonly troubles: Troubles,
  ) {}

  async look(beats: Heartbeats): Promise<void> {
    const lost = lostPeers(beats).map(({ machine }) => machine);
    for (const machine of lost.filter((each) => !this.lost.includes(each)))
      this.hooks.say(`The machine ${machine} is lost. Its work goes to the others until it is back.`);
    this.lost = lost;
    if (this.session.state.lanes.paused) return this.troubles.note("unserved", undefined);
    this.continueLostRun(beats);
    await this.lookForUnserved(beats);
  }

  /** One at a time: the end of each wakes the supervisor. */
  private continueLostRun(beats: Heartbeats): void {
    const { session, hooks, tried } = this;
    const root = Object.values(session.state.workflows.open).find(
      (run) => !tried.has(run.driver) && isDriverLost(beats, run) && hasLostDriver(session.team, run),
    );
    if (!root) return;
    const { runId, driver } = root;
    hooks.inBackground("workflows", async () => {
      const { continueRun } = await import("../../automation/workflows/drive.ts");
      if (openRun(session.state, runId)?.driver !== driver) return;
      tried.add(driver);
      hooks.say(`${runId} has lost its driver, and goes on here.`);
      await continueRun(session, runId, "background", true).catch((error) => {
        if (!(error instanceof Failure)) throw error;
        const text = `${runId} could not go on: ${error.message} ${error.hint} Then run \`teamwork workflow continue ${runId} --take-over\`.`;
        hooks.say(text);
        hooks.tell(text);
      });
    });
  }

  private async lookForUnserved(beats: Heartbeats): Promise<void> {
    const { session, troubles } = this;
    const unserved = unservedInstances(session.turn(), beats);
    const mark = `${session.team.head.seq} ${unserved}`;
    if (mark === this.lookedAt) return;
    this.lookedAt = mark;
    const { reasons = [] } = unserved.length > 0 ? await quickVerdict(session) : {};
    troubles.note("unserved", unservedWork(session.turn(), unserved, reasons));
  }
}
