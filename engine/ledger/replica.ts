import { dirname, join } from "node:path";
import { bestEffort, removeFile } from "../system/files/write.ts";
import type { RecordedEvent } from "../team/events.ts";
import { evolveRecord, packingOf, type Slice } from "../team/slice.ts";
import { SLICES, type SliceName, subjectsOf, type TeamState } from "../team/state.ts";
import { type Batch, type Batches, readChain } from "./chain.ts";
import { History, lastOf } from "./history.ts";
import { EMPTY, type Head, LedgerDamage, type LedgerRecord, StaleCache } from "./record.ts";
import { Snapshot } from "./snapshot.ts";
import type { Store } from "./store.ts";

/** The build puts a digest of the rules here, so that a snapshot is only read by the code that wrote it. */
const RULES_DIGEST = process.env.TEAMWORK_RULES_DIGEST ?? "Source";

const SAVE_AFTER_RECORDS = 48;
const SAVE_AFTER_BYTES = 64 * 1024;
const SAVE_DURING_REPLAY_BYTES = 8 * 1024 * 1024;

const NAMES = Object.keys(SLICES) as SliceName[];
const sliceNamed = (name: SliceName): Slice<unknown> => SLICES[name] as Slice<unknown>;

/** The team's state at one head: a snapshot plus the records after it. A slice is loaded when it is first read. */
export class Replica {
  readonly state: TeamState;
  head: Head = EMPTY;
  /** For whatever is folded from the ledger by this version of the rules. */
  readonly folder: string;
  private snapshot?: Snapshot;
  private history: History;
  /** The records after the snapshot. Slices may keep parts of their events, and never change those parts. */
  private tail: LedgerRecord[] = [];
  private tailStart = 0;
  private tailBySubject = new Map<string, RecordedEvent[]>();
  private readonly loaded = new Map<SliceName, unknown>();

  private constructor(
    private readonly store: Store,
    runtime: string,
  ) {
    this.folder = join(runtime, `State${RULES_DIGEST}`);
    this.history = new History(this.folder, {});
    const getters = NAMES.map((name) => [name, { enumerable: true, get: () => this.slice(name) }]);
    const tailOf = (subject: string): RecordedEvent[] => this.tailBySubject.get(subject) ?? [];
    const countPast = (subject: string): number =>
      this.guarded(() => this.history.count(subject)) + tailOf(subject).length;
    const past = (subject: string, latest = Infinity): RecordedEvent[] => {
      const newer = lastOf(tailOf(subject), latest);
      return this.guarded(() => this.history.of(subject, latest - newer.length)).concat(newer);
    };
    this.state = Object.defineProperties({ past, countPast }, Object.fromEntries(getters)) as TeamState;
  }

  static async open(store: Store, runtime: string): Promise<Replica> {
    const replica = new Replica(store, runtime);
    const snapshot = Snapshot.open(replica.snapshotPath);
    if (snapshot && (await store.holds(snapshot.header.head))) replica.rebase(snapshot);
    else snapshot?.close();
    try {
      await replica.catchUp();
    } catch (error) {
      replica.close();
      throw error;
    }
    return replica;
  }

  /** Reads what was appended since. Returns whether there was anything. */
  async catchUp(news: Batches = this.store.read(this.head)): Promise<boolean> {
    const before = this.head;
    for await (const batch of news) this.take(batch);
    return this.head !== before;
  }

  /** The records after `seq`, unless some of them are already folded into the snapshot. */
  recordsAfter(seq: number): LedgerRecord[] | undefined {
    const first = this.head.seq - this.tail.length;
    return seq >= first && seq <= this.head.seq ? this.tail.slice(seq - first) : undefined;
  }

  /** Saves a snapshot once the tail is long. Readers pass a larger `factor`, to leave the work to writers. */
  saveIfDue(factor = 1): void {
    const [records, bytes] = [this.tail.length, this.head.size - this.tailStart];
    if (records >= SAVE_AFTER_RECORDS * factor || bytes >= SAVE_AFTER_BYTES * factor) this.save();
  }

