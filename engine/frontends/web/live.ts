import { EventEmitter } from "node:events";
import { asFailure } from "../../failure.ts";
import { StaleCache } from "../../ledger/record.ts";
import { type Caller, Session } from "../../project/session.ts";
import { isSupervised } from "../../project/supervision.ts";
import type { Team } from "../../project/team.ts";
import { Queue } from "../../system/queue.ts";
import type { EventOf, EventType, RecordedEvent } from "../../team/events.ts";

/** Polling catches changed settings, the supervisor's heartbeat, and any record that the store's watch missed. */
const POLL_MS = 500;
/** Pages also read again this often, since git and the clock change what they show without any record. */
const REFRESH_MS = 5000;

/** One team, kept open and current. It emits `change` whenever a page should read again. */
export class LiveTeam extends EventEmitter<{ change: [] }> {
  readonly session: Session;
  private readonly stop: () => void;
  private readonly remembered = new Map<unknown, unknown>();
  private readonly lists = new Map<string, { seq: number; recorded: RecordedEvent[] }>();
  private readonly queue = new Queue();
  private mark = "";

  constructor(team: Team, caller: Caller) {
    super();
    this.setMaxListeners(0);
    this.session = new Session(team, caller);
    const look = (): void => void this.catchUp().catch((error) => this.moveTo(asFailure(error).message));
    const unwatch = team.store.watch(look);
    const poll = setInterval(() => this.listenerCount("change") > 0 && look(), POLL_MS);
    this.stop = () => {
      unwatch();
      clearInterval(poll);
    };
  }

  /** Looks at the team as it is now. */
  async read<T>(look: () => T | Promise<T>): Promise<T> {
    try {
      await this.catchUp();
      return await look();
    } catch (error) {
      if (!(error instanceof StaleCache)) throw error;
      await this.reload();
      return look();
    }
  }

  /** Computes a value once, and shares it until the next change. */
  cached<T>(work: (live: LiveTeam) => T): T {
    if (!this.remembered.has(work)) this.remembered.set(work, work(this));
    return this.remembered.get(work) as T;
  }

  /** `state.past` for a subject that holds every event of one type, at the cost of only what was added. */
  all<T extends EventType>(type: T, subject: string): readonly RecordedEvent<EventOf<T>>[] {
    const { replica, state } = this.session.team;
    const known = this.lists.get(subject);
    const added = known && replica.recordsAfter(known.seq);
    const recorded = added ? known.recorded : state.past(subject);
    for (const { seq, at, by, hash, events } of added ?? [])
      for (const event of events) if (event.type === type) recorded.push({ seq, at, by, hash, event });
    this.lists.set(subject, { seq: replica.head.seq, recorded });
    return recorded as RecordedEvent<EventOf<T>>[];
  }

  async close(): Promise<void> {
    this.stop();
    await this.queue.add(async () => this.session.team.close());
  }

  private catchUp(): Promise<void> {
    const { team } = this.session;
    return this.queue.add(async () => {
      // `ledger restore` may have put another chain in place of the one that was read.
      if (!(await team.store.holds(team.head))) await this.reload();
      await team.refresh();
      // Saving a snapshot drops the records in memory, so bring the cached lists up to date first.
      for (const [subject, { recorded }] of this.lists) if (recorded[0]) this.all(recorded[0].event.type, subject);
      team.replica.saveIfDue(2);
      const beat = Math.floor(Date.now() / REFRESH_MS);
      this.moveTo([team.head.hash, team.settingsFile.digest, isSupervised(team.paths), beat].join());
    });
  }

  private moveTo(mark: string): void {
    if (mark === this.mark) return;
    this.mark = mark;
    this.remembered.clear();
    this.emit("change");
  }

  private async reload(): Promise<void> {
    await this.session.team.reload();
    this.lists.clear();
    this.remembered.clear();
  }
}
