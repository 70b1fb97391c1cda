import { Failure } from "../../failure.ts";
import { Connection, literal } from "../../ledger/postgres/connection.ts";
import { followed } from "./followed.ts";
import type { SharedTeam } from "./machine.ts";

/** A supervisor that is running. With no `agents`, it runs every instance that no other names. */
export interface Peer {
  machine: string;
  agents: string[] | null;
}

const BEAT_MS = 2000;
const GONE_AFTER_MS = 10_000;

/** Which supervisors are alive, by the database's clock. It is not in the ledger, and no safety depends on it. */
export class Presence {
  /** When the database was last found to be away. */
  awayAt = 0;
  private seen: Peer[] = [];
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

  /** The longest-running first. Empty when its own heartbeat has lapsed, since the others may count it as gone. */
  get peers(): Peer[] {
    return Date.now() - this.seenAt < GONE_AFTER_MS ? this.seen : [];
  }

  /** False just after an outage, when the others have not had time to send a heartbeat. */
  get isSettled(): boolean {
    return this.peers.length > 0 && Date.now() - this.awayAt > 2 * BEAT_MS;
  }

  async beat(): Promise<void> {
    const startedAt = Date.now();
    const { name, store } = this.team.machine;
    const id = await store.team();
    const agents = this.agents ? literal(JSON.stringify(this.agents)) : "NULL";
    // A supervisor that cannot fetch the team's code moves to the end of the list, so that another leads.
    const fit = followed(this.team).trouble === undefined;
    try {
      this.seen = await this.connection.query<Peer>(`
        INSERT INTO teamwork.supervisors AS s
        VALUES (${id}, ${literal(name)}, ${agents}, now(), now() + interval '${GONE_AFTER_MS} ms')
        ON CONFLICT (team, machine) DO UPDATE SET agents = excluded.agents, until = excluded.until,
          since = CASE WHEN s.until > now() AND ${fit} THEN s.since ELSE now() END;
        SELECT machine, agents FROM teamwork.supervisors WHERE team = ${id} AND until > now() ORDER BY since, machine`);
      this.seenAt = startedAt;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      this.awayAt = Date.now();
    }
    if (this.left) return;
    const picture = JSON.stringify([this.peers, this.isSettled]);
    if (picture !== this.told || !fit) this.onChange();
    this.told = picture;
    this.timer = setTimeout(() => this.beat(), BEAT_MS).unref();
  }

  async leave(): Promise<void> {
    this.left = true;
    clearTimeout(this.timer);
    const { name, store } = this.team.machine;
    const row = `team = ${await store.team()} AND machine = ${literal(name)}`;
    // If this fails, the row expires anyway.
    await this.connection.query(`DELETE FROM teamwork.supervisors WHERE ${row}`).catch(() => {});
    this.connection.close();
  }
}
