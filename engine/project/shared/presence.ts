import { Failure } from "../../failure.ts";
import { Connection } from "../../ledger/postgres/connection.ts";
import { heartbeatsOf, supervisorBeat, supervisorLeave } from "../../ledger/postgres/heartbeats.ts";
import { BEAT_MS, type Heartbeats, isRunLost, livePeers, lostPeers, SILENT_MS } from "../../team/shared/machines.ts";
import { followed } from "./followed.ts";
import type { SharedTeam } from "./machine.ts";

/** A supervisor's heartbeat, and what it hears of the others with each. */
export class Presence {
  /** When the database was last found to be away, or this process to have been suspended. */
  awayAt = 0;
  private seen?: Heartbeats;
  private seenAt = 0;
  private readonly connection: Connection;
  private timer?: NodeJS.Timeout;
  private told?: string;
  private left = false;

  constructor(
    private readonly team: SharedTeam,
    private readonly agents: readonly string[] | undefined,
    private readonly onChange: () => void,
  ) {
    this.connection = new Connection(team.machine.store.connection.address);
  }

  /** None when its own heartbeat has lapsed, since the others may count it as gone. */
  get heartbeats(): Heartbeats | undefined {
    const { seen, seenAt, awayAt } = this;
    if (!seen || Date.now() - seenAt >= SILENT_MS) return undefined;
    return { ...seen, heardSince: Math.max(seen.heardSince, seen.now - (seenAt - awayAt)) };
  }

  async beat(): Promise<void> {
    const startedAt = Date.now();
    if (this.seen && !this.heartbeats) this.awayAt = startedAt;
    const { name, store } = this.team.machine;
    const id = await store.team();
    // A supervisor that cannot fetch the team's code moves to the end of the list, so that another leads.
    const fit = followed(this.team).trouble === undefined;
    try {
      const [row] = await this.connection.query<{ beats: Heartbeats }>(
        `${supervisorBeat(id, name, this.agents, fit)}; SELECT ${heartbeatsOf(id)} AS beats`,
      );
      [this.seen, this.seenAt] = [row?.beats, startedAt];
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      this.awayAt = Date.now();
    }
    if (this.left) return;
    const picture = this.picture();
    if (picture !== this.told || !fit) this.onChange();
    this.told = picture;
    this.timer = setTimeout(() => this.beat(), BEAT_MS).unref();
  }

  /** All that a supervisor would act on. */
  private picture(): string | undefined {
    const beats = this.heartbeats;
    if (!beats) return undefined;
    const peers = [livePeers(beats), lostPeers(beats)].map((each) => each.map(({ seenAt: _, ...peer }) => peer));
    const lostRuns = Object.values(this.team.state.lanes.running).filter((run) => isRunLost(beats, run));
    return JSON.stringify([peers, beats.drivers, lostRuns.length]);
  }

  async leave(): Promise<void> {
    this.left = true;
    clearTimeout(this.timer);
    const { name, store } = this.team.machine;
    // If this fails, the others find it lost.
    await this.connection.query(supervisorLeave(await store.team(), name)).catch(() => {});
    this.connection.close();
  }
}
