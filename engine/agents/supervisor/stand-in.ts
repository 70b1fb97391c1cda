import { quickVerdict } from "../../delivery/loop/verdict.ts";
import type { Session } from "../../project/session.ts";
import { type Heartbeats, lostPeers } from "../../team/shared/machines.ts";
import { unservedInstances, unservedWork } from "../../team/shared/unserved.ts";
import type { PeerHooks } from "./peers.ts";
import type { Troubles } from "./troubles.ts";

/** What the lead of a shared team says of lost machines, and of work that no machine is moving. */
export class StandIn {
  private lost: string[] = [];
  private lookedAt?: string;

  constructor(
    private readonly session: Session,
    private readonly hooks: Pick<PeerHooks, "say">,
    private readonly troubles: Troubles,
  ) {}

  async look(beats: Heartbeats): Promise<void> {
    const lost = lostPeers(beats).map(({ machine }) => machine);
    for (const machine of lost.filter((each) => !this.lost.includes(each)))
      this.hooks.say(`The machine ${machine} is lost. Its work goes to the others until it is back.`);
    this.lost = lost;
    if (this.session.state.lanes.paused) return this.troubles.note("unserved", undefined);
    await this.lookForUnserved(beats);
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