  close(): void {
    this.snapshot?.close();
    this.snapshot = undefined;
  }

  private get snapshotPath(): string {
    return join(this.folder, "Snapshot");
  }

  private take({ records, head }: Batch): void {
    // Another caller in this process may have read some of the same records meanwhile.
    for (const record of records) if (record.seq > this.head.seq) this.apply(record);
    if (head.seq > this.head.seq) this.head = head;
    if (head.size - this.tailStart > SAVE_DURING_REPLAY_BYTES) this.save();
  }

  private apply(record: LedgerRecord): void {
    this.tail.push(record);
    for (const [name, state] of this.loaded) evolveRecord(sliceNamed(name), state, record);
    const { seq, at, by, hash } = record;
    for (const event of record.events) {
      for (const subject of subjectsOf(event)) {
        const recorded = this.tailBySubject.get(subject) ?? [];
        this.tailBySubject.set(subject, recorded);
        recorded.push({ seq, at, by, hash, event });
      }
    }
  }

  private slice(name: SliceName): unknown {
    if (!this.loaded.has(name)) {
      const state = this.snapshot
        ? packingOf(sliceNamed(name)).unpack(this.section(name).toString())
        : sliceNamed(name).initial();
      for (const record of this.tail) evolveRecord(sliceNamed(name), state, record);
      this.loaded.set(name, state);
    }
    return this.loaded.get(name);
  }

  /** History is written first, so that a snapshot never refers to bytes that do not exist yet. */
  private save(): void {
    bestEffort(() => {
      const types = new Set(this.tail.flatMap((record) => record.events.map((event) => event.type)));
      const sections = NAMES.map((name): [string, Buffer] => {
        const { on, onRecord } = sliceNamed(name);
        if (this.snapshot && !onRecord && ![...types].some((type) => on[type])) return [name, this.section(name)];
        return [name, Buffer.from(packingOf(sliceNamed(name)).pack(this.slice(name)))];
      });
      Snapshot.write(this.snapshotPath, this.head, this.history.with(this.tailBySubject).extents, new Map(sections));
      const saved = Snapshot.open(this.snapshotPath);
      // Another process may have replaced it already; then this one carries on from its own older snapshot.
      if (saved?.header.head.hash === this.head.hash) this.rebase(saved);
      else saved?.close();
    });
  }

  private rebase(snapshot: Snapshot): void {
    this.close();
    this.snapshot = snapshot;
    this.head = snapshot.header.head;
    this.history = new History(this.folder, snapshot.header.history);
    this.tail = [];
    this.tailStart = this.head.size;
    this.tailBySubject = new Map();
  }

  private section(name: SliceName): Buffer {
    return this.guarded(() => (this.snapshot as Snapshot).section(name));
  }

  /** Rebuilds a damaged cache in place. The command may have recorded already, so running it again would record twice. */
  private guarded<T>(read: () => T): T {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof StaleCache)) throw error;
      removeFile(this.snapshotPath);
      if (!this.rebuild()) throw error;
      return read();
    }
  }

  /** Makes the snapshot and its history again, at the same record. That fails where nothing can be written. */
  private rebuild(): boolean {
    const wanted = this.snapshot?.header.head ?? EMPTY;
    const fresh = new Replica(this.store, dirname(this.folder));
    try {
      for (const { records, head } of readChain(this.store.file, EMPTY)) {
        const reached = records.findIndex(({ hash }) => hash === wanted.hash) + 1;
        fresh.take(reached ? { records: records.slice(0, reached), head: wanted } : { records, head });
        if (reached) break;
      }
      fresh.save();
      if (fresh.snapshot?.header.head.hash !== wanted.hash) return false;
      [this.snapshot, fresh.snapshot, this.history] = [fresh.snapshot, this.snapshot, fresh.history];
      return true;
    } catch (error) {
      if (error instanceof LedgerDamage) return false;
      throw error;
    } finally {
      fresh.close();
    }
  }
}
